import { isUncreated } from '../machines/source.ts';
import { infrastructureChanges } from '../plan/infrastructure.ts';
import { hooks } from '../plan/node-steps.ts';
import type { ClusterSpec } from '../spec.ts';
import { isSeen } from '../survey-queries.ts';
import type { SeenNode, Survey, SurveyedNode } from '../survey.ts';
import { driftIn, when, type Drift } from './drift.ts';

export function hostDrift(spec: ClusterSpec, survey: Survey): Drift[] {
  const ofNode = (node: SurveyedNode): Drift[] => {
    if (node.spec.away) return [];
    if (node.machine?.state === 'off' || (isUncreated(node.machine) && isSeen(node))) return ofMachine(node);
    return [...ofMachine(node), ...(isSeen(node) ? onHost(spec, survey, node) : unseen(node))];
  };
  const unlistedVms = survey.unlistedNodes
    .filter(({ machine, registration }) => machine && !registration)
    .map(({ name, machine }) => driftIn('hosts', name)(`${machine?.title ?? ''} is not listed`, 'delete'));
  return [...infrastructureDrift(survey), ...survey.nodes.flatMap(ofNode), ...unlistedVms];
}

export function infrastructureDrift(survey: Survey): Drift[] {
  return infrastructureChanges(survey).flatMap(({ subject, verb, reasons }) =>
    reasons.map((reason) => driftIn('hosts', subject)(reason, verb)),
  );
}

function ofMachine({ name, machine, absence }: SurveyedNode): Drift[] {
  if (!machine) return [];
  const { title, state, cause = '', fault, remembered, differences } = machine;
  const drift = driftIn('hosts', name);
  const unmade = remembered ? 'its machine was deleted' : 'its machine is not made yet';
  return [
    ...when(isUncreated(machine), drift(fault ?? unmade, 'create')),
    ...when(fault && !isUncreated(machine) && absence?.cause !== fault, drift(fault ?? '')),
    ...when(state === 'off', drift(`${title} is stopped`, 'power-on')),
    ...when(state === 'unknown' && absence?.cause !== cause, drift(cause)),
    ...differences.map(({ what, effect }) => drift(what, effect === 'live' ? 'adjust' : 'resize', 'power-on')),
  ];
}

function unseen({ name, absence }: SurveyedNode): Drift[] {
  if (!absence) return [];
  return [driftIn('hosts', name)(absence.kind === 'silent' ? `does not answer (${absence.cause})` : absence.cause)];
}

function onHost(spec: ClusterSpec, { record }: Survey, node: SeenNode): Drift[] {
  const { name, knownAs, facts, registration, member } = node;
  const [drift, timeDrift] = [driftIn('hosts', name), driftIn('time', name)];
  const pendingHooks = hooks(spec, node).map(({ reason }) => drift(reason, 'run-hook'));
  if (spec.bare) {
    return [...facts.setupTasks.map((task) => drift(`this is still to do: ${task}`, 'prepare')), ...pendingHooks];
  }
  if (facts.holds === 'lost-data') return [drift('its data is missing, as when a disk is not mounted')];
  if (facts.holds === 'unknown') return [drift('answers, but has not finished booting', 'recover')];
  if (facts.holds === 'unfinished') return [drift('is half set up', 'found', 'join')];
  if (facts.holds === 'nothing') {
    const hadJoined = registration ?? member ?? record?.nodes.find((known) => known.name === name);
    return [drift(hadJoined ? 'was wiped: it holds nothing of the cluster' : 'has not joined', 'found', 'join')];
  }
  // On another installer's node everything would differ, and the differences may quote its flags.
  if (facts.foreign) {
    return [drift('was set up by another installer, and is not adopted', 'adopt', 'migrate', 'restart')];
  }

  const differences = node.differences
    .filter(({ effect }) => effect !== 'immutable' && effect !== 'impossible')
    .map(({ what, isCausedByTime }) =>
      (isCausedByTime ? timeDrift : drift)(what, 'start', 'await', 'restart', 'reboot', 'update', 'upgrade', 'join'),
    );
  return [
    ...when(name !== knownAs, drift(`has joined as ${knownAs}`, 'join')),
    ...when(facts.installedAs !== node.spec.role, drift(`is a ${facts.installedAs ?? ''}`, 'join')),
    ...when(!facts.running, drift('its service is not running', 'start', 'await', 'restart', 'join')),
    ...differences,
    ...facts.setupTasks.map((task) => drift(`an add-on needs this done: ${task}`, 'prepare')),
    ...pendingHooks,
    ...(facts.volumeFaults ?? []).map((fault) => drift(fault)),
    ...(facts.overrides ?? []).map((override) => drift(override)),
    ...(facts.hostWarnings ?? []).map((what) => timeDrift(what)),
  ];
}

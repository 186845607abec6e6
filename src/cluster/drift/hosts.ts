import { isUnmade } from '../machines/source.ts';
import { hooks } from '../plan/care.ts';
import { needsOf } from '../plan/facilities.ts';
import type { ClusterSpec } from '../spec.ts';
import { isSeen, type SeenNode, type Survey, type SurveyedNode } from '../surveyed.ts';
import { lapsesOf, when, type Lapse } from './lapse.ts';

export function hostLapses(spec: ClusterSpec, survey: Survey): Lapse[] {
  const ofNode = (node: SurveyedNode): Lapse[] => {
    if (node.spec.away) return [];
    if (node.machine?.state === 'off' || (isUnmade(node.machine) && isSeen(node))) return ofMachine(node);
    return [...ofMachine(node), ...(isSeen(node) ? onHost(spec, survey, node) : unseen(node))];
  };
  const spare = survey.leavers
    .filter(({ machine, registration }) => machine && !registration)
    .map(({ name, machine }) => lapsesOf('hosts', name)(`${machine?.title ?? ''} is not listed`, 'delete'));
  return [...facilityLapses(survey), ...survey.nodes.flatMap(ofNode), ...spare];
}

export function facilityLapses(survey: Survey): Lapse[] {
  return needsOf(survey).flatMap(({ subject, verb, reasons }) =>
    reasons.map((reason) => lapsesOf('hosts', subject)(reason, verb)),
  );
}

function ofMachine({ name, machine, absence }: SurveyedNode): Lapse[] {
  if (!machine) return [];
  const { title, state, cause = '', fault, remembered, differences } = machine;
  const lapse = lapsesOf('hosts', name);
  const unmade = remembered ? 'its machine was deleted' : 'its machine is not made yet';
  return [
    ...when(isUnmade(machine), lapse(fault ?? unmade, 'create')),
    ...when(fault && !isUnmade(machine) && absence?.cause !== fault, lapse(fault ?? '')),
    ...when(state === 'off', lapse(`${title} is stopped`, 'power-on')),
    ...when(state === 'unknown' && absence?.cause !== cause, lapse(cause)),
    ...differences.map(({ what, effect }) => lapse(what, effect === 'live' ? 'adjust' : 'resize', 'power-on')),
  ];
}

function unseen({ name, absence }: SurveyedNode): Lapse[] {
  if (!absence) return [];
  return [lapsesOf('hosts', name)(absence.kind === 'silent' ? `does not answer (${absence.cause})` : absence.cause)];
}

function onHost(spec: ClusterSpec, { record }: Survey, node: SeenNode): Lapse[] {
  const { name, knownAs, facts, registration, member } = node;
  const [lapse, wear] = [lapsesOf('hosts', name), lapsesOf('time', name)];
  const unrun = hooks(spec, node).map(({ reason }) => lapse(reason, 'run-hook'));
  if (spec.bare) return [...facts.chores.map((chore) => lapse(`this is still to do: ${chore}`, 'prepare')), ...unrun];
  if (facts.holds === 'lost-data') return [lapse('its data is missing, as when a disk is not mounted')];
  if (facts.holds === 'unknown') return [lapse('answers, but has not finished booting', 'recover')];
  if (facts.holds === 'unfinished') return [lapse('is half set up', 'found', 'join')];
  if (facts.holds === 'nothing') {
    const hadJoined = registration ?? member ?? record?.nodes.find((known) => known.name === name);
    return [lapse(hadJoined ? 'was wiped: it holds nothing of the cluster' : 'has not joined', 'found', 'join')];
  }
  // What differs on another installer's node would be all of it, and may quote its flags.
  if (facts.foreign) {
    return [lapse('was set up by another installer, and is not adopted', 'adopt', 'migrate', 'restart')];
  }

  const differences = node.differences
    .filter(({ effect }) => effect !== 'immutable' && effect !== 'impossible')
    .map(({ what, lapses }) =>
      (lapses ? wear : lapse)(what, 'start', 'await', 'restart', 'reboot', 'update', 'upgrade', 'join'),
    );
  return [
    ...when(name !== knownAs, lapse(`has joined as ${knownAs}`, 'join')),
    ...when(facts.installedAs !== node.spec.role, lapse(`is a ${facts.installedAs ?? ''}`, 'join')),
    ...when(!facts.running, lapse('its service is not running', 'start', 'await', 'restart', 'join')),
    ...differences,
    ...facts.chores.map((chore) => lapse(`an add-on needs this done: ${chore}`, 'prepare')),
    ...unrun,
    ...(facts.volumeFaults ?? []).map((fault) => lapse(fault)),
    ...(facts.overrides ?? []).map((override) => lapse(override)),
    ...(facts.wear ?? []).map((what) => wear(what)),
  ];
}

import { hooks } from '../plan/care.ts';
import type { ClusterSpec } from '../spec.ts';
import { isSeen, type SeenNode, type Survey, type SurveyedNode } from '../surveyed.ts';
import { lapsesOf, when, type Lapse } from './lapse.ts';

export function hostLapses(spec: ClusterSpec, survey: Survey): Lapse[] {
  return survey.nodes.flatMap((node) => (isSeen(node) ? onHost(spec, survey, node) : unseen(node)));
}

function unseen({ name, absence }: SurveyedNode): Lapse[] {
  if (!absence || absence.kind === 'away') return [];
  return [lapsesOf('hosts', name)(absence.kind === 'silent' ? `does not answer (${absence.cause})` : absence.cause)];
}

function onHost(spec: ClusterSpec, { record }: Survey, node: SeenNode): Lapse[] {
  const { name, knownAs, facts, registration, member } = node;
  const [lapse, wear] = [lapsesOf('hosts', name), lapsesOf('time', name)];
  if (facts.holds === 'lost-data') return [lapse('its data is missing, as when a disk is not mounted')];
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
    .filter(({ effect }) => effect !== 'immutable')
    .map(({ what, lapses }) => (lapses ? wear : lapse)(what, 'start', 'await', 'restart', 'update', 'upgrade', 'join'));
  return [
    ...when(name !== knownAs, lapse(`has joined as ${knownAs}`, 'join')),
    ...when(facts.installedAs !== node.spec.role, lapse(`is a ${facts.installedAs ?? ''}`, 'join')),
    ...when(!facts.running, lapse('its service is not running', 'start', 'await', 'restart', 'join')),
    ...differences,
    ...facts.chores.map((chore) => lapse(`an add-on needs this done: ${chore}`, 'prepare')),
    ...hooks(spec, node).map(({ reason }) => lapse(reason, 'run-hook')),
    ...(facts.overrides ?? []).map((override) => lapse(override)),
    ...(facts.wear ?? []).map((what) => wear(what)),
  ];
}

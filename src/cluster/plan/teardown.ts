// Wiping the whole cluster: for good, or to make it afresh. It works without etcd and the API too.
import { unique } from '../../system/collections.ts';
import { notice, warning, type Problem } from '../../system/errors.ts';
import { WITHOUT_BACKUP } from '../confirm.ts';
import { isDeletable, isUnmade } from '../machines/source.ts';
import type { ClusterSpec } from '../spec.ts';
import {
  controlPlanesOf,
  everyone,
  holdsData,
  isBooting,
  isSeen,
  isUnheard,
  controlPlanesWithData,
  type SeenNode,
  type Survey,
  type SurveyedNode,
} from '../surveyed.ts';
import { doubtfulAddresses, lostAddresses } from './addresses.ts';
import { absentSettings } from './changes.ts';
import { giveUp, localDataOn, lossOf, MAY_BE_A_NAMESAKE, namesakes } from './consent.ts';
import { infrastructureStages } from './infrastructure.ts';
import { deletion, lostWithMachine } from './machines.ts';
import { isOurs, notOurs, refusalOfStranger, swaps, whose } from './ownership.ts';
import { doubles, lockedOut, unfitHosts, unusableVip } from './preflight.ts';
import { unreachedUnlistedNodes } from './findings.ts';
import { backupStage } from './stages.ts';
import { planOf, step, type Loss, type Plan, type Step } from './step.ts';

const NO_BACKUP = 'no backup can be taken first, because no healthy member of etcd answers';

export function planTeardown(goal: 'destroy' | 'clear', spec: ClusterSpec, survey: Survey): Plan {
  // A machine that this tool made is deleted, whatever state it is in.
  // One that is missing cannot be made afresh while another machine has its address.
  const isMade = ({ machine, absence }: SurveyedNode): boolean =>
    isDeletable(machine) || (isUnmade(machine) && (goal === 'destroy' || absence?.kind !== 'locked-out'));
  const hosts = { ...survey, nodes: survey.nodes.filter((node) => !isMade(node)) };
  const hindrances = goal === 'clear' ? hindrancesToFounding(spec, hosts) : hindrancesToDestroying(spec, hosts);
  const refusals = [...hindrances, ...(survey.infrastructure?.refusals ?? [])];
  if (refusals.length > 0) return planOf({ refusals });

  const machines = everyone(survey).filter(({ machine }) => isDeletable(machine));
  const nodes = everyone(survey)
    .filter(isSeen)
    .filter((node) => (node.facts.holds === 'nothing' ? node.facts.touched : isOurs(spec, survey, node)));
  const unreached = everyone(survey).filter((node) => !isSeen(node));
  const releases = goal === 'destroy' ? infrastructureStages(survey, 'release') : [];
  const canBackUp = controlPlanesWithData(survey).some((node) => node.health?.voting && nodes.includes(node));
  const lacksBackup =
    !canBackUp && (survey.record !== undefined || nodes.some((node) => holdsData(node) || isBooting(node)));
  const loses = unique([
    `the cluster ${spec.name}, and all that it holds`,
    ...(lacksBackup ? [`every change since its last backup: ${NO_BACKUP}`] : []),
    ...nodes.flatMap(({ knownAs }) => localDataOn(survey, knownAs)),
    ...machines.flatMap(lostWithMachine),
    ...releases.flat().flatMap(({ subject, loses }) => loses ?? subject),
  ]);
  const reason = goal === 'clear' ? 'the cluster is to be made afresh' : 'the cluster is to be destroyed';
  const hasCluster = nodes.length + machines.length + releases.length > 0 || survey.record !== undefined;
  const wipe = (node: SeenNode): Step => ({
    ...step(node, 'wipe', reason, 'cluster'),
    loses: localDataOn(survey, node.knownAs),
  });

  return planOf({
    losses: [
      ...(hasCluster ? [lossOf('cluster', spec.name, loses)] : []),
      ...namesakes(survey, nodes, []),
      ...unknownMachines(survey),
      ...outOfReach(survey),
    ],
    stages: [
      canBackUp && !spec.confirm.includes(WITHOUT_BACKUP)
        ? backupStage(spec, goal === 'clear' ? 'before-rebuild' : 'before-destroy')
        : [],
      [
        ...nodes.filter((node) => !isMade(node)).map(wipe),
        ...machines.flatMap((node) => deletion(node, reason, 'cluster')),
      ],
      ...releases,
    ],
    findings: [
      ...(lacksBackup ? [warning(spec.name, `${NO_BACKUP}.`)] : []),
      ...(goal === 'clear' ? doubtfulAddresses(survey.nodes) : []),
      ...unreachedUnlistedNodes(unreached),
      ...notOurs(spec, hosts).map((node) => notice(node.name, `${whose(spec, node)}. It was left alone.`)),
    ],
  });
}

/** Their tag has only the cluster's name, which another cluster on the same hypervisor may share. */
function unknownMachines({ unlistedNodes }: Survey): Loss[] {
  return unlistedNodes
    .filter(({ machine, registration }) => isDeletable(machine) && !machine.remembered && !registration)
    .map((node) => lossOf('node', node.name, lostWithMachine(node), MAY_BE_A_NAMESAKE));
}

function outOfReach({ nodes }: Survey): Loss[] {
  // With not one answer, the fault is more likely the runner's, and the state is all that would go.
  if (!nodes.some((node) => isSeen(node) || isDeletable(node.machine))) {
    return nodes.map(({ name }) => giveUp(name, 'no node answers'));
  }
  return nodes.flatMap(({ name, machine }) =>
    machine?.owned && machine.state === 'unknown'
      ? [giveUp(name, `its machine cannot be deleted: ${machine.cause ?? ''}`)]
      : [],
  );
}

/** A host with a new key has been reinstalled, and holds nothing of the cluster. */
function hindrancesToDestroying(spec: ClusterSpec, survey: Survey): Problem[] {
  const nodes = survey.nodes.filter(({ absence }) => absence?.kind !== 'new-key');
  return [...swaps(spec, survey), ...lockedOut({ ...survey, nodes })];
}

/** Nothing is wiped unless a cluster can be founded afterwards. */
function hindrancesToFounding(spec: ClusterSpec, survey: Survey): Problem[] {
  const silent = controlPlanesOf(survey)
    .filter(isUnheard)
    .map(({ name, absence }) => ({
      subject: name,
      message: `does not answer (${absence.cause}). Bring it back, or take it off the list.`,
    }));
  return [
    ...swaps(spec, survey),
    ...notOurs(spec, survey).map((node) => refusalOfStranger(spec, node)),
    ...lockedOut(survey),
    ...silent,
    ...unfitHosts(survey, isSeen),
    ...lostAddresses(survey.nodes),
    ...doubles(survey),
    ...unusableVip(spec, survey),
    ...absentSettings(spec, survey).filter(({ subject }) => subject === 'workers'),
  ];
}

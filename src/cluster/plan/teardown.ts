// Plans wiping the whole cluster, for `destroy` or for a `rebuild` of all nodes. It needs neither etcd nor the API.
import { unique } from '../../system/collections.ts';
import { notice, warning, type Problem } from '../../system/errors.ts';
import { WITHOUT_BACKUP } from '../confirm.ts';
import { isDeletable, isUncreated } from '../machines/source.ts';
import type { ClusterSpec } from '../spec.ts';
import {
  allNodes,
  controlPlanesOf,
  controlPlanesWithData,
  holdsData,
  isBooting,
  isSeen,
  isUnreachable,
} from '../survey-queries.ts';
import type { SeenNode, Survey, SurveyedNode } from '../survey.ts';
import { localDataOn, lossOf, MAY_BE_OF_OTHER_CLUSTER, otherClustersNodes, unreachableLoss } from './consent.ts';
import { unreachedUnlistedNodes } from './findings.ts';
import { infrastructureStages } from './infrastructure.ts';
import { deletion, lostWithMachine } from './machines.ts';
import { describeOwner, isOurs, notOurs, swappedAddresses, wrongHosts } from './ownership.ts';
import { duplicateHosts, lockedOut, preflightRefusals, unusableVip } from './preflight.ts';
import { absentSettings, addressWarnings, lostAddresses } from './refused-changes.ts';
import { backupStage } from './stages.ts';
import { planOf, step, type Loss, type Plan, type Step } from './step.ts';

const NO_BACKUP = 'no backup can be taken first, because no healthy member of etcd answers';

export function planTeardown(goal: 'destroy' | 'clear', spec: ClusterSpec, survey: Survey): Plan {
  // A machine that this tool made is deleted, whatever state it is in.
  // A missing machine cannot be created again while another machine has its address.
  const isOwnVm = ({ machine, absence }: SurveyedNode): boolean =>
    isDeletable(machine) || (isUncreated(machine) && (goal === 'destroy' || absence?.kind !== 'locked-out'));
  const hosts = { ...survey, nodes: survey.nodes.filter((node) => !isOwnVm(node)) };
  const ofHosts = goal === 'clear' ? refusalsToRebuild(spec, hosts) : refusalsToDestroy(spec, hosts);
  const refusals = [...ofHosts, ...(survey.infrastructure?.refusals ?? [])];
  if (refusals.length > 0) return planOf({ refusals });

  const machines = allNodes(survey).filter(({ machine }) => isDeletable(machine));
  const nodes = allNodes(survey)
    .filter(isSeen)
    .filter((node) => (node.facts.holds === 'nothing' ? node.facts.touched : isOurs(spec, survey, node)));
  const unreached = allNodes(survey).filter((node) => !isSeen(node));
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
      ...otherClustersNodes(survey, nodes, []),
      ...unknownMachines(survey),
      ...unreachableNodes(survey),
    ],
    stages: [
      canBackUp && !spec.confirm.includes(WITHOUT_BACKUP)
        ? backupStage(spec, goal === 'clear' ? 'before-rebuild' : 'before-destroy')
        : [],
      [
        ...nodes.filter((node) => !isOwnVm(node)).map(wipe),
        ...machines.flatMap((node) => deletion(node, reason, 'cluster')),
      ],
      ...releases,
    ],
    findings: [
      ...(lacksBackup ? [warning(spec.name, `${NO_BACKUP}.`)] : []),
      ...(goal === 'clear' ? addressWarnings(survey.nodes) : []),
      ...unreachedUnlistedNodes(unreached),
      ...notOurs(spec, hosts).map((node) => notice(node.name, `${describeOwner(spec, node)}. It was left alone.`)),
    ],
  });
}

/** A machine's tag has only the cluster's name, which another cluster on the same hypervisor may share. */
function unknownMachines({ unlistedNodes }: Survey): Loss[] {
  return unlistedNodes
    .filter(({ machine, registration }) => isDeletable(machine) && !machine.remembered && !registration)
    .map((node) => lossOf('node', node.name, lostWithMachine(node), MAY_BE_OF_OTHER_CLUSTER));
}

function unreachableNodes({ nodes }: Survey): Loss[] {
  // If no node answers, the fault is more likely the runner's, and only the state would be deleted.
  if (!nodes.some((node) => isSeen(node) || isDeletable(node.machine))) {
    return nodes.map(({ name }) => unreachableLoss(name, 'no node answers'));
  }
  return nodes.flatMap(({ name, machine }) =>
    machine?.owned && machine.state === 'unknown'
      ? [unreachableLoss(name, `its machine cannot be deleted: ${machine.cause ?? ''}`)]
      : [],
  );
}

/** A host with a new key has been reinstalled, and holds nothing of the cluster. */
function refusalsToDestroy(spec: ClusterSpec, survey: Survey): Problem[] {
  const nodes = survey.nodes.filter(({ absence }) => absence?.kind !== 'new-key');
  return [...swappedAddresses(spec, survey), ...lockedOut({ ...survey, nodes })];
}

/** Nothing is wiped unless a cluster can be founded afterwards. */
function refusalsToRebuild(spec: ClusterSpec, survey: Survey): Problem[] {
  const silent = controlPlanesOf(survey)
    .filter(isUnreachable)
    .map(({ name, absence }) => ({
      subject: name,
      message: `does not answer (${absence.cause}). Bring it back, or take it off the list.`,
    }));
  return [
    ...wrongHosts(spec, survey),
    ...lockedOut(survey),
    ...silent,
    ...preflightRefusals(survey, isSeen),
    ...lostAddresses(survey.nodes),
    ...duplicateHosts(survey),
    ...unusableVip(spec, survey),
    ...absentSettings(spec, survey).filter(({ subject }) => subject === 'workers'),
  ];
}

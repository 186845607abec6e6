import { hostPort } from '../system/address.ts';
import type { Run } from '../system/run.ts';
import type { StoreBackup } from './backup.ts';
import type { Absence, Distribution, NodeHandle, Secrets } from './distribution.ts';
import { infrastructureFor, type Goal } from './goal.ts';
import { identify } from './identify.ts';
import { isStillTheNode, unlistedSpecs } from './unlisted-nodes.ts';
import type { MachineManager } from './machines/manager.ts';
import type { Machine } from './machines/source.ts';
import type { ClusterRecord } from './record.ts';
import type { ClusterSpec, NodeSpec } from './spec.ts';
import type { StorageGuard } from './storage.ts';
import {
  controlPlanesOf,
  holdsData,
  installedVersion,
  isBooting,
  controlPlanesWithData,
  runningVersion,
  sharedAssignment,
  type Survey,
  type SurveyedNode,
} from './surveyed.ts';
import { isEstranged, viewThrough, visit, type Visit } from './visit.ts';

/** A cluster to work on. */
export interface Cluster {
  readonly spec: ClusterSpec;
  readonly goal: Goal;
  readonly distribution: Distribution;
  readonly machineManager?: MachineManager | undefined;
  readonly guards: readonly StorageGuard[];
  readonly storeBackup: StoreBackup;
  readonly run: Run;
}

export interface Remembered {
  readonly record?: ClusterRecord;
  readonly secrets?: Secrets;
}

/** A survey, with the means to act on what it saw. */
export interface Contact {
  readonly survey: Survey;
  readonly handles: ReadonlyMap<NodeSpec, NodeHandle>;
}

export type Reach = 'listed nodes' | 'all nodes';

const GONE: Absence = { kind: 'gone', cause: 'its address no longer leads to it' };

/** Asks every node at once, then etcd and Kubernetes, then the nodes that only those know of. It changes nothing. */
export async function takeSurvey(
  cluster: Cluster,
  remembered: Remembered,
  reach: Reach = 'all nodes',
): Promise<Contact> {
  const { spec, goal, run } = cluster;
  const record = remembered.record ?? (goal.kind === 'restore' ? goal.source.backup?.record : undefined);
  await cluster.distribution.unlock?.(
    (goal.kind === 'restore' ? goal.source.backup?.secrets : undefined) ?? remembered.secrets,
  );
  const machines = (await cluster.machineManager?.survey()) ?? new Map<string, Machine>();
  const machineOf = (node: NodeSpec): Machine | undefined => machines.get(node.machine ?? '');
  const [listed, infrastructure] = await Promise.all([
    Promise.all(spec.nodes.map((node) => visit(cluster, node, machineOf(node)))),
    reach === 'all nodes' ? cluster.machineManager?.surveyInfrastructure(infrastructureFor(goal)) : undefined,
  ]);
  const unlisted: Visit[] = [];
  let view = await viewThrough(cluster, listed);
  const identified = (visits: readonly Visit[]): SurveyedNode[] =>
    identify(
      visits.map(({ spec, machine, facts, absence, health }) => ({ spec, machine, facts, absence, health })),
      { ...view, record },
    ).map((node) => ({ ...node, estranged: isEstranged(node, view) }));

  while (reach === 'all nodes') {
    const more = unlistedSpecs(spec, identified([...listed, ...unlisted]), { ...view, record }, machines);
    if (more.length === 0) break;
    const authority = view.witness?.facts?.authority ?? record?.authority;
    const visits = more.map((node) =>
      visitUnlisted(cluster, listed, { spec: node, machine: machineOf(node) }, authority),
    );
    unlisted.push(...(await Promise.all(visits)));
    // The control planes that are being replaced may be the only ones that hold the cluster.
    if (!view.live) view = await viewThrough(cluster, [...listed, ...unlisted]);
  }
  run.signal.throwIfAborted();

  const { members, live } = view;
  const unlistedNodes = identified(unlisted).filter(
    ({ registration, member, machine }) => !live || (registration ?? member ?? machine),
  );
  const found = { nodes: identified(listed), unlistedNodes, infrastructure, record, members, live };
  const handles = new Map(
    [...listed, ...unlisted].flatMap(({ spec, handle }) => (handle ? [[spec, handle] as const] : [])),
  );
  return { survey: await compared(goal, { ...found, ...basis(cluster, found, remembered) }, handles), handles };
}

async function visitUnlisted(
  cluster: Cluster,
  listed: readonly Visit[],
  { spec, machine }: Visit,
  authority: string | undefined,
): Promise<Visit> {
  const gone = { spec, machine, absence: GONE };
  if (listed.some((other) => hostPort(other.spec) === hostPort(spec))) return gone;
  const found = await visit(cluster, spec, machine);
  return found.absence || isStillTheNode(cluster.spec, found, authority) ? found : gone;
}

type Basis = Pick<Survey, 'version' | 'pinnedVersion' | 'leastEtcd' | 'secrets' | 'fixed'>;

/** What every node is to share. */
function basis({ spec, goal, distribution }: Cluster, found: Omit<Survey, keyof Basis>, stored: Remembered): Basis {
  const { pinnedVersion } = distribution;
  const source = goal.kind === 'restore' ? goal.source : undefined;
  const survivor = [...controlPlanesWithData(found), ...found.nodes.filter(isBooting)].find(
    ({ name }) => name === source?.name,
  );
  const holders = [...controlPlanesWithData(found), ...controlPlanesOf(found)].filter(({ facts }) => facts?.secrets);
  const { facts } = survivor ?? holders.find(({ health }) => health?.serving) ?? holders[0] ?? {};

  const restored = source?.backup?.version ?? (survivor && installedVersion(survivor));
  const version = restored ?? spec.version ?? runningVersion(found) ?? pinnedVersion;
  return {
    version,
    pinnedVersion,
    leastEtcd: distribution.leastEtcdFor?.(version),
    secrets: source?.backup?.secrets ?? facts?.secrets ?? distribution.chooseSecrets(stored.secrets),
    fixed:
      source?.backup?.fixed ?? (facts?.holds === 'data' || facts?.holds === 'unknown' ? facts.fixed : undefined) ?? {},
  };
}

async function compared(goal: Goal, survey: Survey, handles: Contact['handles']): Promise<Survey> {
  const shared = sharedAssignment(survey);
  const nodes = survey.nodes.map(async (node) => {
    const handle = handles.get(node.spec);
    const keepsVersion = (holdsData(node) || isBooting(node)) && goal.kind !== 'restore';
    const version = (keepsVersion ? (installedVersion(node) ?? runningVersion(survey)) : undefined) ?? survey.version;
    const assignment = { ...shared, name: node.name };
    return handle
      ? {
          ...node,
          version,
          unfit: handle.preflight(assignment),
          differences: await handle.compare({ ...assignment, version }, survey.version),
        }
      : node;
  });
  return { ...survey, nodes: await Promise.all(nodes) };
}

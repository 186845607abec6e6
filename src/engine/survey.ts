// Surveys the nodes, etcd and Kubernetes, and plans the operation from what it finds. It changes nothing.
import { ControlPlane } from '../cluster/control-plane.ts';
import type { Absence, NodeHandle } from '../cluster/distribution.ts';
import { infrastructureFor } from '../cluster/goal.ts';
import { identify } from '../cluster/identify-nodes.ts';
import type { Machine } from '../cluster/machines/source.ts';
import { makePlan } from '../cluster/plan/plan.ts';
import type { NodeSpec } from '../cluster/spec.ts';
import {
  controlPlanesOf,
  controlPlanesWithData,
  holdsData,
  installedVersion,
  isBooting,
  runningVersion,
  sharedAssignment,
} from '../cluster/survey-queries.ts';
import type { Survey, SurveyedNode } from '../cluster/survey.ts';
import { isStillTheNode, unlistedSpecs } from '../cluster/unlisted-nodes.ts';
import { hostPort } from '../system/address.ts';
import { hasDiverged, observeCluster, observeNode, type ContactedNode } from './observe.ts';
import { emitNodes } from './reports.ts';
import type { Cluster, ConnectedSession } from './session.ts';

/** `all nodes` includes those that only the cluster, the state or the machine source knows of. */
export type Scope = 'listed nodes' | 'all nodes';

const GONE: Absence = { kind: 'gone', cause: 'its address no longer leads to it' };

export async function surveyCluster(session: ConnectedSession, scope: Scope = 'all nodes'): Promise<Cluster> {
  const { spec, operation, state, distribution, machineManager } = session;
  const { goal } = operation;
  const backup = goal.kind === 'restore' ? goal.source.backup : undefined;
  const record = state.record ?? backup?.record;
  await distribution.unlock?.(backup?.secrets ?? state.secrets);

  const machines = (await machineManager?.survey()) ?? new Map<string, Machine>();
  const observe = (node: NodeSpec): Promise<ContactedNode> =>
    observeNode(session, node, machines.get(node.machine ?? ''));
  const [listed, infrastructure] = await Promise.all([
    Promise.all(spec.nodes.map(observe)),
    scope === 'all nodes' ? machineManager?.surveyInfrastructure(infrastructureFor(goal)) : undefined,
  ]);
  let view = await observeCluster(session, listed);
  const identified = (nodes: readonly ContactedNode[]): SurveyedNode[] =>
    identify(
      nodes.map(({ spec, machine, facts, absence, health }) => ({ spec, machine, facts, absence, health })),
      { ...view, record },
    ).map((node) => ({ ...node, diverged: hasDiverged(node, view) }));

  const observeUnlisted = async (node: NodeSpec): Promise<ContactedNode> => {
    const gone = { spec: node, machine: machines.get(node.machine ?? ''), absence: GONE };
    if (listed.some((other) => hostPort(other.spec) === hostPort(node))) return gone;
    const found = await observe(node);
    const authority = view.apiNode?.facts?.authority ?? record?.authority;
    return found.absence || isStillTheNode(spec, found, authority) ? found : gone;
  };
  const unlisted: ContactedNode[] = [];
  while (scope === 'all nodes') {
    const more = unlistedSpecs(spec, identified([...listed, ...unlisted]), { ...view, record }, machines);
    if (more.length === 0) break;
    unlisted.push(...(await Promise.all(more.map(observeUnlisted))));
    // The control planes that are being replaced may be the only ones that hold the cluster.
    if (!view.live) view = await observeCluster(session, [...listed, ...unlisted]);
  }
  session.run.signal.throwIfAborted();

  const { members, live } = view;
  const unlistedNodes = identified(unlisted).filter(
    ({ registration, member, machine }) => !live || (registration ?? member ?? machine),
  );
  const found = { nodes: identified(listed), unlistedNodes, infrastructure, record, members, live };
  const handles = new Map([...listed, ...unlisted].flatMap(({ spec, handle }) => (handle ? [[spec, handle]] : [])));
  const survey = await withDifferences(session, { ...found, ...sharedValues(session, found) }, handles);

  const plan = makePlan(goal, spec, survey);
  const cluster = { ...session, survey, plan, controlPlane: new ControlPlane(survey, handles) };
  emitNodes(cluster);
  return cluster;
}

type SharedValues = Pick<Survey, 'version' | 'pinnedVersion' | 'leastEtcd' | 'secrets' | 'fixed'>;

/** The version, secrets and fixed settings that every node is to have. */
function sharedValues(
  { spec, operation: { goal }, state, distribution }: ConnectedSession,
  found: Omit<Survey, keyof SharedValues>,
): SharedValues {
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
    secrets: source?.backup?.secrets ?? facts?.secrets ?? distribution.chooseSecrets(state.secrets),
    fixed:
      source?.backup?.fixed ?? (facts?.holds === 'data' || facts?.holds === 'unknown' ? facts.fixed : undefined) ?? {},
  };
}

/** Compares each node that answers with the settings. */
async function withDifferences(
  { operation }: ConnectedSession,
  survey: Survey,
  handles: ReadonlyMap<NodeSpec, NodeHandle>,
): Promise<Survey> {
  const shared = sharedAssignment(survey);
  const nodes = survey.nodes.map(async (node) => {
    const handle = handles.get(node.spec);
    if (!handle) return node;
    const keepsVersion = (holdsData(node) || isBooting(node)) && operation.goal.kind !== 'restore';
    const version = (keepsVersion ? (installedVersion(node) ?? runningVersion(survey)) : undefined) ?? survey.version;
    const assignment = { ...shared, name: node.name };
    const preflightErrors = handle.preflight(assignment);
    return {
      ...node,
      version,
      preflightErrors,
      differences: await handle.compare({ ...assignment, version }, survey.version),
    };
  });
  return { ...survey, nodes: await Promise.all(nodes) };
}

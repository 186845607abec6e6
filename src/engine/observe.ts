// Asks one node about itself, and the best control plane about etcd and Kubernetes.
import { listNodes, readClusterId } from '../cluster/api/nodes.ts';
import { EMPTY_HOST, type Absence, type ControlPlaneAccess, type NodeHandle } from '../cluster/distribution.ts';
import { isToRebuild, type Goal } from '../cluster/goal.ts';
import type { ObservedHost } from '../cluster/identify-nodes.ts';
import { isUncreated, type Machine } from '../cluster/machines/source.ts';
import type { NodeSpec } from '../cluster/spec.ts';
import { listLocalData } from '../cluster/storage-guard.ts';
import type { Health, Survey } from '../cluster/survey.ts';
import type { ConnectedSession } from './session.ts';

export interface ContactedNode extends ObservedHost {
  readonly handle?: NodeHandle;
  readonly access?: ControlPlaneAccess;
}

/** etcd's members and the API's data, read from `apiNode` or from a control plane in the same cluster. */
export interface ClusterView extends Pick<Survey, 'members' | 'live'> {
  readonly apiNode?: ContactedNode;
}

export async function observeNode(
  session: ConnectedSession,
  listed: NodeSpec,
  machine: Machine | undefined,
): Promise<ContactedNode> {
  const { machineManager } = session;
  const spec = machineManager && machine ? machineManager.locate(listed, machine) : listed;
  const absent = (kind: Absence['kind'], cause: string): ContactedNode => ({ spec, machine, absence: { kind, cause } });
  if (spec.away) return absent('away', 'it is marked away');
  if (!machine) return ask(session, spec);

  const { title, state, subnet, fault, cause = 'its guest agent has not reported its address' } = machine;
  if (state === 'off') return absent('silent', `${title} is off, so what it holds is unknown until it is on`);
  if (state === 'missing' && !listed.leased && (await machineManager?.isTaken(spec))) {
    const advice = 'Choose a free address. If that is its VM, give it its tag back, or let the token see it.';
    return absent('locked-out', `its VM cannot be found, but some machine answers at ${spec.address}. ${advice}`);
  }
  if (isUncreated(machine)) {
    return {
      spec,
      machine,
      facts: { ...EMPTY_HOST, nodeIp: spec.nodeIp ?? spec.address, subnets: subnet ? [subnet] : [] },
    };
  }
  if (spec.leased) return absent('silent', cause);
  const found = await ask(session, spec);
  const explanation = state === 'unknown' ? cause : fault;
  return found.absence?.kind === 'silent' && explanation ? absent('silent', explanation) : { ...found, machine };
}

function ask(session: ConnectedSession, spec: NodeSpec): Promise<ContactedNode> {
  const { operation, distribution, run } = session;
  return run.progress.during(spec.name ?? spec.address, 'answering', async () => {
    const observation = await distribution.observe(spec);
    if ('absence' in observation) return { spec, ...observation };

    const { facts, handle } = observation;
    // Only `destroy` continues despite another cluster's host, whose API it must then neither trust nor write to.
    const isSkipped =
      session.spec.bare || (operation.goal.kind === 'destroy' && facts.marker?.cluster !== session.spec.name);
    if (facts.holds !== 'data' || facts.installedAs !== 'control-plane' || isSkipped) return { spec, facts, handle };
    const access = await handle.controlPlane().catch(() => undefined);
    return { spec, facts, handle, access, health: await healthOf(access) };
  });
}

async function healthOf(access: ControlPlaneAccess | undefined): Promise<Health> {
  if (!access) return { voting: false, serving: false };
  const [status, ready] = await Promise.allSettled([access.etcd.status(), access.api.assertReady()]);
  return { voting: false, ...(status.status === 'fulfilled' && status.value), serving: ready.status === 'fulfilled' };
}

export async function observeCluster(
  { operation, guards }: ConnectedSession,
  nodes: readonly ContactedNode[],
): Promise<ClusterView> {
  const controlPlanes = nodes.filter(({ health }) => health).sort((a, b) => byPreference(operation.goal, a, b));
  const [apiNode] = controlPlanes;
  // A member without a leader may be out of date, but its list still shows the size of a quorum.
  const members = apiNode?.health?.etcdClusterId
    ? await apiNode.access?.etcd.members().catch(() => undefined)
    : undefined;
  const { api, builtIns } =
    controlPlanes.find((node) => node.health?.serving && !hasDiverged(node, { apiNode, members }))?.access ?? {};
  if (!api) return { apiNode, members };

  const [clusterId, registrations, localData, outdatedBuiltIns] = await Promise.all([
    readClusterId(api),
    listNodes(api),
    listLocalData(api, guards),
    builtIns?.outdated(),
  ]);
  return { apiNode, members, live: { clusterId, registrations, localData, outdatedBuiltIns } };
}

/** Where control planes disagree, the side that the goal keeps comes first. Otherwise the healthiest does. */
function byPreference(goal: Goal, one: ContactedNode, other: ContactedNode): number {
  const criteria = ({ spec, facts, health }: ContactedNode): boolean[] => [
    goal.kind === 'restore' && facts?.restore?.phase === 'restored',
    goal.kind === 'restore' && facts?.marker?.name === goal.source.name,
    !isToRebuild(goal, spec.name, spec.address, facts?.marker?.name),
    health?.voting === true,
    health?.etcdClusterId !== undefined,
  ];
  const score = (candidate: ContactedNode): number =>
    criteria(candidate).reduce((sum, isMet) => sum * 2 + Number(isMet), 0);
  return score(other) - score(one);
}

/** A restore may keep etcd's cluster ID, so a voting member that `apiNode` does not list has diverged too. */
export function hasDiverged({ facts, health }: ObservedHost, { apiNode, members }: ClusterView): boolean {
  const differ = (own?: string, theirs?: string): boolean =>
    own !== undefined && theirs !== undefined && own !== theirs;
  return (
    differ(facts?.authority, apiNode?.facts?.authority) ||
    differ(health?.etcdClusterId, apiNode?.health?.etcdClusterId) ||
    (health?.voting === true && members?.every(({ id }) => id !== health.memberId) === true)
  );
}

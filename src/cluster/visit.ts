// Asking one node, and asking the cluster through the best of them.
import { listNodes, readClusterId } from './api/nodes.ts';
import { EMPTY_HOST, type Absence, type ControlPlaneAccess, type NodeHandle } from './distribution.ts';
import { isToRebuild, type Goal } from './goal.ts';
import type { Sighting } from './identify.ts';
import { isUnmade, type Machine } from './machines/source.ts';
import type { NodeSpec } from './spec.ts';
import { listLocalData } from './storage.ts';
import type { Cluster } from './survey.ts';
import type { Health, Survey } from './surveyed.ts';

export interface Visit extends Sighting {
  readonly handle?: NodeHandle;
  readonly access?: ControlPlaneAccess;
}

/** The cluster as one control plane, its `witness`, and those that agree with it show it. */
export interface View extends Pick<Survey, 'members' | 'live'> {
  readonly witness?: Visit;
}

export async function visit(cluster: Cluster, listed: NodeSpec, machine: Machine | undefined): Promise<Visit> {
  const { machineManager } = cluster;
  const spec = machineManager && machine ? machineManager.locate(listed, machine) : listed;
  const absent = (kind: Absence['kind'], cause: string): Visit => ({ spec, machine, absence: { kind, cause } });
  if (spec.away) return absent('away', 'it is marked away');
  if (!machine) return ask(cluster, spec);

  const { title, state, subnet, fault, cause = 'its guest agent has not told its address' } = machine;
  if (state === 'off') return absent('silent', `${title} is off, so what it holds is unknown until it is on`);
  if (state === 'missing' && !listed.leased && (await machineManager?.isTaken(spec))) {
    const advice = 'Choose a free address. If that is its VM, give it its tag back, or let the token see it.';
    return absent('locked-out', `its VM is not to be found, but some machine answers at ${spec.address}. ${advice}`);
  }
  if (isUnmade(machine)) {
    return {
      spec,
      machine,
      facts: { ...EMPTY_HOST, nodeIp: spec.nodeIp ?? spec.address, subnets: subnet ? [subnet] : [] },
    };
  }
  if (spec.leased) return absent('silent', cause);
  const found = await ask(cluster, spec);
  const explanation = state === 'unknown' ? cause : fault;
  return found.absence?.kind === 'silent' && explanation ? absent('silent', explanation) : { ...found, machine };
}

function ask(cluster: Cluster, spec: NodeSpec): Promise<Visit> {
  const { goal, distribution, run } = cluster;
  return run.progress.during(spec.name ?? spec.address, 'answering', async () => {
    const observation = await distribution.observe(spec);
    if ('absence' in observation) return { spec, ...observation };

    const { facts, handle } = observation;
    // Only `destroy` goes on past another cluster's host, and must then neither believe its API nor write to it.
    const isPassedOver = cluster.spec.bare || (goal.kind === 'destroy' && facts.marker?.cluster !== cluster.spec.name);
    if (facts.holds !== 'data' || facts.installedAs !== 'control-plane' || isPassedOver) return { spec, facts, handle };
    const access = await handle.controlPlane().catch(() => undefined);
    return { spec, facts, handle, access, health: await healthOf(access) };
  });
}

async function healthOf(access: ControlPlaneAccess | undefined): Promise<Health> {
  if (!access) return { voting: false, serving: false };
  const [status, ready] = await Promise.allSettled([access.etcd.status(), access.api.assertReady()]);
  return { voting: false, ...(status.status === 'fulfilled' && status.value), serving: ready.status === 'fulfilled' };
}

export async function viewThrough({ goal, guards }: Cluster, visits: readonly Visit[]): Promise<View> {
  const keepers = visits.filter(({ health }) => health).sort((a, b) => compareWitnesses(goal, a, b));
  const [witness] = keepers;
  // A member without a leader may be out of date, but it still tells how many a quorum takes.
  const members = witness?.health?.etcdClusterId
    ? await witness.access?.etcd.members().catch(() => undefined)
    : undefined;
  const { api, builtIns } =
    keepers.find((one) => one.health?.serving && !isEstranged(one, { witness, members }))?.access ?? {};
  if (!api) return { witness, members };

  const [clusterId, registrations, localData, outdatedBuiltIns] = await Promise.all([
    readClusterId(api),
    listNodes(api),
    listLocalData(api, guards),
    builtIns?.outdated(),
  ]);
  return { witness, members, live: { clusterId, registrations, localData, outdatedBuiltIns } };
}

/** Where control planes disagree, the side that is to stay speaks. Otherwise the healthiest does. */
function compareWitnesses(goal: Goal, one: Visit, other: Visit): number {
  const merits = ({ spec, facts, health }: Visit): boolean[] => [
    goal.kind === 'restore' && facts?.restore?.phase === 'restored',
    goal.kind === 'restore' && facts?.marker?.name === goal.source.name,
    !isToRebuild(goal, spec.name, spec.address, facts?.marker?.name),
    health?.voting === true,
    health?.etcdClusterId !== undefined,
  ];
  const score = (candidate: Visit): number => merits(candidate).reduce((sum, merit) => sum * 2 + Number(merit), 0);
  return score(other) - score(one);
}

/** A restore may leave etcd's cluster ID as it was, so a member that votes unknown to the witness counts too. */
export function isEstranged({ facts, health }: Sighting, { witness, members }: View): boolean {
  const differ = (own?: string, theirs?: string): boolean =>
    own !== undefined && theirs !== undefined && own !== theirs;
  return (
    differ(facts?.authority, witness?.facts?.authority) ||
    differ(health?.etcdClusterId, witness?.health?.etcdClusterId) ||
    (health?.voting === true && members?.every(({ id }) => id !== health.memberId) === true)
  );
}

import semver from 'semver';
import { isDefined } from '../system/collections.ts';
import type { Run } from '../system/run.ts';
import { listNodes, readClusterId } from './api/nodes.ts';
import type { ControlPlaneAccess, Distribution, NodeHandle, Secrets } from './distribution.ts';
import { identify, type Sighting } from './identify.ts';
import type { ClusterRecord } from './record.ts';
import type { ClusterSpec, NodeSpec } from './spec.ts';
import { controlPlanesOf, sharedAssignment, type Health, type Survey, type SurveyedNode } from './surveyed.ts';

/** A cluster to work on. */
export interface Cluster {
  readonly spec: ClusterSpec;
  readonly distribution: Distribution;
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

interface Visit {
  readonly sighting: Sighting;
  readonly handle?: NodeHandle;
  readonly access?: ControlPlaneAccess;
}

/** Asks every node at once, then etcd and Kubernetes. It changes nothing. */
export async function takeSurvey(
  { spec, distribution, run }: Cluster,
  { record, secrets }: Remembered,
): Promise<Contact> {
  const visits = await Promise.all(
    spec.nodes.map((node) =>
      run.progress.during(node.name ?? node.address, 'answering', () => visit(distribution, node)),
    ),
  );
  const [members, live] = await Promise.all([readMembers(visits), readLive(visits)]);
  run.signal.throwIfAborted();

  const sightings = visits.map(({ sighting }) => sighting);
  const nodes = identify(sightings, { record, live, members });
  const uncompared: Survey = {
    nodes,
    record,
    members,
    live,
    version: spec.version ?? runningVersion(nodes) ?? distribution.pinnedVersion,
    pinnedVersion: distribution.pinnedVersion,
    secrets: liveSecrets(nodes) ?? distribution.chooseSecrets(secrets),
  };

  const handles = new Map(visits.flatMap(({ sighting, handle }) => (handle ? [[sighting.spec, handle] as const] : [])));
  const shared = sharedAssignment(uncompared);
  const compared = nodes.map((node) => {
    const handle = handles.get(node.spec);
    const assignment = { ...shared, name: node.name };
    return handle ? { ...node, unfit: handle.preflight(assignment), differences: handle.compare(assignment) } : node;
  });
  return { survey: { ...uncompared, nodes: compared }, handles };
}

async function visit(distribution: Distribution, spec: NodeSpec): Promise<Visit> {
  if (spec.away) return { sighting: { spec, absence: { kind: 'away', cause: 'it is marked away' } } };
  const observation = await distribution.observe(spec);
  if ('absence' in observation) return { sighting: { spec, absence: observation.absence } };

  const { facts, handle } = observation;
  if (facts.holds !== 'data' || facts.installedAs !== 'control-plane') return { sighting: { spec, facts }, handle };
  const access = await handle.controlPlane().catch(() => undefined);
  return { sighting: { spec, facts, health: await healthOf(access) }, handle, access };
}

async function healthOf(access: ControlPlaneAccess | undefined): Promise<Health> {
  if (!access) return { voting: false, serving: false };
  const [status, ready] = await Promise.allSettled([access.etcd.status(), access.api.assertReady()]);
  return { voting: false, ...(status.status === 'fulfilled' && status.value), serving: ready.status === 'fulfilled' };
}

async function readMembers(visits: readonly Visit[]): Promise<Survey['members']> {
  // A member without a leader may be out of date, but it still tells how many a quorum takes.
  const source =
    visits.find(({ sighting }) => sighting.health?.voting) ??
    visits.find(({ sighting }) => sighting.health?.etcdClusterId);
  return source?.access?.etcd.members().catch(() => undefined);
}

async function readLive(visits: readonly Visit[]): Promise<Survey['live']> {
  const api = visits.find(({ sighting }) => sighting.health?.serving)?.access?.api;
  if (!api) return undefined;
  const [clusterId, registrations] = await Promise.all([readClusterId(api), listNodes(api)]);
  return { clusterId, registrations };
}

function runningVersion(nodes: readonly SurveyedNode[]): string | undefined {
  const installed = controlPlanesOf({ nodes }).filter(({ facts }) => facts?.holds !== 'nothing');
  const versions = installed
    .map(({ facts, registration }) => facts?.version ?? registration?.version)
    .filter(isDefined);
  return semver.rsort(versions.filter((version) => semver.valid(version)))[0];
}

function liveSecrets(nodes: readonly SurveyedNode[]): Secrets | undefined {
  const holders = controlPlanesOf({ nodes }).filter(({ facts }) => facts?.secrets);
  const best =
    holders.find(({ health }) => health?.serving) ?? holders.find(({ facts }) => facts?.holds === 'data') ?? holders[0];
  return best?.facts?.secrets;
}

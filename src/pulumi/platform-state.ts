// Brings the platform stack's state in line with the cluster before Pulumi runs. Pure.
import { randomUUID } from 'node:crypto';
import type { LiveRelease } from '../cluster/api/releases.ts';
import { KUBERNETES_PLUGIN } from '../system/downloads/tools.ts';
import { SECRET_MARK, SIGNATURE } from './export.ts';

export const PLATFORM_PROJECT = 'homelab-k8s-platform';
export const PROVIDER_NAME = 'cluster';
const PROVIDER_TYPE = 'pulumi:providers:kubernetes';
const RELEASE_TYPE = 'kubernetes:helm.sh/v3:Release';

export interface StateResource {
  readonly urn: string;
  readonly type: string;
  readonly id?: string;
  readonly inputs?: Readonly<Record<string, unknown>>;
  readonly dependencies?: readonly string[];
  readonly [field: string]: unknown;
}

export interface Truth {
  readonly stack: string;
  readonly clusterId: string;
  /** The IDs of the parts that the program will declare. */
  readonly wanted: readonly string[];
  /** Those of them that are releases in the cluster now. */
  readonly releases: ReadonlyMap<string, LiveRelease>;
}

/** A part's ID, made fit for a URN. */
export const resourceName = (id: string): string => id.replaceAll(':', '%3A');
export const partIdIn = (urn: string): string => (urn.split('::')[3] ?? '').replaceAll('%3A', ':');

/**
 * Forgets, without deleting anything, what is of another cluster or no longer wanted; removing is a step of the plan.
 * Notes each release that the cluster has and the state lacks, since Helm refuses to install a name twice. Pulumi's own
 * import would do that too, but writes the release's values to the state in clear.
 */
export function reconcile(
  resources: readonly StateResource[],
  { stack, clusterId, wanted, releases }: Truth,
): StateResource[] {
  const urnOf = (type: string, name: string): string =>
    `urn:pulumi:${stack}::${PLATFORM_PROJECT}::${type}::${resourceName(name)}`;
  const stored = resources.find(
    ({ type, inputs }) => type === PROVIDER_TYPE && inputs?.clusterIdentifier === clusterId,
  );
  const isKept = (resource: StateResource): boolean =>
    resource === stored ||
    resource.type === 'pulumi:pulumi:Stack' ||
    (resource.type.startsWith('kubernetes:') && wanted.includes(partIdIn(resource.urn)));

  const survivors = stored ? resources.filter(isKept) : [];
  const urns = new Set(survivors.map(({ urn }) => urn));
  const kept = survivors.map((resource) =>
    resource.dependencies?.some((urn) => !urns.has(urn))
      ? { ...resource, dependencies: resource.dependencies.filter((urn) => urns.has(urn)) }
      : resource,
  );

  const unknown = [...releases].filter(([id]) => !urns.has(urnOf(RELEASE_TYPE, id)));
  if (unknown.length === 0) return kept;
  const settings = { version: KUBERNETES_PLUGIN.version, clusterIdentifier: clusterId };
  const provider = stored ?? {
    urn: urnOf(PROVIDER_TYPE, PROVIDER_NAME),
    type: PROVIDER_TYPE,
    custom: true,
    id: randomUUID(),
    inputs: settings,
    outputs: settings,
  };
  const noted = unknown.map(([id, { namespace, name }]) => {
    const inputs = { name, namespace, values: secret({}) };
    const identity = { urn: urnOf(RELEASE_TYPE, id), type: RELEASE_TYPE, custom: true, id: `${namespace}/${name}` };
    return {
      ...identity,
      provider: `${provider.urn}::${provider.id ?? ''}`,
      retainOnDelete: true,
      inputs,
      outputs: { ...inputs, __inputs: secret(inputs) },
    };
  });
  return [...kept, ...(stored ? [] : [provider]), ...noted];
}

function secret(value: object): object {
  return { [SIGNATURE]: SECRET_MARK, plaintext: JSON.stringify(value) };
}

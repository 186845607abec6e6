// Declares each add-on's releases, objects and hooks as Pulumi resources, in the platform stack or in a user's own.
import { Release, type ReleaseArgs } from '@pulumi/kubernetes/helm/v3/release.js';
import type { Provider } from '@pulumi/kubernetes/provider.js';
import { all, CustomResource, secret, type CustomResourceOptions, type Resource } from '@pulumi/pulumi';
import type { KubeObject } from '../cluster/api/objects.ts';
import type { AddOn, ReleasePart } from '../cluster/platform/add-on.ts';
import type { PlannedAddOn, PlannedPart } from '../cluster/platform/plan.ts';

const ANNOTATIONS = {
  // The engine checks the add-on's health afterwards, and can name the pod that fails.
  'pulumi.com/skipAwait': 'true',
  'pulumi.com/patchForce': 'true',
  // Pulumi's default manager is random for each state. After a lost state, the old manager would keep its fields.
  'pulumi.com/patchFieldManager': 'homelab-k8s',
};

export const PROVIDER_NAME = 'cluster';

/** A URN separates its fields with colons, which a part's ID may contain. */
export const resourceName = (id: string): string => id.replaceAll(':', '%3A');
export const partIdIn = (urn: string): string => (urn.split('::')[3] ?? '').replaceAll('%3A', ':');

export interface AddOnProgram {
  readonly addOns: readonly PlannedAddOn[];
  /** The path of each release's archive, by the ID of its part. */
  readonly charts: ReadonlyMap<string, string>;
  readonly provider: Provider;
  /** Whether the value at this path of an object must be encrypted in the state. */
  readonly holdsSecret: (value: unknown, path: readonly string[]) => boolean;
  readonly namePrefix?: string;
  readonly optionsFor?: (part: PlannedPart) => CustomResourceOptions;
  /** Without it, no hook is declared. */
  readonly declareHook?: (name: string, script: string, options: CustomResourceOptions) => Resource;
  /** Resolves when the add-on's prerequisite exists, or the wait for it has run out. */
  readonly awaitPrerequisite?: (addOn: AddOn) => Promise<void>;
}

class AnyObject extends CustomResource {}

export function declareAddOns(program: AddOnProgram): void {
  const lastStages = new Map<string, Resource[]>();
  for (const { addOn, parts, step } of program.addOns) {
    let earlier = (addOn.after ?? []).flatMap((name) => lastStages.get(name) ?? []);
    // A URN resolves once its resource exists. The prerequisite may need those resources, as a Job needs the pod network.
    const ready =
      step && addOn.prerequisite && all(earlier.map(({ urn }) => urn)).apply(() => program.awaitPrerequisite?.(addOn));
    for (const stage of addOn.stages) {
      const previous = earlier;
      const dependsOn = ready ? ready.apply(() => previous) : previous;
      const resources = parts
        .filter(({ part }) => stage.includes(part))
        .flatMap((planned) => declarePart(program, planned, { dependsOn }) ?? []);
      if (resources.length > 0) earlier = resources;
    }
    lastStages.set(addOn.name, earlier);
  }
}

function declarePart(program: AddOnProgram, planned: PlannedPart, order: CustomResourceOptions): Resource | undefined {
  const { provider, namePrefix = '', optionsFor, declareHook } = program;
  const { id, part, change } = planned;
  const name = namePrefix + resourceName(id);
  // Pulumi only forgets a part that is unwanted or replaced, since deleting it could take data with it.
  const options = { retainOnDelete: true, ...optionsFor?.(planned), ...order };
  switch (part.type) {
    case 'release':
      return new Release(name, releaseInputs(program, planned, part), { ...options, provider });
    case 'object':
      return declareObject(program, name, part.object, { ...options, provider });
    case 'hook':
      // The inventory records which hooks have run, so they do not run again when the state is lost.
      return change === undefined ? undefined : declareHook?.(name, part.run, options);
  }
}

function releaseInputs(
  { charts }: AddOnProgram,
  { id, entry }: PlannedPart,
  { name, namespace, values }: ReleasePart,
): ReleaseArgs {
  return {
    name,
    namespace,
    chart: charts.get(id) ?? '',
    values: secret(values as Record<string, unknown>),
    allowNullValues: true,
    resetValues: true,
    maxHistory: 10,
    // Reuses the name of a release that was uninstalled with --keep-history.
    replace: true,
    timeout: entry.timeout,
    // Pulumi sees no difference in a release that failed or was changed by hand. A new description forces the upgrade.
    description: `homelab-k8s, repairs: ${entry.repairs ?? 0}`,
  };
}

function declareObject(
  { holdsSecret }: AddOnProgram,
  name: string,
  { apiVersion, kind, metadata, ...body }: KubeObject,
  options: CustomResourceOptions,
): Resource {
  const conceal = (fields: Readonly<Record<string, unknown>>, ...path: string[]): Record<string, unknown> =>
    Object.fromEntries(
      Object.entries(fields).map(([field, value]) => {
        const isData = kind === 'Secret' && path.length === 0 && /data$/i.test(field);
        // A HelmChartConfig holds Helm values, which are always secret in the state.
        const isValues = kind === 'HelmChartConfig' && path.length === 0;
        return [field, isData || isValues || holdsSecret(value, [...path, field]) ? secret(value) : value];
      }),
    );
  const { labels, annotations } = metadata;
  const properties = {
    apiVersion,
    kind,
    metadata: {
      ...metadata,
      labels: labels && conceal(labels, 'metadata', 'labels'),
      annotations: { ...conceal(annotations ?? {}, 'metadata', 'annotations'), ...ANNOTATIONS },
    },
    ...conceal(body),
  };
  const type = `kubernetes:${apiVersion.includes('/') ? apiVersion : `core/${apiVersion}`}:${kind}`;
  return new AnyObject(type, name, properties, options);
}

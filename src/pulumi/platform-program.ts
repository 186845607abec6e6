// The platform stack's program: each add-on's releases, objects and hooks, in the order that they depend on.
import { Command } from '@pulumi/command/local/command.js';
import { Release } from '@pulumi/kubernetes/helm/v3/release.js';
import { Provider } from '@pulumi/kubernetes/provider.js';
import { all, CustomResource, secret, type CustomResourceOptions, type Resource } from '@pulumi/pulumi';
import type { KubeObject } from '../cluster/api/objects.ts';
import type { AddOn, ReleasePart } from '../cluster/platform/add-on.ts';
import type { PlannedAddOn, PlannedPart } from '../cluster/platform/plan.ts';
import type { Run } from '../system/run.ts';
import { hookInputs } from './hook.ts';
import { PROVIDER_NAME, resourceName } from './platform-state.ts';

const ANNOTATIONS = {
  // Health is awaited afterwards, where a failure can name its pod.
  'pulumi.com/skipAwait': 'true',
  'pulumi.com/patchForce': 'true',
  // The default is new with each state, and would leave the fields of a lost one owned by nobody.
  'pulumi.com/patchFieldManager': 'homelab-k8s',
};

export interface Program {
  readonly run: Run;
  readonly clusterId: string;
  readonly addOns: readonly PlannedAddOn[];
  /** Each release's archive by its part's ID. The path is relative, so that it is the same on every runner. */
  readonly charts: ReadonlyMap<string, string>;
  /** The names of the variables that the run was started with and has left alone. */
  readonly userVariables?: readonly string[];
  /** Those of them that hooks do not get. */
  readonly loginVariables?: readonly string[];
  /** Resolves when the add-on's prerequisite is there, or is no longer worth waiting for. */
  readonly awaitPrerequisite?: (addOn: AddOn) => Promise<void>;
}

class AnyObject extends CustomResource {}

/** A hook that has run is left out, so that it needs neither its plugin nor the state to stay done. */
export const isDeclared = ({ part, change }: PlannedPart): boolean => part.type !== 'hook' || change !== undefined;

export function declarePlatform(program: Program): Promise<void> {
  // The kubeconfig comes from the environment, so that it is not in the state.
  const provider = new Provider(PROVIDER_NAME, {
    clusterIdentifier: program.clusterId,
    enableConfigMapMutable: true,
    enableSecretMutable: true,
  });
  const declared = new Map<string, Resource[]>();

  for (const { addOn, parts, step } of program.addOns) {
    let earlier = (addOn.after ?? []).flatMap((name) => declared.get(name) ?? []);
    // A URN resolves once its resource is done. The prerequisite may need those, as a Job needs the pod network.
    const ready =
      step && addOn.prerequisite && all(earlier.map(({ urn }) => urn)).apply(() => program.awaitPrerequisite?.(addOn));
    for (const stage of addOn.stages) {
      const previous = earlier;
      const dependsOn = ready ? ready.apply(() => previous) : previous;
      const resources = parts
        .filter((planned) => stage.includes(planned.part) && isDeclared(planned))
        // Pulumi never deletes: not even to replace something, which could take data with it.
        .map((planned) => declare(program, planned, { dependsOn, retainOnDelete: true }, provider));
      if (resources.length > 0) earlier = resources;
    }
    declared.set(addOn.name, earlier);
  }
  return Promise.resolve();
}

function declare(program: Program, planned: PlannedPart, options: CustomResourceOptions, provider: Provider): Resource {
  const { id, part } = planned;
  switch (part.type) {
    case 'release':
      return declareRelease(program, planned, part, { ...options, provider });
    case 'object':
      return declareObject(program, id, part.object, { ...options, provider });
    case 'hook': {
      const timeout = `${Math.ceil(program.run.timeoutMs / 1000)}s`;
      return new Command(resourceName(id), hookInputs(part.run, program.userVariables ?? [], program.loginVariables), {
        ...options,
        additionalSecretOutputs: ['stdin', 'stdout', 'stderr'],
        customTimeouts: { create: timeout },
      });
    }
  }
}

function declareRelease(
  { charts }: Program,
  { id, entry }: PlannedPart,
  { name, namespace, values }: ReleasePart,
  options: CustomResourceOptions,
): Resource {
  const release = {
    name,
    namespace,
    chart: charts.get(id) ?? '',
    values: secret(values as Record<string, unknown>),
    allowNullValues: true,
    resetValues: true,
    maxHistory: 10,
    // Over what an uninstall with --keep-history has left.
    replace: true,
    timeout: entry.timeout,
    // Pulumi sees no difference in a release that failed or was changed by hand, but it does in this.
    description: `homelab-k8s, repairs: ${entry.repairs ?? 0}`,
  };
  return new Release(resourceName(id), release, options);
}

function declareObject(
  { run }: Program,
  id: string,
  { apiVersion, kind, metadata, ...body }: KubeObject,
  options: CustomResourceOptions,
): Resource {
  const conceal = (fields: Readonly<Record<string, unknown>>, ...path: string[]): Record<string, unknown> =>
    Object.fromEntries(
      Object.entries(fields).map(([field, value]) => {
        const isData = kind === 'Secret' && path.length === 0 && /data$/i.test(field);
        // Helm values are always secret in state, as a release's are.
        const isValues = kind === 'HelmChartConfig' && path.length === 0;
        return [field, isData || isValues || run.redactor.holdsSecret(value, [...path, field]) ? secret(value) : value];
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
  return new AnyObject(type, resourceName(id), properties, options);
}

import { Provider } from '@pulumi/kubernetes/provider.js';
import { ComponentResource, isSecret, Output, output, runtime, type ComponentResourceOptions } from '@pulumi/pulumi';
import type { KubeObject } from '../cluster/api/objects.ts';
import type { Settings } from '../library/types.ts';
import { declareAddOns } from '../pulumi/platform-program.ts';
import type { Cluster } from './cluster.ts';
import { runFor } from './run.ts';

/** Stands for a value that a preview does not know yet. `validate` accepts a stack reference without reading it. */
const NOT_YET_KNOWN = { stack: 'organization/this/preview', output: 'unknown' };
const STAGES = ['', 'alpha1', 'alpha2', 'alpha3', 'beta1', 'beta2', 'beta3'];
const API_VERSIONS = ['v1', 'v2', 'v3'].flatMap((major) => STAGES.map((stage) => major + stage));

export interface PlatformArgs {
  readonly cluster: Cluster;
}

/** Declares the add-ons in the cluster's settings as Helm releases and objects of the caller's stack. */
export class Platform extends ComponentResource {
  /** Reaches the cluster. The caller's own resources can use it too. */
  readonly provider: Provider;
  /** The names of the add-ons. */
  readonly addOns: Output<string[]>;

  constructor(name: string, { cluster }: PlatformArgs, options?: ComponentResourceOptions) {
    super('homelab-k8s:index:Platform', name, {}, options);
    const providerArgs = {
      kubeconfig: cluster.kubeconfig,
      // Without a fixed identifier, a new or unknown kubeconfig would replace every resource.
      clusterIdentifier: name,
      enableConfigMapMutable: true,
      enableSecretMutable: true,
    };
    this.provider = new Provider(name, providerArgs, { parent: this });
    this.addOns = output(this.#declare(name, cluster));
    this.registerOutputs({ addOns: this.addOns });
  }

  // An `apply` would be skipped in a preview with an unknown input, and Pulumi would then plan to delete every add-on.
  async #declare(name: string, cluster: Cluster): Promise<string[]> {
    const isReady = (await knownValues(cluster.kubeconfig)) !== NOT_YET_KNOWN;
    const { resolved } = await runFor(this, isReady ? 'kubeconfig' : 'validate', {
      settings: (await knownValues(cluster.settings)) as Settings,
      resolveAddOns: runtime.isDryRun() ? 'preview' : 'prepare',
    });
    if (!resolved) throw new Error('the add-ons were not resolved');
    declareAddOns({
      ...resolved,
      provider: this.provider,
      namePrefix: `${name}-`,
      // Any value in the settings may have come from one of the caller's secrets.
      holdsSecret: () => true,
      optionsFor: ({ id, part }) => ({
        parent: this,
        aliases: part.type === 'object' ? otherVersionsOf(part.object) : [],
        retainOnDelete: false,
        ...(resolved.protectedParts.has(id) && { protect: true }),
      }),
    });
    return resolved.addOns.map(({ addOn }) => addOn.name);
  }
}

/** Without these aliases, a new apiVersion would create the object again, and then delete it under its old type. */
function otherVersionsOf({ apiVersion, kind }: KubeObject): { type: string }[] {
  const [group = '', version] = apiVersion.split('/');
  const others = version === undefined ? [] : API_VERSIONS.filter((one) => one !== version);
  return others.map((one) => ({ type: `kubernetes:${group}/${one}:${kind}` }));
}

/** Resolves each promise and output within `input`, with NOT_YET_KNOWN for those that a preview does not know. */
async function knownValues(input: unknown): Promise<unknown> {
  const value: unknown = await input;
  if (Output.isInstance(value)) {
    let known: unknown = NOT_YET_KNOWN;
    // The callback runs only for a known value, but `isSecret` settles in either case.
    await isSecret(value.apply((found) => void (known = found)));
    return known;
  }
  if (Array.isArray(value)) return Promise.all(value.map(knownValues));
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(async ([key, item]) => [key, await knownValues(item)] as const);
  return Object.fromEntries(await Promise.all(entries));
}

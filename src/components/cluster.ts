import { ComponentResource, output, runtime, secret, unknown, unsecret } from '@pulumi/pulumi';
import type { ComponentResourceOptions, Input, Output } from '@pulumi/pulumi';
import type { NodeReport } from '../engine/events.ts';
import type { CommandResult, Options, Settings } from '../library/types.ts';
import { runFor } from './run.ts';

/** Any value within it may be an output of another resource. */
type DeepInput<T> = Input<T extends object ? { readonly [Key in keyof T]: DeepInput<T[Key]> } : T>;

export interface ClusterArgs {
  /** The keys of cluster.yaml, those of the add-ons included. */
  readonly settings: { readonly [Key in keyof Settings]: DeepInput<Settings[Key]> };
  /** The text of the SSH key. Default: HOMELAB_K8S_SSH_PRIVATE_KEY, else the SSH agent. */
  readonly sshPrivateKey?: Input<string> | undefined;
  /** Encrypts the cluster's own state and its backups. Default: HOMELAB_K8S_STATE_PASSPHRASE. */
  readonly statePassphrase?: Input<string> | undefined;
  /** The names of what may be lost, such as a node that is no longer listed. */
  readonly confirm?: readonly string[] | undefined;
}

/**
 * Builds the cluster without its add-ons, and keeps it matching the settings. Its records stay in this tool's own state,
 * so deleting the component destroys nothing.
 */
export class Cluster extends ComponentResource {
  /** An administrator's kubeconfig, as a secret. A preview knows the outputs only if the cluster needs no change. */
  readonly kubeconfig: Output<string>;
  /** On Talos: talosctl's configuration, as a secret. */
  readonly talosconfig: Output<string | undefined>;
  readonly endpoint: Output<string>;
  readonly clusterId: Output<string>;
  readonly nodes: Output<readonly NodeReport[]>;
  // Private, since Pulumi stores the public fields of a component that a stack exports.
  readonly #settings: ClusterArgs['settings'];

  constructor(name: string, args: ClusterArgs, options?: ComponentResourceOptions) {
    // Pulumi would store arguments that are given here, and they hold credentials.
    super('homelab-k8s:index:Cluster', name, {}, options);
    const { settings, sshPrivateKey, statePassphrase, confirm } = args;
    this.#settings = {
      ...settings,
      'ssh-private-key': sshPrivateKey ?? settings['ssh-private-key'],
      'state-passphrase': statePassphrase ?? settings['state-passphrase'],
    };
    const result = output<object>(this.#settings).apply((resolved) =>
      this.#run({ settings: resolved, confirm, skipAddOns: true }),
    );
    const report = unsecret(result.apply(({ report }) => report));
    this.kubeconfig = secret(result.apply(({ kubeconfig = '' }) => kubeconfig));
    this.talosconfig = secret(result.apply(({ talosconfig }) => talosconfig));
    this.endpoint = report.apply(({ endpoint = '' }) => endpoint);
    this.clusterId = report.apply(({ clusterId = '' }) => clusterId);
    this.nodes = report.apply(({ nodes }) => nodes);
    this.registerOutputs({ clusterId: this.clusterId });
  }

  /** The settings with their credentials, from which `Platform` takes the add-ons. */
  get settings(): ClusterArgs['settings'] {
    return this.#settings;
  }

  async #run(options: Options): Promise<CommandResult> {
    if (options.settings?.distribution === 'none') throw new Error('distribution: a Cluster needs k3s or talos');
    if (!runtime.isDryRun()) return runFor(this, 'up', options);
    const { report } = await runFor(this, 'preview', options);
    return report.steps.length === 0 ? runFor(this, 'kubeconfig', options) : (unknown as never);
  }
}

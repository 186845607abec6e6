// Whole configurations, made by talosctl from the secrets, this tool's patch and the user's.
import { stringify } from 'yaml';
import { messageOf } from '../../system/errors.ts';
import type { Patch } from './node-settings.ts';
import { parseDocuments, valueAt } from './documents.ts';
import { endpointOf, patchesOf, type Rendering } from './render.ts';
import type { Talosctl } from './talosctl.ts';
import { DIALECT, seriesOf } from './versions.ts';

/** talosctl knows only the documents and keys of its own minor version, so each Talos is checked by its own. */
export type TalosctlFor = (talosVersion: string) => Promise<Talosctl>;

export class Generator {
  readonly bundle: string;
  private readonly talosctl: Talosctl;
  private readonly talosctlFor: TalosctlFor;
  private readonly generated = new Map<string, Promise<string>>();

  constructor(talosctl: Talosctl, talosctlFor: TalosctlFor, bundle: string) {
    this.talosctlFor = talosctlFor;
    this.talosctl = talosctl;
    this.bundle = bundle;
  }

  /** A fresh certificate for a year. One line of JSON, like the kubeconfig, so that it can be masked. */
  async talosconfig(
    cluster: string,
    endpoints: readonly string[] = [],
    nodes: readonly string[] = [],
  ): Promise<string> {
    const generated = parseDocuments(
      await this.generate([cluster, 'https://localhost', '--output-types', 'talosconfig']),
    );
    const context = { ...(valueAt(generated, 'contexts', cluster) as object), endpoints, nodes };
    return JSON.stringify({ context: cluster, contexts: { [cluster]: context } });
  }

  /** If Talos would refuse it, the error names the first patch after which it would. */
  async config(rendering: Rendering): Promise<string> {
    const { nodeSettings, assignment, talosVersion } = rendering;
    const { cluster, node } = nodeSettings;
    const type = node.role === 'worker' ? 'worker' : 'controlplane';
    const versions = ['--kubernetes-version', assignment.version.slice(1), '--install-image', rendering.installer];
    const base = await this.generate([
      cluster.name,
      endpointOf(cluster, assignment),
      '--output-types',
      type,
      ...versions,
    ]);
    const all = patchesOf(rendering);
    const talosctl = await this.talosctlFor(talosVersion);

    const mode = rendering.platform === 'metal' ? 'metal' : 'cloud';
    const attempt = async (count: number): Promise<string> => {
      const config = await this.patched(base, all.slice(0, count), talosVersion);
      await talosctl.call(['validate', '--mode', mode, '--config', 'config'], { files: { config } });
      return config;
    };
    return attempt(all.length).catch(async (error: unknown) => {
      const outcomes = await Promise.allSettled(all.map((_patch, index) => attempt(index + 1)));
      // A later patch may complete an earlier one, so the culprit is the one after which none has worked.
      const culprit = all[outcomes.findLastIndex(({ status }) => status === 'fulfilled') + 1];
      const isBehind = nodeSettings.version !== undefined && seriesOf(nodeSettings.version) !== seriesOf(talosVersion);
      const hint = isBehind
        ? `\nIt still runs ${talosVersion}. Add what only ${nodeSettings.version} knows after the upgrade.`
        : '';
      throw new Error(`Talos refuses ${culprit?.name ?? 'its configuration'}: ${messageOf(error)}${hint}`, {
        cause: error,
      });
    });
  }

  async patched(
    config: string,
    patches: readonly (Pick<Patch, 'text'> | { readonly keys: object })[],
    talosVersion: string,
  ): Promise<string> {
    const files = Object.fromEntries(
      patches.map((patch, index) => [`patch-${index}`, 'text' in patch ? patch.text : stringify(patch.keys)]),
    );
    const flags = Object.keys(files).flatMap((name) => ['--patch', `@${name}`]);
    const talosctl = await this.talosctlFor(talosVersion);
    return talosctl.text(['machineconfig', 'patch', 'config', ...flags], { files: { ...files, config } });
  }

  private generate(words: readonly string[]): Promise<string> {
    const flags = [
      '--with-secrets',
      'secrets',
      '--talos-version',
      DIALECT,
      '--with-docs=false',
      '--with-examples=false',
      '--output',
      '-',
    ];
    const text =
      this.generated.get(words.join(' ')) ??
      this.talosctl.text(['gen', 'config', ...words, ...flags], { files: { secrets: this.bundle } });
    this.generated.set(words.join(' '), text);
    return text;
  }
}

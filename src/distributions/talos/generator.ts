// Whole configurations, made by talosctl from the secrets, this tool's patch and the user's.
import { stringify } from 'yaml';
import { messageOf } from '../../system/errors.ts';
import type { Patch } from './blueprint.ts';
import { formatDocuments, parseDocuments, valueAt } from './documents.ts';
import { endpointOf, renderPatch, type Rendering } from './render.ts';
import type { Talosctl } from './talosctl.ts';
import { DIALECT } from './versions.ts';

export class Generator {
  readonly bundle: string;
  private readonly talosctl: Talosctl;
  private readonly generated = new Map<string, Promise<string>>();

  constructor(talosctl: Talosctl, bundle: string) {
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
    const { blueprint, assignment } = rendering;
    const { cluster, node, patches } = blueprint;
    const type = node.role === 'worker' ? 'worker' : 'controlplane';
    const versions = ['--kubernetes-version', assignment.version.slice(1), '--install-image', rendering.installer];
    const base = await this.generate([
      cluster.name,
      endpointOf(cluster, assignment),
      '--output-types',
      type,
      ...versions,
    ]);
    const all = [{ name: 'its settings', text: formatDocuments(renderPatch(rendering)) }, ...patches];

    const mode = rendering.platform === 'metal' ? 'metal' : 'cloud';
    const attempt = async (count: number): Promise<string> => {
      const config = await this.patched(base, all.slice(0, count));
      await this.talosctl.call(['validate', '--mode', mode, '--config', 'config'], { files: { config } });
      return config;
    };
    return attempt(all.length).catch(async (error: unknown) => {
      const outcomes = await Promise.allSettled(all.map((_patch, index) => attempt(index + 1)));
      // A later patch may complete an earlier one, so the culprit is the one after which none has worked.
      const culprit = all[outcomes.findLastIndex(({ status }) => status === 'fulfilled') + 1];
      throw new Error(`Talos refuses ${culprit?.name ?? 'its configuration'}: ${messageOf(error)}`, { cause: error });
    });
  }

  patched(config: string, patches: readonly (Pick<Patch, 'text'> | { readonly keys: object })[]): Promise<string> {
    const files = Object.fromEntries(
      patches.map((patch, index) => [`patch-${index}`, 'text' in patch ? patch.text : stringify(patch.keys)]),
    );
    const flags = Object.keys(files).flatMap((name) => ['--patch', `@${name}`]);
    return this.talosctl.text(['machineconfig', 'patch', 'config', ...flags], { files: { ...files, config } });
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

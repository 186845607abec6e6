// Generates complete machine configurations with talosctl, from the secrets, this tool's patch and the user's patches.
import { stringify } from 'yaml';
import { getOrCreate } from '../../system/collections.ts';
import { messageOf } from '../../system/errors.ts';
import { parseDocuments, valueAt, type Document } from './config-documents.ts';
import type { Identity } from './node-api.ts';
import { endpointOf, patchesOf, type PatchInput } from './config-patches.ts';
import type { Talosctl } from './talosctl.ts';
import { DIALECT, PINNED_TALOS, seriesOf } from './versions.ts';

/** talosctl knows only the documents and keys of its own minor version, so each Talos gets a matching talosctl. */
export type TalosctlFor = (talosVersion: string) => Promise<Talosctl>;

export class ConfigGenerator {
  /** talosctl's offline commands give the same output for the same input, and every survey repeats them. */
  private readonly outputs = new Map<string, Promise<string>>();
  private readonly parsed = new Map<string, readonly Document[]>();

  constructor(
    private readonly talosctlFor: TalosctlFor,
    readonly bundle: string,
  ) {}

  /** An admin certificate that lasts a year. The talosconfig is one line of JSON, so that logs can mask it. */
  async identity(cluster: string, endpoints: readonly string[] = [], nodes: readonly string[] = []): Promise<Identity> {
    const generated = parseDocuments(await this.generate(cluster, 'https://localhost', 'talosconfig'));
    const context = valueAt(generated, 'contexts', cluster) as Record<'ca' | 'crt' | 'key', string>;
    // Talos labels its PKCS #8 keys in a way that OpenSSL does not know.
    const key = atob(context.key).replaceAll('ED25519 PRIVATE KEY', 'PRIVATE KEY');
    return {
      credentials: { ca: atob(context.ca), cert: atob(context.crt), key },
      talosconfig: JSON.stringify({ context: cluster, contexts: { [cluster]: { ...context, endpoints, nodes } } }),
    };
  }

  /** If Talos would refuse the configuration, the error names the patch that makes it invalid. */
  async config(patchInput: PatchInput): Promise<string> {
    const { nodeSettings, assignment, talosVersion } = patchInput;
    const { cluster, node, version } = nodeSettings;
    const type = node.role === 'worker' ? 'worker' : 'controlplane';
    const versions = ['--kubernetes-version', assignment.version.slice(1), '--install-image', patchInput.installer];
    const base = await this.generate(cluster.name, endpointOf(cluster, assignment), type, versions);
    const patches = patchesOf(patchInput);
    const mode = patchInput.platform === 'metal' ? 'metal' : 'cloud';
    const withFirst = async (count: number): Promise<string> => {
      const config = await this.patched(base, patches.slice(0, count), talosVersion);
      await this.talosctl(talosVersion, ['validate', '--mode', mode, '--config', 'config'], { config });
      return config;
    };
    return withFirst(patches.length).catch(async (cause: unknown) => {
      const outcomes = await Promise.allSettled(patches.map((_patch, index) => withFirst(index + 1)));
      // A later patch may complete an earlier one, so the faulty patch is the one after the last valid prefix.
      const faulty = patches[outcomes.findLastIndex(({ status }) => status === 'fulfilled') + 1];
      const isBehind = version !== undefined && seriesOf(version) !== seriesOf(talosVersion);
      const hint = isBehind ? `\nIt still runs ${talosVersion}. Add what only ${version} knows after the upgrade.` : '';
      throw new Error(`Talos refuses ${faulty?.name ?? 'its configuration'}: ${messageOf(cause)}${hint}`, { cause });
    });
  }

  /** Every survey compares the nodes with the same configurations, so each is parsed once. */
  parse(config: string): readonly Document[] {
    return getOrCreate(this.parsed, config, () => parseDocuments(config));
  }

  async patched(
    config: string,
    patches: readonly ({ readonly text: string } | { readonly keys: object })[],
    talosVersion: string,
  ): Promise<string> {
    const files = Object.fromEntries(
      patches.map((patch, index) => [`patch-${index}`, 'text' in patch ? patch.text : stringify(patch.keys)]),
    );
    const args = ['machineconfig', 'patch', 'config', ...Object.keys(files).flatMap((name) => ['--patch', `@${name}`])];
    return this.talosctl(talosVersion, args, { ...files, config });
  }

  private generate(cluster: string, endpoint: string, type: string, flags: readonly string[] = []): Promise<string> {
    const input = [cluster, endpoint, '--with-secrets', 'secrets', '--talos-version', DIALECT, ...flags];
    const output = ['--output-types', type, '--with-docs=false', '--with-examples=false', '--output', '-'];
    return this.talosctl(PINNED_TALOS, ['gen', 'config', ...input, ...output], { secrets: this.bundle });
  }

  private talosctl(version: string, args: string[], files: Record<string, string>): Promise<string> {
    const run = async (): Promise<string> => (await this.talosctlFor(version)).text(args, { files });
    return getOrCreate(this.outputs, JSON.stringify([version, args, files]), run);
  }
}

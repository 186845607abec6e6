// Gives the engine the tools that change add-ons: Pulumi installs and updates them, and Helm removes them.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { KubeObject, Reference } from '../cluster/api/objects.ts';
import { objectsInManifest } from '../cluster/api/releases.ts';
import type { ServingControlPlane } from '../cluster/control-plane.ts';
import { formatKubeconfig } from '../cluster/kubeconfig.ts';
import type { ReleasePart } from '../cluster/platform/add-on.ts';
import type { PlannedAddOn, PlatformPlan } from '../cluster/platform/plan.ts';
import type { AppliedParts, ApplyRequest, PlatformRunner, PlatformTools } from '../engine/session.ts';
import { httpsUrl } from '../system/address.ts';
import { supervised } from '../system/child-process.ts';
import { chartArchive } from '../system/downloads/charts.ts';
import type { Downloads } from '../system/downloads/downloads.ts';
import {
  COMMAND_PLUGIN,
  helm,
  install,
  KUBERNETES_PLUGIN,
  pulumiPlugin,
  type Plugin,
} from '../system/downloads/tools.ts';
import { messageOf } from '../system/errors.ts';
import { writePrivateFile } from '../system/files.ts';
import { lastLines } from '../system/text.ts';
import { openTunnel } from '../system/tunnel.ts';
import { exportStack } from './export.ts';
import type { StackRef } from './pulumi.ts';
import { stackIn, type Stacks } from './state-store.ts';

export interface PlatformOptions extends Stacks {
  readonly downloads: Downloads;
  /** The working directory of hooks. */
  readonly hookFolder: string;
  /** The names of the variables that hold the machine source's credentials, which hooks do not get. */
  readonly loginVariables: readonly string[];
}

export class PulumiPlatformRunner implements PlatformRunner {
  private readonly options: PlatformOptions;

  constructor(options: PlatformOptions) {
    this.options = options;
  }

  async download({ addOns }: Pick<PlatformPlan, 'addOns'>): Promise<void> {
    const { downloads } = this.options;
    const plugins = pluginsFor(addOns).map((plugin) => installPlugin(downloads, plugin));
    await Promise.all([chartsFor(downloads, addOns), ...plugins]);
  }

  async withTools<T>(controlPlane: ServingControlPlane, work: (tools: PlatformTools) => Promise<T>): Promise<T> {
    const { node, credentials, dial } = controlPlane;
    // Helm and Pulumi reach the API through this process, so they need neither the VIP nor a route of their own.
    const tunnel = await openTunnel(dial);
    try {
      const stack = await stackIn(this.options, 'platform');
      const kubeconfig = join(stack.workspace.folder, 'kubeconfig');
      const endpoint = httpsUrl({ address: '127.0.0.1', port: tunnel.port });
      const access = { clusterName: stack.name, endpoint, credentials, serverName: node.nodeIp };
      await writePrivateFile(kubeconfig, formatKubeconfig(access));
      const tools = { ...this.options, ...stack, kubeconfig };
      return await work({
        apply: (request) => apply(tools, request),
        uninstall: (release, { skipHooks }) => uninstall(tools, release, skipHooks),
        dryRunUpgrade: (release) => dryRunUpgrade(tools, release),
      });
    } finally {
      tunnel.close();
    }
  }
}

/** Downloads the charts, and resolves to their paths by the IDs of their parts. */
export async function chartsFor(downloads: Downloads, addOns: readonly PlannedAddOn[]): Promise<Map<string, string>> {
  const parts = addOns.flatMap((addOn) => addOn.parts);
  const charts = parts.flatMap(({ id, part }) =>
    part.type === 'release' ? [downloads.get(chartArchive(part.chart)).then(({ path }) => [id, path] as const)] : [],
  );
  return new Map(await Promise.all(charts));
}

/** Pulumi also needs the command plugin to forget a hook that the last update has run. */
export function pluginsFor(addOns: readonly PlannedAddOn[], hasStoredHook = false): Plugin[] {
  const hasHookToRun = addOns.some(({ parts }) => parts.some(({ part, change }) => part.type === 'hook' && change));
  return hasHookToRun || hasStoredHook ? [KUBERNETES_PLUGIN, COMMAND_PLUGIN] : [KUBERNETES_PLUGIN];
}

async function installPlugin(downloads: Downloads, plugin: Plugin): Promise<string> {
  const tool = pulumiPlugin(process, plugin);
  return join(await install(downloads, tool), tool.name);
}

type Tools = PlatformOptions & StackRef & { readonly kubeconfig: string };

async function apply(tools: Tools, request: ApplyRequest): Promise<AppliedParts> {
  const { downloads, workspace, name } = tools;
  const [stored, charts, { updatePlatform }] = await Promise.all([
    exportStack(workspace, name),
    chartsFor(downloads, request.addOns),
    import('./platform-update.ts'),
  ]);
  const hasStoredHook = stored?.deployment.resources.some(({ type }) => type === 'pulumi:providers:command');
  for (const plugin of pluginsFor(request.addOns, hasStoredHook)) {
    await workspace.addPlugin(plugin, [await installPlugin(downloads, plugin)]);
  }
  return updatePlatform({ ...tools, ...request, stored, charts });
}

async function uninstall(tools: Tools, { namespace, name }: Reference, skipHooks: boolean): Promise<void> {
  const flags = ['--ignore-not-found', '--wait', `--timeout=${tools.run.timeoutMs}ms`, `--no-hooks=${skipHooks}`];
  await runHelm(tools, ['uninstall', name, '--namespace', namespace, ...flags]).catch((error: unknown) => {
    const reason = lastLines(messageOf(error).replace(/^Command failed.*\n/, ''), 5);
    throw new Error(`Helm could not uninstall ${name}: ${reason}`);
  });
}

async function dryRunUpgrade(tools: Tools, { name, namespace, chart, values }: ReleasePart): Promise<KubeObject[]> {
  const { path } = await tools.downloads.get(chartArchive(chart));
  const valuesFile = join(tools.workspace.folder, 'values', namespace, `${name}.json`);
  await writePrivateFile(valuesFile, JSON.stringify(values));
  const flags = ['--dry-run=server', '--reset-values', '--values', valuesFile, '--output=json'];
  const output = await runHelm(tools, ['upgrade', name, path, '--namespace', namespace, ...flags]);
  return objectsInManifest((JSON.parse(output) as { manifest?: string }).manifest ?? '');
}

async function runHelm({ run, downloads, workspace, kubeconfig }: Tools, args: readonly string[]): Promise<string> {
  const [shell = '', ...command] = supervised([join(await install(downloads, helm(process)), 'helm'), ...args]);
  const { stdout } = await promisify(execFile)(shell, command, {
    env: { HOME: workspace.folder, KUBECONFIG: kubeconfig },
    signal: run.signal,
    // Helm applies its time-out separately to the hooks before, the hooks after, and the wait.
    timeout: 3 * run.timeoutMs,
    maxBuffer: 2 ** 28,
  });
  return stdout;
}

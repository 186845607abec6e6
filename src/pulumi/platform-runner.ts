// Gives the engine the tools that change add-ons: Pulumi installs and updates them, and Helm removes them.
import { join } from 'node:path';
import { objectsInManifest } from '../cluster/api/releases.ts';
import type { ServingControlPlane } from '../cluster/control-plane.ts';
import { formatKubeconfig } from '../cluster/kubeconfig.ts';
import type { PlannedAddOn, PlatformPlan } from '../cluster/platform/plan.ts';
import type { AppliedParts, ApplyRequest, PlatformRunner, PlatformTools } from '../engine/session.ts';
import { httpsUrl } from '../system/address.ts';
import { chartArchive } from '../system/downloads/charts.ts';
import type { Downloads } from '../system/downloads/downloads.ts';
import { COMMAND_PLUGIN, install, KUBERNETES_PLUGIN, pulumiPlugin, type Plugin } from '../system/downloads/tools.ts';
import { writePrivateFile } from '../system/files.ts';
import { dryRunUpgrade, uninstall } from '../system/helm.ts';
import { openTunnel } from '../system/tunnel.ts';
import { exportStack } from './stack-export.ts';
import type { HookOptions } from './hook.ts';
import type { StackRef } from './workspace.ts';
import { stackIn, type Stacks } from './state-store.ts';

type Options = Stacks & HookOptions & { readonly downloads: Downloads };

export class PulumiPlatformRunner implements PlatformRunner {
  constructor(private readonly options: Options) {}

  async download({ addOns }: Pick<PlatformPlan, 'addOns'>): Promise<void> {
    const plugins = pluginsFor(addOns).map((plugin) => this.installPlugin(plugin));
    await Promise.all([chartsFor(this.options.downloads, addOns), ...plugins]);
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
      const helm = { ...this.options, kubeconfig };
      return await work({
        apply: (request) => this.apply(stack, kubeconfig, request),
        uninstall: (release, { skipHooks }) => uninstall(helm, release, skipHooks),
        dryRunUpgrade: (release) => dryRunUpgrade(helm, release).then(objectsInManifest),
      });
    } finally {
      tunnel.close();
    }
  }

  private async apply(stack: StackRef, kubeconfig: string, request: ApplyRequest): Promise<AppliedParts> {
    const [stored, charts, { updatePlatform }] = await Promise.all([
      exportStack(stack),
      chartsFor(this.options.downloads, request.addOns),
      import('./platform-update.ts'),
    ]);
    const hasStoredHook = stored?.deployment.resources.some(({ type }) => type === 'pulumi:providers:command');
    for (const plugin of pluginsFor(request.addOns, hasStoredHook)) {
      await stack.workspace.addPlugin(plugin, [await this.installPlugin(plugin)]);
    }
    return updatePlatform({ ...this.options, ...stack, ...request, kubeconfig, stored, charts });
  }

  private async installPlugin(plugin: Plugin): Promise<string> {
    const tool = pulumiPlugin(process, plugin);
    return join(await install(this.options.downloads, tool), tool.name);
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

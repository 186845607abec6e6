import { join } from 'node:path';
import type { PlatformPlan } from '../cluster/platform/plan.ts';
import { chartArchive } from '../system/downloads/charts.ts';
import type { Downloads } from '../system/downloads/downloads.ts';
import { COMMAND_PLUGIN, install, KUBERNETES_PLUGIN, pulumiPlugin, type Plugin } from '../system/downloads/tools.ts';

export interface Supplies {
  readonly charts: ReadonlyMap<string, string>;
  readonly plugins: ReadonlyMap<Plugin, string>;
}

/** Downloads what the platform stack needs for this plan. The command plugin is needed only while a hook has to run. */
export async function suppliesFor(downloads: Downloads, { addOns }: PlatformPlan): Promise<Supplies> {
  const parts = addOns.flatMap((addOn) => addOn.parts);
  const hasHookToRun = parts.some(({ part, change }) => part.type === 'hook' && change !== undefined);
  const plugins = [KUBERNETES_PLUGIN, ...(hasHookToRun ? [COMMAND_PLUGIN] : [])].map(async (plugin) => {
    const tool = pulumiPlugin(process, plugin);
    return [plugin, join(await install(downloads, tool), tool.name)] as const;
  });
  const charts = parts.flatMap(({ id, part }) =>
    part.type === 'release' ? [downloads.get(chartArchive(part.chart)).then(({ path }) => [id, path] as const)] : [],
  );
  const [programs, archives] = await Promise.all([Promise.all(plugins), Promise.all(charts)]);
  return { plugins: new Map(programs), charts: new Map(archives) };
}

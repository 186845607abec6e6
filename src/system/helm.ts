// Runs the Helm CLI for what Pulumi does not do: uninstalling a release, and a dry run of an upgrade.
import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { supervised } from './child-process.ts';
import { chartArchive, type Chart } from './downloads/charts.ts';
import type { Downloads } from './downloads/downloads.ts';
import { helm, install } from './downloads/tools.ts';
import { messageOf } from './errors.ts';
import { writePrivateFile } from './files.ts';
import type { Run } from './run.ts';
import { lastLines } from './text.ts';

interface HelmAccess {
  readonly run: Run;
  readonly downloads: Downloads;
  /** Its folder must be private and temporary. Helm uses the folder as its home. */
  readonly kubeconfig: string;
}

interface Release {
  readonly name: string;
  readonly namespace: string;
}

export async function uninstall(access: HelmAccess, release: Release, skipHooks: boolean): Promise<void> {
  const flags = ['--ignore-not-found', '--wait', `--timeout=${access.run.timeoutMs}ms`, `--no-hooks=${skipHooks}`];
  await runHelm(access, 'uninstall', release, flags).catch((error: unknown) => {
    const reason = lastLines(messageOf(error).replace(/^Command failed.*\n/, ''), 5);
    throw new Error(`Helm could not uninstall ${release.name}: ${reason}`);
  });
}

/** Resolves to the manifest that the release would have. */
export async function dryRunUpgrade(
  access: HelmAccess,
  release: Release & { readonly chart: Chart; readonly values: unknown },
): Promise<string> {
  const chart = await access.downloads.get(chartArchive(release.chart));
  const values = join(dirname(access.kubeconfig), 'values', release.namespace, `${release.name}.json`);
  await writePrivateFile(values, JSON.stringify(release.values));
  const args = [chart.path, '--dry-run=server', '--reset-values', '--values', values, '--output=json'];
  return (JSON.parse(await runHelm(access, 'upgrade', release, args)) as { manifest?: string }).manifest ?? '';
}

async function runHelm(
  { run, downloads, kubeconfig }: HelmAccess,
  command: string,
  { name, namespace }: Release,
  args: readonly string[],
): Promise<string> {
  const program = join(await install(downloads, helm(process)), 'helm');
  const [shell, ...shellArgs] = supervised([program, command, name, '--namespace', namespace, ...args]);
  const { stdout } = await promisify(execFile)(shell, shellArgs, {
    env: { HOME: dirname(kubeconfig), KUBECONFIG: kubeconfig },
    signal: run.signal,
    // Helm applies its time-out separately to the hooks before, the hooks after, and the wait.
    timeout: 3 * run.timeoutMs,
    maxBuffer: 2 ** 28,
  });
  return stdout;
}

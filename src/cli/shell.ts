// The user's own shell, set up for the cluster for as long as it runs.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatKubeconfig } from '../cluster/kubeconfig.ts';
import { EXIT } from '../report/report.ts';
import { messageOf } from '../system/errors.ts';
import type { ShellSetup } from './shell-setup.ts';

const HANG_UP_MS = 5000;

/** Resolves to the shell's exit code. */
export async function openShell({ clusterName, access, talosconfig, environment }: ShellSetup): Promise<number> {
  const program = [environment.SHELL].find(Boolean) ?? 'sh';
  let shell: ChildProcess | undefined;
  let folder: string | undefined;
  const removeCredentials = (): void => {
    if (folder) rmSync(folder, { recursive: true, force: true });
  };
  // No listener runs before the shell has started, since nothing is awaited until then.
  const stopListening = handleSignals(() => {
    removeCredentials();
    // An interactive shell ignores SIGTERM.
    shell?.kill('SIGHUP');
    setTimeout(() => shell?.kill('SIGKILL'), HANG_UP_MS).unref();
  });
  try {
    // The runtime folder is in memory, and is emptied at logout even if this process is killed.
    folder = mkdtempSync(join([environment.XDG_RUNTIME_DIR].find(Boolean) ?? tmpdir(), 'homelab-k8s-'));
    const KUBECONFIG = join(folder, 'kubeconfig');
    // An empty file keeps kubectl from falling back on the user's own kubeconfig, which is for another cluster.
    writeFileSync(KUBECONFIG, access ? `${formatKubeconfig(access)}\n` : '', { mode: 0o600 });
    const TALOSCONFIG = join(folder, 'talosconfig');
    if (talosconfig) writeFileSync(TALOSCONFIG, `${talosconfig}\n`, { mode: 0o600 });
    process.stderr.write(`This shell is set up for ${clusterName}. Leaving it removes the credentials.\n`);
    shell = spawn(program, {
      stdio: 'inherit',
      env: { ...environment, KUBECONFIG, ...(talosconfig && { TALOSCONFIG }) },
    });
    const [code, signal] = (await once(shell, 'exit')) as [number, null] | [null, NodeJS.Signals];
    return code ?? 128 + constants.signals[signal];
  } catch (error) {
    process.stderr.write(`error: shell: ${program} cannot be opened: ${messageOf(error)}\n`);
    return EXIT.failed;
  } finally {
    removeCredentials();
    stopListening();
  }
}

/** The terminal sends Ctrl-C and Ctrl-\ to this process too, but they are meant for what runs in the shell. */
function handleSignals(end: () => void): () => void {
  const ignore = (): void => undefined;
  const listeners = Object.entries({ SIGINT: ignore, SIGQUIT: ignore, SIGHUP: end, SIGTERM: end });
  for (const [signal, listener] of listeners) process.on(signal, listener);
  return () => {
    for (const [signal, listener] of listeners) process.off(signal, listener);
  };
}

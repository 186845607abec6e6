// The user's own shell, set up for the cluster for as long as it runs.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { formatKubeconfig, type Access } from '../cluster/kubeconfig.ts';
import { installClients, reachableAccess } from '../commands/clients.ts';
import type { Configuration } from '../commands/configuration.ts';
import type { Result } from '../engine/session.ts';
import { EXIT } from '../report/report.ts';
import { inputs, isSecretInput, variableOf } from '../settings/schema.ts';
import { messageOf } from '../system/errors.ts';
import type { Redactor } from '../system/redaction.ts';
import { forward } from '../system/ssh/access.ts';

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

export interface ShellSetup {
  readonly clusterName: string;
  /** Missing while the Kubernetes API is down. */
  readonly access?: Access | undefined;
  readonly talosconfig?: string | undefined;
  readonly environment: NodeJS.ProcessEnv;
}

export async function prepareShell(result: Result, configuration: Configuration): Promise<ShellSetup> {
  const { run, spec, environment } = configuration;
  const { live, system } = result;
  run.progress.enter('Set up the shell');
  const clients = await installClients(result, configuration);
  run.signal.throwIfAborted();
  const access = live && (await reachableAccess(live, configuration, forward));
  const PATH = [...clients, environment.PATH].filter(Boolean).join(delimiter);
  return {
    clusterName: spec.name,
    access,
    talosconfig: system?.talosconfig,
    environment: { ...withoutSecrets(environment, run.redactor), PATH },
  };
}

/** Drops each HOMELAB_K8S_ variable that may hold a secret: a secret setting, an unknown name, a URL with a login. */
export function withoutSecrets(environment: NodeJS.ProcessEnv, redactor: Redactor): NodeJS.ProcessEnv {
  const nonSecret = Object.keys(inputs)
    .filter((name) => !isSecretInput(name))
    .map(variableOf);
  const stays = ([name, value = '']: [string, string | undefined]): boolean =>
    !name.startsWith(variableOf('')) || (nonSecret.includes(name) && redactor.foundIn(value).length === 0);
  return Object.fromEntries(Object.entries(environment).filter(stays));
}

import { delimiter } from 'node:path';
import type { Access } from '../cluster/kubeconfig.ts';
import { installClients, reachableAccess } from '../commands/clients.ts';
import type { Configuration } from '../commands/configuration.ts';
import type { Result } from '../engine/session.ts';
import { inputs, isSecretInput, variableOf } from '../settings/schema.ts';
import type { Redactor } from '../system/redaction.ts';
import { forward } from '../system/ssh/forwarding.ts';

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

/** Of this tool's variables, only known settings without a secret stay. A misspelt name or a URL may hold one too. */
export function withoutSecrets(environment: NodeJS.ProcessEnv, redactor: Redactor): NodeJS.ProcessEnv {
  const open = Object.keys(inputs)
    .filter((name) => !isSecretInput(name))
    .map(variableOf);
  const stays = ([name, value = '']: [string, string | undefined]): boolean =>
    !name.startsWith(variableOf('')) || (open.includes(name) && redactor.foundIn(value).length === 0);
  return Object.fromEntries(Object.entries(environment).filter(stays));
}

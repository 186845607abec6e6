// Sets the job's later steps up to use the cluster.
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as core from '@actions/core';
import { base64, formatKubeconfig, type Access } from '../cluster/kubeconfig.ts';
import { installClients, reachableAccess } from '../commands/clients.ts';
import type { Configuration } from '../commands/configuration.ts';
import type { Result } from '../engine/session.ts';
import { writePrivateFile } from '../system/files.ts';
import type { Forwarding } from '../system/ssh/forwarding.ts';
import { startForwarder } from './forwarder.ts';
import { setOutput } from './outputs.ts';
import { SAVED } from './post.ts';

export function newTemporaryFolder(): Promise<string> {
  return mkdtemp(join(process.env.RUNNER_TEMP ?? tmpdir(), 'homelab-k8s-'));
}

export async function publish(result: Result, configuration: Configuration): Promise<void> {
  const { progress } = configuration.run;
  const { live, system } = result;
  progress.enter('Publish');
  const [access, clients] = await Promise.all([
    live && reachableAccess(live, configuration, forwardForJob),
    installClients(result, configuration),
  ]);
  for (const folder of clients) core.addPath(folder);

  const folder = await newTemporaryFolder();
  core.saveState(SAVED.folder, folder);
  if (system) {
    await publishTalosconfig(system.talosconfig, folder);
    progress.say('talosconfig', 'is in TALOSCONFIG until the job ends');
  }
  if (access) {
    await publishKubeconfig(access, folder);
    progress.say('kubeconfig', 'is in KUBECONFIG until the job ends');
  }
}

async function publishKubeconfig(access: Access, folder: string): Promise<void> {
  const kubeconfig = formatKubeconfig(access);

  // The key is masked by itself too, in the forms in which a later step might print it.
  const { key } = access.credentials;
  const keyLines = key.split('\n').filter((line) => line !== '' && !line.startsWith('-----'));
  for (const secret of [kubeconfig, base64(key), ...keyLines]) core.setSecret(secret);

  const path = join(folder, 'kubeconfig');
  await writePrivateFile(path, `${kubeconfig}\n`);
  core.exportVariable('KUBECONFIG', path);
  setOutput('kubeconfig', kubeconfig);
  setOutput('kubeconfig-path', path);
}

async function publishTalosconfig(talosconfig: string, folder: string): Promise<void> {
  const path = join(folder, 'talosconfig');
  for (const secret of [talosconfig, /"key":"([^"]+)"/.exec(talosconfig)?.[1] ?? talosconfig]) core.setSecret(secret);
  await writePrivateFile(path, `${talosconfig}\n`);
  core.exportVariable('TALOSCONFIG', path);
  setOutput('talosconfig', talosconfig);
  setOutput('talosconfig-path', path);
}

/** The forwarder lives until the post step. */
async function forwardForJob(forwarding: Forwarding): Promise<number> {
  const { pid, port } = await startForwarder(forwarding);
  core.saveState(SAVED.forwarder, String(pid));
  return port;
}

// Gives the job's later steps the cluster's credentials and clients.
import { join } from 'node:path';
import * as core from '@actions/core';
import { base64, formatKubeconfig } from '../cluster/kubeconfig.ts';
import { installClients, reachableAccess } from '../commands/clients.ts';
import type { Configuration } from '../commands/configuration.ts';
import type { Result } from '../engine/session.ts';
import { writePrivateFile } from '../system/files.ts';
import { startForwarder } from './forwarder.ts';
import { newTemporaryFolder, setOutput } from './outputs.ts';
import { SAVED } from './post.ts';

export async function publish(result: Result, configuration: Configuration): Promise<void> {
  const { progress } = configuration.run;
  const { live, system } = result;
  progress.enter('Publish');
  const [access, clients] = await Promise.all([
    live && reachableAccess(live, configuration, startForwarder),
    installClients(result, configuration),
  ]);
  for (const folder of clients) core.addPath(folder);

  const folder = await newTemporaryFolder();
  core.saveState(SAVED.folder, folder);
  // The private key is also masked by itself, in each form in which a later step might print it.
  const publishFile = async (name: 'kubeconfig' | 'talosconfig', text: string, keyForms: string[]): Promise<void> => {
    for (const secret of [text, ...keyForms]) core.setSecret(secret);
    const path = join(folder, name);
    await writePrivateFile(path, `${text}\n`);
    core.exportVariable(name.toUpperCase(), path);
    setOutput(name, text);
    setOutput(`${name}-path`, path);
    progress.say(name, `is in ${name.toUpperCase()} until the job ends`);
  };
  if (system) {
    await publishFile('talosconfig', system.talosconfig, /"key":"([^"]+)"/.exec(system.talosconfig)?.slice(1) ?? []);
  }
  if (access) {
    const { key } = access.credentials;
    const keyLines = key.split('\n').filter((line) => line !== '' && !line.startsWith('-----'));
    await publishFile('kubeconfig', formatKubeconfig(access), [base64(key), ...keyLines]);
  }
}

// Sets the job's later steps up to use the cluster.
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as core from '@actions/core';
import semver from 'semver';
import { base64, formatKubeconfig, type Access } from '../cluster/kubeconfig.ts';
import { API_PORT } from '../cluster/spec.ts';
import type { Context } from '../commands/context.ts';
import type { Front } from '../commands/run-command.ts';
import { sshAccessOf } from '../commands/site.ts';
import { addressIn, httpsUrl } from '../system/address.ts';
import { helm, install, kubectl } from '../system/downloads/tools.ts';
import { messageOf, warning } from '../system/errors.ts';
import { writePrivateFile } from '../system/files.ts';
import { startForwarder } from './forwarder.ts';
import { setOutput } from './outputs.ts';
import { SAVED } from './post.ts';

type Live = Parameters<Front['publish']>[0];

export function newTemporaryFolder(): Promise<string> {
  return mkdtemp(join(process.env.RUNNER_TEMP ?? tmpdir(), 'homelab-k8s-'));
}

export async function publish(live: Live, context: Context): Promise<void> {
  context.run.progress.enter('Publish');
  const [access] = await Promise.all([reachable(live, context), addTools(live, context)]);
  const kubeconfig = formatKubeconfig(access);

  // The key is masked by itself too, in the forms in which a later step might print it.
  const { key } = access.credentials;
  const keyLines = key.split('\n').filter((line) => line !== '' && !line.startsWith('-----'));
  for (const secret of [kubeconfig, base64(key), ...keyLines]) core.setSecret(secret);

  const folder = await newTemporaryFolder();
  const path = join(folder, 'kubeconfig');
  core.saveState(SAVED.folder, folder);
  await writePrivateFile(path, `${kubeconfig}\n`);
  core.exportVariable('KUBECONFIG', path);
  setOutput('kubeconfig', kubeconfig);
  setOutput('kubeconfig-path', path);
  context.run.progress.say('kubeconfig', 'is in KUBECONFIG until the job ends');
}

/** Behind a jump host, kubectl goes through a forwarder that lives until the post step. */
async function reachable({ access, pins }: Live, context: Context): Promise<Access> {
  if (!context.settings['ssh-jump']) return access;
  const address = addressIn(access.endpoint) ?? '';
  const { pid, port } = await startForwarder({ ssh: sshAccessOf(context, pins), target: { address, port: API_PORT } });
  core.saveState(SAVED.forwarder, String(pid));
  return { ...access, endpoint: httpsUrl({ address: '127.0.0.1', port }), serverName: address };
}

async function addTools({ registrations }: Live, { downloads, outcome }: Context): Promise<void> {
  const version = semver.clean(registrations.find(({ role }) => role === 'control-plane')?.version ?? '');
  const tools = [helm(process), ...(version ? [kubectl(process, version)] : [])];
  await Promise.all(
    tools.map((tool) =>
      install(downloads, tool).then(core.addPath, (error: unknown) => {
        outcome.findings.push(warning(tool.name, `is not put on PATH: ${messageOf(error)}`));
      }),
    ),
  );
}

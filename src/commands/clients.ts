// What a user needs to work with the cluster, in a job's later steps or in a shell: the programs, and a way there.
import semver from 'semver';
import type { Access } from '../cluster/kubeconfig.ts';
import { API_PORT } from '../cluster/spec.ts';
import { addressIn, httpsUrl } from '../system/address.ts';
import { helm, install, kubectl, talosctl } from '../system/downloads/tools.ts';
import { messageOf, warning } from '../system/errors.ts';
import type { Forwarding } from '../system/ssh/forwarding.ts';
import type { Context, Outcome } from './context.ts';
import { sshAccessOf } from './site.ts';

export type Live = NonNullable<Outcome['live']>;

/** Behind a jump host, clients go through a port on loopback, which `forward` opens. */
export async function reachableAccess(
  { access, pins }: Live,
  context: Context,
  forward: (forwarding: Forwarding) => Promise<number>,
): Promise<Access> {
  if (!context.settings['ssh-jump']) return access;
  const address = addressIn(access.endpoint) ?? '';
  const port = await forward({ ssh: sshAccessOf(context, pins), target: { address, port: API_PORT } });
  return { ...access, endpoint: httpsUrl({ address: '127.0.0.1', port }), serverName: address };
}

/** Resolves to the folders of kubectl, Helm and, for Talos, talosctl. One that cannot be had is only a warning. */
export async function installClients(
  { registrations, system }: Live,
  { downloads, outcome }: Context,
): Promise<string[]> {
  const version = semver.clean(registrations.find(({ role }) => role === 'control-plane')?.version ?? '');
  const tools = [
    helm(process),
    ...(version ? [kubectl(process, version)] : []),
    ...(system ? [talosctl(process)] : []),
  ];
  const folders = await Promise.all(
    tools.map((tool) =>
      install(downloads, tool).catch((error: unknown) => {
        outcome.findings.push(warning(tool.name, `is not put on PATH: ${messageOf(error)}`));
        return [];
      }),
    ),
  );
  return folders.flat();
}

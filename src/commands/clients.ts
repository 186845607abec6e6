// What a user needs to work with the cluster, in a job's later steps or in a shell: the programs, and a way there.
import semver from 'semver';
import type { Access } from '../cluster/kubeconfig.ts';
import { API_PORT } from '../cluster/spec.ts';
import type { LiveAccess, Result } from '../engine/session.ts';
import { addressIn, contains, httpsUrl } from '../system/address.ts';
import { helm, install, kubectl, talosctl } from '../system/downloads/tools.ts';
import { messageOf, warning } from '../system/errors.ts';
import type { Forwarding } from '../system/ssh/forwarding.ts';
import type { Configuration } from './configuration.ts';
import { sshAccessOf } from './connect.ts';

/** What stands between the runner and the API's address, by the name of its setting. */
export function jumpBefore({ access, route }: LiveAccess, { settings }: Configuration): string | undefined {
  if (route && contains(route.subnet, addressIn(access.endpoint) ?? '')) return 'admin-host';
  return settings['ssh-jump'] && 'ssh-jump';
}

/** Behind a jump host, clients go through a port on loopback, which `forward` opens. */
export async function reachableAccess(
  live: LiveAccess,
  configuration: Configuration,
  forward: (forwarding: Forwarding) => Promise<number>,
): Promise<Access> {
  const { access, pins, route } = live;
  if (!jumpBefore(live, configuration)) return access;
  const address = addressIn(access.endpoint) ?? '';
  const port = await forward({
    ssh: { ...sshAccessOf(configuration, pins), route },
    target: { address, port: API_PORT },
  });
  return { ...access, endpoint: httpsUrl({ address: '127.0.0.1', port }), serverName: access.serverName ?? address };
}

/** Resolves to the folders of kubectl, Helm and, for Talos, talosctl. One that cannot be had is only a warning. */
export async function installClients({ live, system }: Result, { downloads, emit }: Configuration): Promise<string[]> {
  const version = semver.clean(live?.registrations.find(({ role }) => role === 'control-plane')?.version ?? '');
  const tools = [
    helm(process),
    ...(version ? [kubectl(process, version)] : []),
    ...(system ? [talosctl(process, system.talosVersion)] : []),
  ];
  const folders = await Promise.all(
    tools.map((tool) =>
      install(downloads, tool).catch((error: unknown) => {
        emit({ type: 'findings', findings: [warning(tool.name, `is not put on PATH: ${messageOf(error)}`)] });
        return [];
      }),
    ),
  );
  return folders.flat();
}

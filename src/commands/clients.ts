// What a user needs to work with the cluster, in a job's later steps or in a shell: the programs, and a route to the API.
import semver from 'semver';
import type { Access } from '../cluster/kubeconfig.ts';
import { API_PORT } from '../cluster/spec.ts';
import type { LiveAccess, Result } from '../engine/session.ts';
import { distributionOf } from '../settings/definitions.ts';
import { addressIn, contains, httpsUrl } from '../system/address.ts';
import { isDefined } from '../system/collections.ts';
import { helm, install, kubectl } from '../system/downloads/tools.ts';
import { messageOf, warning } from '../system/errors.ts';
import type { Forwarding } from '../system/ssh/access.ts';
import { sshAccessOf, type Configuration } from './configuration.ts';

/** The name of the setting whose jump host stands between the runner and the API, if there is one. */
export function jumpHostSetting({ access, route }: LiveAccess, { settings }: Configuration): string | undefined {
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
  if (!jumpHostSetting(live, configuration)) return access;
  const address = addressIn(access.endpoint) ?? '';
  const port = await forward({
    ssh: { ...sshAccessOf(configuration, pins), route },
    target: { address, port: API_PORT },
  });
  return { ...access, endpoint: httpsUrl({ address: '127.0.0.1', port }), serverName: access.serverName ?? address };
}

/** Resolves to the folders of kubectl, Helm and the distribution's own client. A failed download is only a warning. */
export async function installClients({ live, system }: Result, configuration: Configuration): Promise<string[]> {
  const { settings, downloads, emit } = configuration;
  const version = semver.clean(live?.registrations.find(({ role }) => role === 'control-plane')?.version ?? '');
  const tools = [
    helm(process),
    version ? kubectl(process, version) : undefined,
    system && distributionOf(settings).clientFor?.(system),
  ].filter(isDefined);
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

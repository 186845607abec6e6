import { isIP } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import { run } from '../../shared/programs.ts';
import type { Role } from './flags.ts';
import type { Options } from './options.ts';

/** The settings and addresses of this node. */
export interface Machine {
  version: string;
  role: Role;
  options: Options;
  name: string;
  addresses: [string, ...string[]];
  dataFolder: string;
  /** Holds the Kubernetes programs of this version. */
  programs: string;
}

async function defaultInterface(): Promise<string> {
  for (const family of ['-4', '-6']) {
    const [route] = JSON.parse(await run(['ip', '-json', family, 'route', 'show', 'default'])) as { dev: string }[];
    if (route) return route.dev;
  }
  throw new Error('no default routes found in "/proc/net/route" or "/proc/net/ipv6_route"');
}

async function findAddresses(options: Options): Promise<Machine['addresses']> {
  const chosen = options.text('flannel-iface');
  if (chosen && !networkInterfaces()[chosen]) throw new Error(`unable to find interface ${chosen}`);
  let addresses = options.items('node-ip');
  if (addresses.length === 0) {
    const usable = networkInterfaces()[chosen ?? (await defaultInterface())]?.filter((entry) => !entry.scopeid) ?? [];
    addresses = ['IPv4', 'IPv6'].flatMap((family) => usable.find((entry) => entry.family === family)?.address ?? []);
  }
  const [first, ...others] = addresses;
  if (!first || !addresses.every(isIP)) throw new Error(`invalid node-ip: invalid ip format '${addresses.join(',')}'`);
  return [first, ...others];
}

export async function describeMachine(version: string, role: Role, options: Options): Promise<Machine> {
  return {
    version,
    role,
    options,
    name: (options.text('node-name') ?? hostname()).toLowerCase(),
    addresses: await findAddresses(options),
    dataFolder: options.text('data-dir') ?? '/var/lib/rancher/k3s',
    programs: `/opt/lab/${version}`,
  };
}

// What cloud-init in Debian's cloud image makes of a server's metadata and user data.
import { parse } from 'yaml';
import { defaultUser, disabledRoot, rootUser, type Instance, type User } from '../hosts/vm.ts';

export interface Metadata {
  id: string;
  /** With Nova's domain, as in web.novalocal. */
  hostname: string;
  publicKey: string | null;
  userData: string | null;
}

interface UserEntry {
  name: string;
  sudo?: string | string[] | false | null;
  shell?: string;
  ssh_authorized_keys?: string[];
}

interface CloudConfig {
  hostname?: string;
  fqdn?: string;
  users?: (string | UserEntry)[];
  ssh_authorized_keys?: string[];
  disable_root?: boolean;
}

const imagesUser = 'debian';

export const notImplemented = (what: string): Error => new Error(`${what} is not implemented by the lab`);

function refuseOtherKeys(section: object, known: string[]): void {
  const other = Object.keys(section).find((key) => !known.includes(key));
  if (other) throw notImplemented(`the cloud-config key ${other}`);
}

function parseUserData(userData: string | null): CloudConfig {
  if (!userData) return {};
  if (!/^\s*#cloud-config\s/.test(`${userData}\n`)) throw notImplemented('user data other than #cloud-config');
  const config = (parse(userData, { version: '1.1' }) ?? {}) as CloudConfig;
  refuseOtherKeys(config, ['hostname', 'fqdn', 'users', 'ssh_authorized_keys', 'disable_root']);
  return config;
}

function userOf(entry: string | UserEntry): User {
  if (typeof entry === 'string') throw notImplemented(`a user given as the text ${entry}`);
  // Nobody has a password, so there is none to lock.
  refuseOtherKeys(entry, ['name', 'sudo', 'shell', 'lock_passwd', 'ssh_authorized_keys']);
  const { name, sudo, shell = '/bin/sh', ssh_authorized_keys: keys = [] } = entry;
  return { name, shell, sudo: sudo ? [sudo].flat() : [], keys };
}

export function instanceOf({ id, hostname, publicKey, userData }: Metadata): Instance {
  const config = parseUserData(userData);
  const { users = ['default'], disable_root: disableRoot = true } = config;
  const keys = [...(publicKey?.split('\n') ?? []), ...(config.ssh_authorized_keys ?? [])];
  const hasDefault = users.includes('default');
  const fqdn = config.fqdn ?? (config.hostname?.includes('.') ? config.hostname : hostname);
  return {
    id,
    hostName: (config.hostname ?? fqdn).replace(/\..*/, ''),
    fqdn,
    users: [
      ...(hasDefault ? [defaultUser(imagesUser, keys)] : []),
      ...users.filter((entry) => entry !== 'default').map(userOf),
      disableRoot ? disabledRoot(hasDefault ? imagesUser : 'NONE', keys) : rootUser(keys),
    ],
  };
}

// The lab's hosts, as scenarios use them. Scenarios run inside `lab/lab run`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { expect } from '@jest/globals';

export const CONTROL_PLANES = ['h1', 'h2', 'h3'];
export const HOSTS = [...CONTROL_PLANES, 'h4', 'h5'];
export const VIP = '10.77.0.10';
export const STATE = fileURLToPath(process.env.HOMELAB_K8S_STATE_BACKEND ?? '');
/** Describes the healthy cluster that the last scenario left on the hosts, if it left one. */
export const SHARED_CLUSTER_FILE = `${process.env.HOME}/shared-cluster`;

export const addressOf = (host: string) => `10.77.0.${10 + Number(host.slice(1))}`;

export async function execute(program: string, args: string[], { input = '', env = {} } = {}) {
  const child = spawn(program, args, { env: { ...process.env, ...env } });
  child.stdin.on('error', () => undefined).end(input);
  const [output, errors, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  if (status !== 0) throw new Error(`${program} ${args.join(' ')}: ${errors}${output}`);
  return output.trim();
}

export const lab = (args: string[], input = '') => execute('lab/lab', args, { input });
export const on = (host: string, command: string, input?: string) => lab(['ssh', host, command], input);

export async function onEach(hosts: string[], command: string) {
  return Object.fromEntries(await Promise.all(hosts.map(async (host) => [host, await on(host, command)])));
}

/** Resolves once a shell condition holds on the host. */
export const waitOn = (host: string, condition: string) => on(host, `until ${condition}; do sleep 0.1; done`);

export async function eventually<T>(check: () => Promise<T>) {
  const deadline = Date.now() + 90_000;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(500);
  }
}

export function contentsOf(folder: string) {
  const paths = readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`);
  return paths.map((path) => (statSync(path).isFile() ? readFileSync(path, 'utf8') : '')).join('\n');
}

export function loseState() {
  rmSync(STATE, { recursive: true, force: true });
}

/** Deletes the state, reinstalls `hosts`, and powers off the other hosts, which saves their boot. */
export async function useEmptyHosts(hosts: string[]) {
  rmSync(SHARED_CLUSTER_FILE, { force: true });
  loseState();
  const unused = HOSTS.filter((host) => !hosts.includes(host));
  await Promise.all([unused.length > 0 && lab(['power-off', ...unused]), hosts.length > 0 && lab(['wipe', ...hosts])]);
}

export const wipeEverything = () => useEmptyHosts(HOSTS);

export function startTimes(hosts = HOSTS) {
  return onEach(
    hosts,
    'systemctl show --value -p ExecMainStartTimestampMonotonic k3s k3s-agent | grep -v "^0\\?$" || true',
  );
}

/** When each service started, and when each file that the product manages was written. */
export async function touches(hosts = HOSTS) {
  const places =
    '/etc/rancher/k3s /usr/local/bin /etc/systemd/system/k3s* /var/lib/rancher/k3s/server/manifests/homelab-k8s-*';
  const files = await onEach(hosts, `find ${places} -printf '%p %T@ %C@\\n' 2>/dev/null | sort`);
  return { files, starts: await startTimes(hosts) };
}

export async function expectUntouched(hosts: string[]) {
  const found = await onEach(hosts, 'ls -d /etc/rancher/* /usr/local/bin/k3s* 2>/dev/null || true');
  expect(Object.values(found).join('')).toBe('');
}

export async function knownHostsLine(host: string) {
  return `${addressOf(host)} ${await on(host, 'cat /etc/ssh/ssh_host_ed25519_key.pub')}`;
}

export async function etcdMembers(host: string) {
  const info = JSON.parse(await on(host, 'curl -fsk https://127.0.0.1:6443/db/info'));
  return info.members.map((member: { name?: string }) => member.name ?? '').sort();
}

/** The nodes that etcd's members are named after. */
export const etcdNodes = async (host: string) => (await etcdMembers(host)).map((name: string) => name.split('-')[0]);

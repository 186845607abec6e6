// The Proxmox source, configured from a settings file and connected to the stand-in.
import { createHash } from 'node:crypto';
import { createServer } from 'node:http';
import type { ProxmoxHost } from '../../lab/stand-ins/proxmox/host.ts';
import { placeholderImage } from '../../lab/stand-ins/proxmox/images.ts';
import { startProxmox, type Options } from '../../lab/stand-ins/proxmox/start.ts';
import type { DiskImage, Machine, MachineVerb, Traits } from '../../src/cluster/machines/source.ts';
import { openProxmox } from '../../src/machines/proxmox/proxmox.ts';
import { derive } from '../../src/settings/derive.ts';
import { listen } from '../support/loopback.ts';
import { recordedRun } from '../support/run.ts';
import { afterThisTest } from '../support/scratch.ts';
import { settingsOf } from '../support/settings.ts';

export const RUNNER_KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA+A runner';
const IMAGE = placeholderImage({ kind: 'debian', agent: true });

/** The control planes are a group, cp-1 and on. */
export interface Wanted {
  /** With 0, cp-1 is a single node and not a group. */
  count?: number;
  address?: string;
  vm?: object;
  /** In place of `ca`. */
  trust?: object;
  token?: string;
  /** Makes it a Talos cluster, with this image. The URL is filled in. */
  talos?: Omit<DiskImage, 'url'>;
}

export async function startHosts<const Name extends string = never>(others: Name[] = [], options: Options = {}) {
  const timing = { diskWork: 0, statistics: 0, ...options.timing };
  const { hosts, calls, stop } = await startProxmox(['pve', ...others], { ...options, timing });
  afterThisTest(stop);
  const everyHost = Object.values<ProxmoxHost>(hosts);
  const { address, port } = await listen(createServer((_request, response) => response.end(IMAGE)));
  const image = {
    url: `http://${address}:${port}/debian.img`,
    sha256: createHash('sha256').update(IMAGE).digest('hex'),
  };
  const state = new Map<string, Traits>();

  /** Starts a run, and surveys the VMs. */
  async function startRun({ count = 1, address = '192.0.2.11', vm = {}, trust, token, talos }: Wanted = {}) {
    const entries = everyHost.map(({ name, url, ca }) => [name, { url, token: { env: name }, ...(trust ?? { ca }) }]);
    const file = JSON.stringify({
      ...(talos && { distribution: 'talos', 'api-vip': '192.0.2.10' }),
      'control-planes': [
        count === 0 ? { name: 'cp-1', address, proxmox: vm } : { name: 'cp', count, address, proxmox: vm },
      ],
      proxmox: {
        hosts: Object.fromEntries(entries),
        defaults: { image: talos ? undefined : image, subnet: '192.0.2.0/24', gateway: '192.0.2.1' },
      },
    });
    const variables = Object.fromEntries(everyHost.map((host) => [host.name, token ?? host.token]));
    const { proxmox } = derive(settingsOf({ file, variables }));
    if (!proxmox) throw new Error('the settings have no hosts');
    const run = recordedRun();
    const diskImageFor = talos && (() => Promise.resolve({ ...talos, url: image.url }));
    const access = { mirror: undefined, runnerKeys: [RUNNER_KEY], diskImageFor };
    const source = openProxmox(run, { ...proxmox, ...access, cluster: 'homelab' });
    const remember = (machine?: Machine) => machine?.traits && state.set(machine.key, machine.traits);
    await source.settle();
    const machines = (await source.survey(new Map(state))).sort((a, b) => a.key.localeCompare(b.key));
    machines.forEach(remember);

    const work = (...verbs: MachineVerb[]) => verbs.flatMap((verb) => machines.map(({ key }) => ({ verb, key })));
    const all = (verb: MachineVerb) => Promise.all(work(verb).map(async (one) => remember(await source.perform(one))));
    const problems = async (first: MachineVerb = 'create', ...later: MachineVerb[]) =>
      (await source.preflight(work(first, ...later)))
        .map(({ subject, message }) => `${subject}: ${message}`)
        .join('\n');
    async function rebuild() {
      const found = await problems('delete', 'create');
      if (found) throw new Error(found);
      await source.prepare(work('delete', 'create'));
      await all('delete');
      await all('create');
    }
    return {
      source,
      machines,
      log: run.lines,
      states: machines.map(({ state }) => state),
      differences: machines.flatMap(({ differences }) => differences),
      all,
      problems,
      rebuild,
    };
  }

  const apply = async (verb: MachineVerb, wanted?: Wanted) => (await startRun(wanted)).all(verb);
  return { ...hosts, calls, state, image, startRun, apply };
}

export const configOf = (host: ProxmoxHost, id = 100) => host.api<Record<string, string>>('GET', `qemu/${id}/config`);

/** The access control entries that the pveum commands in a message would make. */
export function grantsIn(message: string) {
  const words = message.replaceAll("'", '');
  return [...words.matchAll(/acl modify (\S+) --roles (\S+) --users homelab@pve --tokens homelab@pve!\w+/g)].map(
    ([, path, role]) => ({
      path,
      privileges: new RegExp(`role add ${role} --privs (\\S+)`).exec(words)?.[1].split(',') ?? [],
    }),
  );
}

export const guestOn = ({ cluster }: ProxmoxHost, id = 100) => cluster.vms.get(id)?.process?.guest;
export const idsOn = ({ cluster }: ProxmoxHost) => [...cluster.vms.keys()].sort();

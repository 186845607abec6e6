// Five stopped VMs that another Pulumi stack made. The tests build on one another.
import { mkdirSync } from 'node:fs';
import { afterAll, beforeAll, expect } from '@jest/globals';
import { STATE, VIP, wipeEverything } from './support/lab.ts';
import { clusterId, expectExit, readyNodes, up } from './support/product.ts';
import { reachableAt, startProxmox, type Proxmox } from './support/proxmox.ts';
import { makeInfraStack, secretOutput } from './support/pulumi.ts';
import { story } from './support/story.ts';

const chapter = story();
const VMS = ['cp1', 'cp2', 'cp3', 'worker1', 'worker2'].map((name, index) => ({
  name,
  id: 301 + index,
  address: `10.77.0.${31 + index}`,
  host: index % 2 === 0 ? ('pve' as const) : ('shed' as const),
}));
const from = (output: string) => ({ stack: 'organization/infra/dev', output });
const withoutKey = { HOMELAB_K8S_SSH_PRIVATE_KEY: '' };

let proxmox: Proxmox<'pve' | 'shed'>;

function settings() {
  const nodes = VMS.map(({ name, address, host }) => ({ address, proxmox: { host, existing: from(`vmIds.${name}`) } }));
  const hosts = Object.values(proxmox.hosts).map(({ name, fingerprint }) => [
    name,
    { url: from(`urls.${name}`), token: from(`tokens.${name}`), fingerprint },
  ]);
  return {
    'control-planes': nodes.slice(0, 3),
    workers: nodes.slice(3),
    'api-vip': VIP,
    'ssh-private-key': from('runnerKey'),
    proxmox: { hosts: Object.fromEntries(hosts) },
    timeout: '3m',
  };
}

const makeVm = ({ name, id, address, host }: (typeof VMS)[number]) =>
  proxmox.hosts[host].addVm(id, {
    name,
    net0: `virtio=BC:24:11:00:03:0${id - 300},bridge=vmbr0`,
    ...reachableAt(address),
  });
const writes = () =>
  proxmox.calls.filter(({ method }) => method !== 'GET').map(({ path }) => path.replace(/.*qemu\//, ''));

beforeAll(async () => {
  await wipeEverything();
  proxmox = await startProxmox(['pve', 'shed']);
  for (const vm of VMS) await makeVm(vm);
});

afterAll(() => proxmox.stop());

chapter('with their IDs, the tokens and the key in that stack, up powers them on and builds the cluster', async () => {
  mkdirSync(STATE);
  expect((await expectExit(3, 'preview', settings(), withoutKey)).errors).toContain(
    'there is no stack organization/infra/dev',
  );
  const { pve, shed } = proxmox.hosts;
  const tokens = [pve, shed].map((host) => host.addToken('power', ['VM.Audit', 'VM.PowerMgmt']));
  await makeInfraStack({
    vmIds: Object.fromEntries(VMS.map(({ name, id }) => [name, id])),
    urls: { pve: pve.url, shed: shed.url },
    tokens: secretOutput({ pve: tokens[0], shed: tokens[1] }),
    runnerKey: secretOutput(process.env.HOMELAB_K8S_SSH_PRIVATE_KEY),
  });

  const preview = await expectExit(0, 'preview', settings(), withoutKey);
  expect(preview.report.steps).toMatchObject(
    VMS.map(() => ({ verb: 'power-on', reason: expect.stringContaining('unknown until on') })),
  );
  expect(writes()).toEqual([]);

  const { log, json } = await up(settings(), withoutKey);
  expect(await readyNodes()).toEqual(VMS.map(({ name }) => name));
  expect(tokens.filter((token) => (log + json).includes(token.split('=')[1]))).toEqual([]);
  expect(writes().sort()).toEqual(VMS.map(({ id }) => `${id}/status/start`));
});

chapter('one that was made anew is trusted with its new host key, and heals; destroy deletes no VM', async () => {
  const [id, anew] = [await clusterId(), VMS[4]];
  await proxmox.hosts.pve.api('POST', `qemu/${anew.id}/status/stop`);
  await proxmox.hosts.pve.api('DELETE', `qemu/${anew.id}`);
  await makeVm(anew);
  expect((await up(settings(), withoutKey)).steps).toEqual(expect.arrayContaining(['forget worker2', 'join worker2']));
  expect([await clusterId(), await readyNodes()]).toEqual([id, VMS.map(({ name }) => name)]);

  await expectExit(0, 'destroy', settings(), { ...withoutKey, HOMELAB_K8S_CONFIRM: 'homelab' });
  expect(writes().filter((path) => !path.endsWith('/status/start'))).toEqual([]);
});

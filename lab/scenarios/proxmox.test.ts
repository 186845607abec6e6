// VMs that really boot, on the stand-in for Proxmox. __tests__/proxmox has the cases that need no guest.
import { mkdirSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect } from '@jest/globals';
import { existingHosts } from '../hosts/host.ts';
import { runningFolder } from '../places.ts';
import { contentsOf, eventually, execute, loseState, STATE } from './support/lab.ts';
import { begin, confirming, expectDrift, expectExit, kubectl, kubeObject, readyNodes, up } from './support/product.ts';
import {
  GATEWAY,
  IMAGES,
  inVm,
  privilegesTo,
  reachableAt,
  startProxmox,
  SUBNET,
  type Proxmox,
  type ProxmoxHost,
} from './support/proxmox.ts';
import { makeInfraStack, secretOutput } from './support/pulumi.ts';
import { story } from './support/story.ts';

let proxmox: Proxmox<'pve' | 'shed'>;
let pve: ProxmoxHost;
let shed: ProxmoxHost;

const ssh = (target: string, command: string) =>
  execute('ssh', ['-F', 'lab/hosts/ssh_config', '-i', `${runningFolder}/key`, target, command]);
const writesSince = (index: number) => proxmox.calls.slice(index).filter(({ method }) => method !== 'GET');
const secretOf = (token: string) => token.split('=')[1];

beforeAll(async () => {
  loseState();
  proxmox = await startProxmox(['pve', 'shed']);
  ({ pve, shed } = proxmox.hosts);
});

afterAll(() => proxmox.stop());

describe('a cluster on two separate hosts, with one VM from an image and one from a template', () => {
  const chapter = story();
  const [UNRELATED, TEMPLATE] = [100, 9000];
  const workerVm = { host: 'shed', template: TEMPLATE, cores: 1, memory: '1GiB', disk: '8G' };
  let env: Record<string, string>;
  let unrelatedBefore: string;

  const ownVms = () =>
    [pve, shed].flatMap(({ name, cluster }) =>
      [...cluster.vms.values()]
        .filter(({ id }) => id !== TEMPLATE && !(name === 'pve' && id === UNRELATED))
        .map(({ id, config }) => `${config.name} is ${id} on ${name}`),
    );
  const unrelatedVm = async () =>
    JSON.stringify([
      await pve.api('GET', `qemu/${UNRELATED}/config`),
      await inVm(pve, UNRELATED, 'stat -c %Y /proc/1'),
    ]);

  function settings() {
    const hostSettings = ({ name, url, ca }: ProxmoxHost) => ({
      url,
      ca,
      token: { env: `${name}_vms` },
      'cloud-controller-token': { env: `${name}_ccm` },
      'csi-token': { env: `${name}_csi` },
    });
    return {
      'control-planes': [{ name: 'cp', address: '10.77.0.31', proxmox: { host: 'pve', 'vm-id': 201 } }],
      workers: [{ name: 'worker', address: 'dhcp', proxmox: workerVm }],
      timeout: '3m',
      proxmox: {
        hosts: { pve: hostSettings(pve), shed: hostSettings(shed) },
        defaults: { image: IMAGES.withoutAgent, subnet: SUBNET, gateway: GATEWAY },
        'cloud-controller': true,
        csi: true,
      },
    };
  }

  beforeAll(async () => {
    env = Object.fromEntries(
      [pve, shed].flatMap((host) => [
        [`${host.name}_vms`, host.token],
        [`${host.name}_ccm`, host.addToken('ccm', privilegesTo.runCloudController)],
        [`${host.name}_csi`, host.addToken('csi', privilegesTo.runCsi)],
      ]),
    );
    await shed.addTemplate(TEMPLATE);
    // It is not the cluster's, but has the name of a node.
    await pve.addVm(UNRELATED, { name: 'worker', ...reachableAt('10.77.0.40'), net0: 'virtio,bridge=vmbr0,tag=20' });
    await pve.api('POST', `qemu/${UNRELATED}/status/start`);
    unrelatedBefore = await unrelatedVm();
  });

  chapter('after a run that was killed while it made the VMs, up gives Ready nodes and no extra VM', async () => {
    const held = [pve.faults.holdTasks('qmcreate', 1), shed.faults.holdTasks('qmclone', 1)];
    const killed = begin('up', settings(), env);
    await Promise.race([Promise.all(held.map(({ reached }) => reached)), killed.ended]);
    killed.killGroup();
    expect((await killed.ended).errors).toBe('');

    const next = begin('up', settings(), env);
    await next.says('== Survey');
    for (const { release } of held) release();
    const { status, errors, log, json, report } = await next.ended;
    expect({ status, errors }).toEqual({ status: 0, errors: '' });
    expect(await readyNodes()).toEqual(['cp', 'worker']);
    expect(ownVms()).toEqual(['cp is 201 on pve', 'worker is 100 on shed']);
    expect(report.nodes[1]).toMatchObject({ name: 'worker', address: '10.77.0.100', vm: { host: 'shed', id: '100' } });
    const written = log + json + contentsOf(STATE);
    expect(Object.values(env).filter((token) => written.includes(secretOf(token)))).toEqual([]);
  });

  chapter('the cloud controller has initialised the Nodes, and the CSI driver gives the default storage', async () => {
    expect(await kubeObject('node/worker')).toMatchObject({
      metadata: { labels: { 'topology.kubernetes.io/region': 'shed' } },
      spec: { providerID: 'proxmox://shed/100' },
    });
    expect(await kubectl('get storageclasses')).toContain('proxmox (default)');
    expect(await inVm(shed, 'worker', 'journalctl --unit k3s-agent; systemctl is-active k3s-agent')).toMatch(
      /has the taint node.cloudprovider.kubernetes.io\/uninitialized[^]*^active$/m,
    );
  });

  chapter("the stand-in's VM in a VLAN is out of reach", async () => {
    expect(await inVm(pve, UNRELATED, 'systemctl is-active ssh')).toBe('active');
    await expect(ssh('ubuntu@10.77.0.40', 'true')).rejects.toThrow(/No route to host|timed out/);
  });

  chapter('a second up changes nothing, and drift reports only a new memory and disk size', async () => {
    const before = proxmox.calls.length;
    expect((await up(settings(), env)).report).toMatchObject({ changed: false, steps: [] });
    Object.assign(workerVm, { memory: '2GiB', disk: '10G' });
    await eventually(() =>
      expectDrift(settings(), env, [
        /^hosts up worker: its VM has memory 1 GiB, not 2 GiB$/,
        /^hosts up worker: its disk has 8 GiB, not 10 GiB$/,
      ]),
    );
    expect(writesSince(before)).toEqual([]);
  });

  chapter('the disk grows in place, and the memory changes while the node is drained', async () => {
    const { steps } = await up(settings(), env);
    expect(steps).toEqual(['adjust', 'drain', 'resize', 'uncordon'].map((verb) => `${verb} worker`));
    expect(shed.cluster.vms.get(100)?.config).toMatchObject({
      memory: '2048',
      scsi0: expect.stringContaining('size=10G'),
    });
    expect(await readyNodes()).toEqual(['cp', 'worker']);
  });

  chapter("destroy deletes the cluster's VMs, and the unrelated VM was never touched", async () => {
    await expectExit(0, 'destroy', settings(), confirming('homelab', env));
    expect(ownVms()).toEqual([]);
    expect(await unrelatedVm()).toBe(unrelatedBefore);
    expect(writesSince(0).filter(({ host, path }) => host === 'pve' && path.includes(`qemu/${UNRELATED}`))).toEqual([]);
  });
});

describe('a stopped VM that another Pulumi stack made', () => {
  const chapter = story();
  const [ID, ADDRESS] = [301, '10.77.0.41'];
  const HOST_KEY = 'cat /etc/ssh/ssh_host_ed25519_key.pub';
  const withoutKey = { HOMELAB_K8S_SSH_PRIVATE_KEY: '', HOMELAB_K8S_SSH_USER: 'debian' };
  const from = (output: string) => ({ stack: 'organization/infra/dev', output });
  const settings = () => ({
    distribution: 'none',
    'control-planes': [{ address: ADDRESS, proxmox: { existing: from('vmIds.web') } }],
    'ssh-private-key': from('runnerKey'),
    proxmox: { hosts: { shed: { url: from('urls.shed'), token: from('tokens.shed'), fingerprint: shed.fingerprint } } },
    timeout: '1m',
  });
  const power = (verb: string) => shed.api('POST', `qemu/${ID}/status/${verb}`);
  const makeVm = () =>
    shed.addVm(
      ID,
      {
        ...reachableAt(ADDRESS),
        name: 'web.home.example',
        ciuser: undefined,
        agent: true,
        net0: 'virtio=BC:24:11:00:00:41,bridge=vmbr0',
      },
      { kind: 'debian', agent: false },
    );
  let firstCall: number;
  const writes = () => writesSince(firstCall).map(({ path }) => path.replace(/.*qemu\//, ''));

  chapter("up powers it on, with its ID, the token and the SSH key from that stack's outputs", async () => {
    firstCall = proxmox.calls.length;
    loseState();
    mkdirSync(STATE);
    await makeVm();
    expect((await expectExit(3, 'preview', settings(), withoutKey)).errors).toContain(
      'there is no stack organization/infra/dev',
    );
    const token = shed.addToken('power', ['VM.Audit', 'VM.PowerMgmt']);
    await makeInfraStack({
      vmIds: { web: ID },
      urls: { shed: shed.url },
      tokens: secretOutput({ shed: token }),
      runnerKey: secretOutput(process.env.HOMELAB_K8S_SSH_PRIVATE_KEY),
    });

    const { log, json } = await up(settings(), withoutKey);
    expect(log + json).not.toContain(secretOf(token));
    expect(writes()).toEqual([`${ID}/status/start`]);
    expect(await inVm(shed, ID, 'ls /usr/local/bin')).toBe('');
  });

  chapter(
    'the stand-in boots it with its name, address, card, default user and key, and without an agent',
    async () => {
      const facts = 'hostname; sudo whoami; ls /home; ip -brief link show eth0 | grep -o "bc:[^ ]*"';
      expect(await ssh(`debian@${ADDRESS}`, facts)).toBe('web\nroot\ndebian\nbc:24:11:00:00:41');
      await expect(ssh(`ubuntu@${ADDRESS}`, 'true')).rejects.toThrow('Permission denied');
      await expect(ssh(`root@${ADDRESS}`, 'true')).rejects.toThrow('Please login as the user "debian"');
      await expect(shed.api('GET', `qemu/${ID}/agent/network-get-interfaces`)).rejects.toThrow(
        'QEMU guest agent is not running',
      );
    },
  );

  // The resize above shows that a VM keeps its host keys while its settings stay.
  chapter('the stand-in keeps its files, and gives it new host keys when its cloud-init settings change', async () => {
    const key = await inVm(shed, ID, `echo kept >/root/note; ${HOST_KEY}`);
    await shed.api('PUT', `qemu/${ID}/config`, { name: 'db' });
    await power('reboot');
    await shed.idle();
    expect(await inVm(shed, ID, 'hostname; cat /root/note')).toBe('db\nkept');
    expect(await inVm(shed, ID, HOST_KEY)).not.toBe(key);
  });

  chapter('the stand-in shows it as stopped once it powers itself off, and erases it when it is deleted', async () => {
    const vmHosts = () => existingHosts().filter((host) => host.startsWith('vm'));
    const before = vmHosts().length;
    await inVm(shed, ID, 'systemd-run --on-active=1 --timer-property=AccuracySec=1ms systemctl poweroff');
    await eventually(async () =>
      expect(await shed.api('GET', `qemu/${ID}/status/current`)).toMatchObject({ status: 'stopped' }),
    );
    await shed.api('DELETE', `qemu/${ID}`);
    expect(vmHosts()).toHaveLength(before - 1);
  });

  chapter('a VM that replaces it is trusted with its new host key, and destroy does not delete it', async () => {
    await makeVm();
    await up(settings(), withoutKey);
    await expectExit(0, 'destroy', settings(), confirming('homelab', withoutKey));
    expect(writes()).toEqual([`${ID}/status/start`, `${ID}/status/start`]);
  });
});

// The stand-in for Proxmox behaves as the original does, refusals included.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import type { TLSSocket } from 'node:tls';
import { describe, expect, test } from '@jest/globals';
import { privilegesTo } from '../../lab/stand-ins/proxmox/access.ts';
import type { ProxmoxHost } from '../../lab/stand-ins/proxmox/host.ts';
import { placeholderImage } from '../../lab/stand-ins/proxmox/images.ts';
import { startProxmox, type Options } from '../../lab/stand-ins/proxmox/start.ts';
import { listen } from '../support/loopback.ts';
import { afterThisTest } from '../support/scratch.ts';

const KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA+A me';
const QEMU = '/nodes/pve/qemu';

async function start<const Name extends string = never>(others: Name[] = [], options: Options = {}) {
  const proxmox = await startProxmox(['pve', ...others], { timing: { diskWork: 0, statistics: 0 }, ...options });
  afterThisTest(proxmox.stop);
  return proxmox.hosts;
}

async function call(
  host: ProxmoxHost,
  line: string,
  form = {},
  { token = host.token, ca = host.ca, chunked = false } = {},
) {
  const [method, path] = line.split(' ');
  const body = new URLSearchParams(form).toString();
  const length = chunked ? { 'transfer-encoding': 'chunked' } : { 'content-length': body.length };
  const headers = { authorization: `PVEAPIToken=${token}`, ...length };
  const sent = request(`${host.url}/api2/json${path}`, { method, headers, ca, agent: false }).end(body);
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  const fingerprint = (response.socket as TLSSocket).getPeerCertificate().fingerprint256;
  const status = `${response.statusCode} ${response.statusMessage}`;
  return { status, fingerprint, ...JSON.parse((await text(response)) || '{}') };
}

const taskPath = (upid: string) => `/nodes/pve/tasks/${encodeURIComponent(upid)}`;

async function exitStatus(host: ProxmoxHost, upid: string) {
  await host.idle();
  return (await call(host, `GET ${taskPath(upid)}/status`)).data.exitstatus;
}

const volumes = async (host: ProxmoxHost) =>
  (await host.api<{ volid: string }[]>('GET', 'storage/local-lvm/content')).map(({ volid }) => volid);

describe('requests', () => {
  test('separate hosts share neither authority, tokens nor VM IDs', async () => {
    const { pve, shed } = await start(['shed']);
    await pve.addVm(100);
    expect(await call(shed, 'GET /cluster/nextid')).toMatchObject({ data: '100', fingerprint: shed.fingerprint });
    expect((await call(shed, 'GET /version', {}, { token: pve.token })).status).toMatch(/^401/);
    await expect(call(shed, 'GET /version', {}, { ca: pve.ca })).rejects.toThrow(
      'unable to verify the first certificate',
    );
  });

  test.each([
    [`GET ${QEMU}/100/config`, {}, "500 Configuration file 'nodes/pve/qemu-server/100.conf' does not exist"],
    [`DELETE ${QEMU}/100`, { purge: 1 }, "501 Unexpected content for method 'DELETE'"],
    ['GET /vms', {}, "501 Method 'GET /vms' not implemented"],
    ['GET /cluster/status', {}, '403 Permission check failed (/, Sys.Audit)'],
    [
      `POST ${QEMU}`,
      { vmid: 100, hostpci0: '01:00' },
      "500 only root can set 'hostpci0' config for non-mapped devices",
    ],
    [`POST ${QEMU}`, { vmid: 100, sshkeys: 'key' }, '500 SSH public key validation error'],
  ])('%s with %j is refused', async (line, form, status) => {
    expect((await call((await start()).pve, line, form)).status).toBe(status);
  });

  test('unknown parameters, bad formats and chunked bodies are refused', async () => {
    const { pve } = await start();
    const bad = {
      cpus: 2,
      name: 'a_b',
      onboot: true,
      sshkeys: KEY,
      net0: 'virtio,vlan=2',
      virtio0: 'local-lvm:8,ssd=1',
    };
    const { status, errors } = await call(pve, `POST ${QEMU}`, { vmid: 100, ...bad });
    expect([status, Object.keys(errors)]).toEqual(['400 Parameter verification failed.', Object.keys(bad)]);
    expect((await call(pve, `POST ${QEMU}`, { vmid: 100 }, { chunked: true })).status).toMatch(/^501 chunked/);
  });

  test('a deeper grant replaces a higher one, and lists hold only what the token may see', async () => {
    const { pve } = await start();
    for (const vmid of [100, 101]) await pve.addVm(vmid);
    const token = pve.addToken('narrow', [
      ...privilegesTo.manageVms,
      { path: '/vms/101', privileges: ['VM.PowerMgmt'] },
    ]);
    expect((await call(pve, 'GET /cluster/resources?type=vm', {}, { token })).data).toMatchObject([{ vmid: 100 }]);
    const shallow = pve.addToken('shallow', [{ path: '/vms', privileges: ['VM.Audit'], propagate: false }]);
    expect((await call(pve, 'GET /access/permissions', {}, { token: shallow })).data).toEqual({
      '/vms': { 'VM.Audit': 0 },
    });
    expect((await call(pve, `GET ${QEMU}`, {}, { token: shallow })).data).toEqual([]);
  });
});

describe('tasks', () => {
  test('a new VM is locked and nameless until its task ends, even if the client lost the reply', async () => {
    const { pve } = await start();
    const held = pve.faults.holdTasks('qmcreate');
    pve.faults.nextCalls(/^POST/, 'lose-reply');
    const form = { vmid: 100, name: 'a', cores: 2, memory: 2048, tags: 'K8s,a', net0: 'virtio,bridge=vmbr0' };
    const disks = { scsi0: 'local-lvm:1.5,ssd=1,discard=on', ide2: 'local-lvm:cloudinit' };
    await expect(call(pve, `POST ${QEMU}`, { ...form, ...disks, sshkeys: encodeURIComponent(KEY) })).rejects.toThrow();
    expect(await pve.api('GET', 'qemu/100/config')).toEqual({ lock: 'create', digest: expect.any(String) });
    const [{ upid }] = (await call(pve, 'GET /nodes/pve/tasks?source=active&vmid=100')).data;
    held.release();

    expect(await exitStatus(pve, upid)).toBe('OK');
    expect(await pve.api('GET', 'qemu/100/config')).toMatchObject({
      cores: 2,
      memory: '2048',
      tags: 'a;k8s',
      net0: expect.stringMatching(/^virtio=BC:24:11(:\w\w){3},bridge=vmbr0$/),
      scsi0: 'local-lvm:vm-100-disk-0,discard=on,size=1536M,ssd=1',
      ide2: 'local-lvm:vm-100-cloudinit,media=cdrom',
      smbios1: expect.stringMatching(/^uuid=/),
    });
  });

  test('disk work on one storage times out when it overlaps, and the loser leaves no VM', async () => {
    const { pve } = await start([], { timing: { diskWork: 1500, lockTimeout: 0 } });
    const create = (vmid: number) => pve.api('POST', 'qemu', { vmid, scsi0: 'local-lvm:8' });
    const winner = create(100);
    await expect(create(101)).rejects.toThrow(
      "can't lock file '/var/lock/pve-manager/pve-storage-local-lvm' - got timeout",
    );
    await winner;
    expect(await pve.api('GET', 'qemu')).toMatchObject([{ vmid: 100 }]);
  });

  test('a task may succeed with warnings, and a long log comes in pages', async () => {
    const { pve } = await start();
    await pve.addVm(100, { bios: 'ovmf' });
    expect(await exitStatus(pve, (await call(pve, `POST ${QEMU}/100/status/start`)).data)).toBe('WARNINGS: 1');
    pve.faults.nextTasks('qmstop', { error: 'stuck', log: Array(60).fill('waiting') });
    const log = `GET ${taskPath((await call(pve, `POST ${QEMU}/100/status/stop`)).data)}/log`;
    expect((await call(pve, log)).data).toHaveLength(50);
    expect(await call(pve, `${log}?start=60`)).toMatchObject({ total: 61, data: [{ n: 61, t: 'TASK ERROR: stuck' }] });
  });
});

describe('VMs', () => {
  test('cores and memory wait for the next start, and a disk grows at once but never shrinks', async () => {
    const { pve } = await start();
    await pve.addVm(100, { cores: 2 });
    await pve.api('POST', 'qemu/100/status/start');
    const { digest } = await pve.api<{ digest: string }>('GET', 'qemu/100/config');
    await pve.api('PUT', 'qemu/100/config', { cores: 4, digest });
    await expect(pve.api('PUT', 'qemu/100/config', { cores: 8, digest })).rejects.toThrow('checksum mismatch');
    expect(await pve.api('GET', 'qemu/100/config')).toMatchObject({ cores: 4 });
    expect(await pve.api('GET', 'qemu/100/pending')).toContainEqual({ key: 'cores', value: 2, pending: 4 });
    await pve.api('PUT', 'qemu/100/resize', { disk: 'scsi0', size: '+1G' });
    await expect(pve.api('PUT', 'qemu/100/resize', { disk: 'scsi0', size: '3G' })).rejects.toThrow('shrinking');
    await pve.api('POST', 'qemu/100/status/reboot');
    expect(await pve.api('GET', 'qemu/100/status/current')).toMatchObject({ cpus: 4, maxdisk: 4 * 1024 ** 3 });
  });

  test('a clone has the tags and protection of its template, but a card and a UUID of its own', async () => {
    const { pve } = await start();
    await pve.addTemplate(9000, { tags: 'golden', protection: 1 });
    await expect(pve.api('POST', 'qemu/9000/clone', { newid: 100, storage: 'local-lvm' })).rejects.toThrow('linked');
    await pve.api('POST', 'qemu/9000/clone', { newid: 100 });
    const configOf = (vmid: number) => pve.api<Record<string, string>>('GET', `qemu/${vmid}/config`);
    const [template, clone] = [await configOf(9000), await configOf(100)];
    expect(['tags', 'net0', 'smbios1'].filter((key) => clone[key] === template[key])).toEqual(['tags']);
    await expect(pve.api('DELETE', 'qemu/100')).rejects.toThrow('protection mode enabled');
  });

  test('deleting a VM frees its own volumes, and spares one of the CSI', async () => {
    const { pve } = await start();
    const claim = await pve.api('POST', 'storage/local-lvm/content', {
      vmid: 9999,
      filename: 'vm-9999-pvc-1',
      size: '1G',
    });
    await pve.addVm(100, { scsi1: claim });
    await pve.api('DELETE', 'qemu/100', { purge: 1, 'destroy-unreferenced-disks': 1 });
    expect(await volumes(pve)).toEqual([claim]);
  });

  test('an image is checked when it is downloaded, and takes space when it is imported', async () => {
    const { pve } = await start([], {
      storages: { small: { type: 'lvm', content: ['images'], total: 4 * 1024 ** 3 } },
    });
    const image = placeholderImage({ kind: 'debian', agent: false });
    const { address, port } = await listen(createServer((_, response) => response.end(image)));
    const file = { url: `http://${address}:${port}/a.img`, content: 'import', filename: 'my image.qcow2' };
    const download = (more = {}) => pve.api('POST', 'storage/local/download-url', { ...file, ...more });
    const sum = (bytes: Buffer | string) => ({
      'checksum-algorithm': 'sha256',
      checksum: createHash('sha256').update(bytes).digest('hex'),
    });
    await expect(download({ filename: 'a.img' })).rejects.toMatchObject({ status: 400 });
    await expect(download(sum('another'))).rejects.toThrow('checksum mismatch');
    await download(sum(image));
    await expect(download()).rejects.toThrow('refusing to override');

    const scsi0 = 'small:0,import-from=local:import/my_image.qcow2';
    await pve.api('POST', 'qemu', { vmid: 100, scsi0 });
    expect(await pve.api('GET', 'storage/small/status')).toMatchObject({ avail: 1024 ** 3 });
    await expect(pve.api('POST', 'qemu', { vmid: 101, scsi0 })).rejects.toThrow('insufficient free space');
  });
});

test('the nodes of a cluster share VM IDs and answer for each other, except for one that is down', async () => {
  const { pve, b, c } = await start(['b', 'c'], { cluster: 'home' });
  await pve.addVm(100, { tags: 'mine', onboot: 1 });
  await expect(b.addVm(100)).rejects.toThrow("VM 100 already exists on node 'pve'");
  await pve.api('POST', 'qemu/100/migrate', { target: 'b' });
  expect(await volumes(pve)).toEqual([]);

  await b.takeDown();
  expect((await call(pve, 'GET /nodes/b/qemu/100/config')).status).toBe('595 No route to host');
  expect((await call(pve, 'GET /cluster/resources?type=vm')).data).toEqual([
    { id: 'qemu/100', type: 'qemu', vmid: 100, node: 'b', status: 'unknown', tags: 'mine' },
  ]);
  await c.takeDown();
  await expect(pve.addVm(101)).rejects.toThrow('no quorum');
  await b.bringUp();
  expect((await call(pve, 'GET /nodes/b/qemu/100/status/current')).data.status).toBe('running');
});

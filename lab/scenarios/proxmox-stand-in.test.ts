// The VMs of the stand-in for Proxmox, without the product. Its API is shown in __tests__/lab.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { existingHosts } from '../hosts/host.ts';
import { runningFolder } from '../places.ts';
import { eventually, execute } from './support/lab.ts';
import { IMAGES, inVm, reachableAt, startProxmox, type Proxmox, type ProxmoxHost } from './support/proxmox.ts';
import { story } from './support/story.ts';

const ADDRESS = '10.77.0.41';
const HOST_KEY = 'cat /etc/ssh/ssh_host_ed25519_key.pub';
const chapter = story();
let proxmox: Proxmox<'pve'>;
let pve: ProxmoxHost;

const ssh = (target: string, command: string) =>
  execute('ssh', ['-F', 'lab/hosts/ssh_config', '-i', `${runningFolder}/key`, target, command]);
const power = (vmid: number, verb: string) => pve.api('POST', `qemu/${vmid}/status/${verb}`);
const askAgent = (vmid: number) => pve.api<{ result: object[] }>('GET', `qemu/${vmid}/agent/network-get-interfaces`);

beforeAll(async () => {
  proxmox = await startProxmox(['pve'], { timing: { diskWork: 0 } });
  ({ pve } = proxmox.hosts);
});
afterAll(() => proxmox.stop());

chapter("a VM boots from the mirror's image with its name, address, card, user and key", async () => {
  const { url, sha256: checksum } = IMAGES.withoutAgent;
  const download = { url, checksum, 'checksum-algorithm': 'sha256', content: 'import', filename: 'debian.qcow2' };
  await pve.api('POST', 'storage/local/download-url', download);
  await pve.addVm(100, {
    ...reachableAt(ADDRESS),
    name: 'web.home.example',
    ciuser: undefined,
    scsi0: 'local-lvm:0,import-from=local:import/debian.qcow2',
    net0: 'virtio=BC:24:11:00:00:41,bridge=vmbr0',
  });
  await power(100, 'start');

  const asked = 'hostname; sudo whoami; ls /home; ip -brief link show eth0 | grep -o "bc:[^ ]*"';
  expect(await eventually(() => ssh(`debian@${ADDRESS}`, asked))).toBe('web\nroot\ndebian\nbc:24:11:00:00:41');
  await expect(ssh(`ubuntu@${ADDRESS}`, 'true')).rejects.toThrow('Permission denied');
  await expect(ssh(`root@${ADDRESS}`, 'true')).rejects.toThrow('Please login as the user "debian"');
  await expect(askAgent(100)).rejects.toThrow('QEMU guest agent is not running');
});

chapter('it keeps its files, and its host keys until its cloud-init settings change', async () => {
  const key = await inVm(pve, 100, `echo kept >/root/note; ${HOST_KEY}`);
  await power(100, 'shutdown');
  await power(100, 'start');
  expect(await inVm(pve, 100, HOST_KEY)).toBe(key);

  await pve.api('PUT', 'qemu/100/config', { name: 'db' });
  await power(100, 'reboot');
  await pve.idle();
  expect(await inVm(pve, 'db', 'hostname; cat /root/note')).toBe('db\nkept');
  expect(await inVm(pve, 'db', HOST_KEY)).not.toBe(key);
});

chapter('it is stopped once it powers itself off, and gone once it is deleted', async () => {
  const before = existingHosts().length;
  await inVm(pve, 100, 'systemd-run --on-active=1 --timer-property=AccuracySec=1ms systemctl poweroff');
  await eventually(async () =>
    expect(await pve.api('GET', 'qemu/100/status/current')).toMatchObject({ status: 'stopped' }),
  );
  await pve.api('DELETE', 'qemu/100');
  expect(existingHosts()).toHaveLength(before - 1);
});

test("a template's clone gets a lease that its agent reports, and a VM in a VLAN is out of reach", async () => {
  await pve.addTemplate(9000, reachableAt('dhcp'));
  await pve.api('POST', 'qemu/9000/clone', { newid: 101, name: 'leased' });
  await pve.addVm(102, { ...reachableAt('10.77.0.42'), net0: 'virtio,bridge=vmbr0,tag=20' });
  await Promise.all([power(101, 'start'), power(102, 'start')]);

  expect(JSON.stringify(await eventually(() => askAgent(101)))).toContain('"ip-address":"10.77.0.100"');
  expect(await eventually(() => ssh('ubuntu@10.77.0.100', 'hostname'))).toBe('leased');
  expect(await inVm(pve, 102, 'systemctl is-active ssh')).toBe('active');
  await expect(ssh('ubuntu@10.77.0.42', 'true')).rejects.toThrow(/No route to host|timed out/);
});

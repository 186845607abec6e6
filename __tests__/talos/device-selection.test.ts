import { expect, test } from '@jest/globals';
import { chooseAttachment, chooseDisk } from '../../src/distributions/talos/device-selection.ts';
import type { Link } from '../../src/distributions/talos/inspection.ts';
import { allNodeSettingsOf, disk, MAC, machine } from './fixtures.ts';

const DISKS = [
  disk('sda', 4000, { model: 'WDC WD40EFRX', serial: 'WD-1' }),
  disk('sdb', 4000, { model: 'WDC WD40EFRX', serial: 'WD-2', symlinks: ['/dev/disk/by-id/wd-2'] }),
  disk('nvme0n1', 500, { model: 'Samsung SSD 980 (M.2) ' }),
];

const diskFor = (selector: unknown, traits: object = { disks: DISKS }) =>
  chooseDisk(allNodeSettingsOf({ talos: { 'install-disk': selector } })[0], machine(traits));

test.each([
  ['/dev/sda', '/dev/sda'],
  ['/dev/disk/by-id/wd-2', '/dev/sdb'],
  [{ serial: 'wd-2' }, '/dev/sdb'],
  [{ model: 'Samsung*(M.2)' }, '/dev/nvme0n1'],
  [{ size: '500GiB' }, '/dev/nvme0n1'],
  [{ size: '< 1TiB' }, '/dev/nvme0n1'],
  [{ size: '>= 4000GiB', serial: 'WD-1' }, '/dev/sda'],
])('the install disk %j is %s', (selector, chosen) => {
  expect(diskFor(selector)).toEqual({ chosen });
});

test.each([
  [undefined, /^talos\.install-disk must name the disk to erase\. It has \/dev\/sda \(4000 GB, WDC WD40EFRX, WD-1\)/],
  [{ model: 'WDC*' }, /^several disks match/],
  [{ model: 'WDC' }, /^no disk matches/],
  ['/dev/sdc', /^no disk matches/],
])('with the install disk %j, none is guessed', (selector, problem) => {
  expect(diskFor(selector)).toEqual({ problem: expect.stringMatching(problem) });
});

test('the only real disk needs no name, but must fit one that is given', () => {
  const disks = [disk('loop0', 1), disk('sr0', 1, { cdrom: true }), disk('sdb', 8, { readonly: true }), DISKS[2]];
  expect(diskFor(undefined, { disks })).toEqual({ chosen: '/dev/nvme0n1' });
  expect(diskFor('/dev/sda', { disks }).chosen).toBeUndefined();
});

test('a node that is installed stays on its disk', () => {
  expect(diskFor('/dev/sda', { disks: DISKS, systemDisk: '/dev/nvme0n1' })).toEqual({ chosen: '/dev/nvme0n1' });
});

const LAN: Link = { name: 'enp1s0', mac: MAC, cidrs: ['192.0.2.11/24'] };
const STORAGE: Link = { name: 'enp2s0', mac: 'bc:24:11:00:00:02', cidrs: ['198.51.100.11/24'] };

function attachmentFor(node: object, links: Link[], reachedAt = '192.0.2.11') {
  const settings = { 'api-vip': '192.0.2.10', 'control-planes': [{ address: '192.0.2.11', ...node }] };
  return chooseAttachment(allNodeSettingsOf(settings)[0], machine({ links }), reachedAt);
}

test.each([
  [{}, LAN, '192.0.2.11'],
  [{ 'node-ip': '198.51.100.11' }, STORAGE, '198.51.100.11'],
  [{ interface: 'enp2s0' }, STORAGE, '192.0.2.11'],
  [{ interface: { mac: STORAGE.mac } }, STORAGE, '192.0.2.11'],
])('of two links, a node with %j uses the right one', (node, link, nodeIp) => {
  expect(attachmentFor(node, [STORAGE, LAN]).chosen).toMatchObject({ link, nodeIp });
});

test('a node that waits at another address uses the link at which it answers', () => {
  const leased = { ...LAN, cidrs: ['192.0.2.143/24'] };
  expect(attachmentFor({}, [STORAGE, leased], '192.0.2.143').chosen).toMatchObject({
    link: leased,
    nodeIp: '192.0.2.11',
  });
});

test('a node that is listed by name never takes the VIP for its own address', () => {
  const links = [{ ...LAN, cidrs: ['192.0.2.10/32', '192.0.2.11/24'] }];
  const { chosen } = attachmentFor({ address: 'cp.example.org' }, links, 'cp.example.org');
  expect(chosen).toMatchObject({ nodeIp: '192.0.2.11', subnet: '192.0.2.0/24' });
});

test.each([{ address: 'cp.example.org' }, { interface: 'eth7' }])('with %j, no link is guessed', (node) => {
  expect(attachmentFor(node, [STORAGE, LAN], 'cp.example.org')).toEqual({
    problem: expect.stringMatching(/must name the link to use\. It has enp2s0 \(bc:24:11:00:00:02, 198/),
  });
});

const kind = (kind: string, name: string, fields: object) => ({ apiVersion: 'v1alpha1', kind, name, ...fields });
const older = (...interfaces: object[]) => ({ machine: { network: { interfaces } } });
const STATIC = { addresses: [{ address: '192.0.2.11/24' }] };
const VLANS = [{ vlanId: 20, addresses: ['192.0.2.11/24'] }];

test.each<[string, object[], object]>([
  ['enp1s0.20', [kind('VLANConfig', 'enp1s0.20', { parent: 'enp1s0', vlanID: 20, ...STATIC })], {}],
  ['enp1s0.20', [kind('VLANConfig', 'enp1s0.20', { parent: 'enp1s0', vlanID: 20 })], { interface: 'enp1s0.20' }],
  ['enp1s0', [kind('VLANConfig', 'enp1s0.30', { parent: 'enp1s0', vlanID: 30 })], {}],
  ['bond0', [kind('BondConfig', 'bond0', { links: ['enp1s0', 'enp2s0'] })], {}],
  ['br0', [kind('BondConfig', 'bond0', { links: ['enp1s0'] }), kind('BridgeConfig', 'br0', { links: ['bond0'] })], {}],
  ['enp1s0.20', [older({ interface: 'enp1s0', vlans: VLANS })], {}],
  ['bond0.20', [older({ interface: 'bond0', bond: { interfaces: ['enp1s0'] }, vlans: VLANS })], {}],
])('a new node uses %s, given the patches %j and %j', (name, patches, node) => {
  const { chosen } = attachmentFor(
    { ...node, talos: { patches } },
    [{ ...LAN, cidrs: ['198.51.100.7/24'] }],
    '198.51.100.7',
  );
  expect(chosen?.link).toMatchObject({ name, mac: name === 'enp1s0' ? MAC : undefined });
});

test("a node that is listed by name never takes a Service's address for its own", () => {
  const [nodeSettings] = allNodeSettingsOf({ 'control-planes': ['cp=cp.example.org'], 'ingress-vip': '192.0.2.5' });
  const links = [{ ...LAN, cidrs: ['192.0.2.5/32', '192.0.2.11/24'] }];
  expect(chooseAttachment(nodeSettings, machine({ links }), 'cp.example.org').chosen?.nodeIp).toBe('192.0.2.11');
});

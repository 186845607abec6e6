// How a survey interprets a configured node's answers.
import { expect, jest, test } from '@jest/globals';
import { formatDocuments } from '../../src/distributions/talos/config-documents.ts';
import { factsOf, installedFrom } from '../../src/distributions/talos/facts.ts';
import { probeNode } from '../../src/distributions/talos/probe.ts';
import { MachineClient } from '../../src/distributions/talos/machine-client.ts';
import { formatAnnotation, INSTALLED_FROM, MARKER } from '../../src/distributions/talos/annotations.ts';
import type { Identity } from '../../src/distributions/talos/node-api.ts';
import { TalosNode } from '../../src/distributions/talos/node.ts';
import type { Talosctl } from '../../src/distributions/talos/talosctl.ts';
import { recordedRun } from '../support/run.ts';
import { allNodeSettingsOf, machine as inMaintenance } from './fixtures.ts';

type Resources = Record<string, Record<string, unknown>>;

const MARKED = { [MARKER]: formatAnnotation({ cluster: 'homelab', name: 'cp' }) };
const configured = (documents: object[] = [], nodeAnnotations: object = MARKED) => ({
  'MachineConfigs.config': {
    v1alpha1: formatDocuments([{ machine: { type: 'controlplane', nodeAnnotations } }, ...documents]),
  },
});
const HEALTHY: Resources = {
  ...configured(),
  'Versions.runtime': { version: { version: 'v1.12.6' } },
  PlatformMetadatas: { platformmetadata: { platform: 'metal' } },
  SecurityStates: { securitystate: { secureBoot: false } },
  'Services.v1alpha1': { cri: { running: true }, kubelet: { running: true } },
};
const BOOTING = { 'Services.v1alpha1': {}, 'MachineStatuses.runtime': { machine: { stage: 'booting' } } };
const FAILED_BOOT = `kern: info: usb 1-1: new device
user: warning: [talos] task mountEphemeralPartition (1/1): done
user: warning: [talos] task writeUserFiles (1/1): writeUserFiles failed, rebooting in 35 minutes. error:
user: warning: create operation not allowed outside of /var: "/etc/motd"
${'kern: info: eth0: link up\n'.repeat(30)}`;

/** A configured node with these resources. `queries` answer the methods of MachineService. */
function nodeWith(resources: Resources, queries: Record<string, (timeoutMs?: number) => object[]> = {}) {
  const talosctl = {
    run: recordedRun({ timeoutMs: 60_000 }),
    async call(args: string[]) {
      if (args[0] === 'reset') throw new Error(args.join(' '));
      return { output: Buffer.from(args[0] === 'dmesg' ? FAILED_BOOT : '') };
    },
  } as unknown as Talosctl;
  const node = new MachineClient(talosctl, {} as Identity, { name: 'cp', address: '127.0.0.1' });
  jest.spyOn(node, 'inMaintenance').mockRejectedValue(new Error('certificate required'));
  return Object.assign(node, {
    api: Object.assign(node.api, {
      list: async (type: string) =>
        Object.entries({ ...HEALTHY, ...resources }[type] ?? {}).map(([id, spec]) => ({ id, spec })),
      query: async (name: string, _fields: object, timeoutMs?: number) => queries[name]?.(timeoutMs) ?? [],
    }),
  });
}

const controlPlane = (talos = {}) =>
  allNodeSettingsOf({ 'control-planes': [{ name: 'cp', address: '192.0.2.11', talos }] })[0];

async function survey(node: MachineClient, nodeSettings = controlPlane()) {
  const found = await probeNode(node);
  if ('kind' in found) return found;
  const attachment = { nodeIp: '192.0.2.11', subnet: undefined };
  return factsOf({ nodeSettings, inspection: found.inspection, attachment, bundle: '', mark: undefined });
}

test('a node with a mount that hangs is still surveyed, with a warning', async () => {
  const Mounts = jest.fn((): never => {
    throw new Error('no answer within 10 s');
  });
  expect(await survey(nodeWith({}, { Mounts }))).toMatchObject({
    holds: 'data',
    preflightWarnings: [expect.stringMatching(/how full its disks are.*network mount/)],
  });
  expect(Mounts.mock.calls).toEqual([[10_000]]);
});

test("a full data partition or user volume is a warning, and a pod's mount is not", async () => {
  const mount = (mountedOn: string, available: string, size = '1000') => ({ mountedOn, size, available });
  const Mounts = () => [
    mount('/var', '35'),
    mount('/var/mnt/roomy', '900'),
    mount('/var/mnt/sizeless', '0', '0'),
    mount('/var/lib/kubelet/pods/a', '0'),
  ];
  expect(await survey(nodeWith({}, { Mounts }))).toMatchObject({
    hostWarnings: [expect.stringMatching(/\/var .*96|96.*\/var/)],
  });
});

test.each([
  ['lstat /var/lib/etcd/member: no such file or directory', { holds: 'unfinished' }],
  ['read ECONNRESET', { kind: 'silent' }],
])('if listing the etcd folder fails with "%s", the survey gives %j', async (message, expected) => {
  const List = (): never => {
    throw new Error(message);
  };
  expect(await survey(nodeWith({}, { List }))).toMatchObject(expected);
});

test('the data of a node that is stuck while booting is unknown, and its log shows why', async () => {
  expect(await survey(nodeWith(BOOTING))).toMatchObject({
    holds: 'unknown',
    founding: false,
    bootLog: expect.stringMatching(/^.*writeUserFiles failed.*\n.*not allowed outside of \/var.*(\n.*){6}$/),
  });
});

test.each([
  ['is going down', { ...BOOTING, 'MachineStatuses.runtime': { machine: { stage: 'resetting' } } }],
  ['is booting and has no marker', { ...BOOTING, ...configured([], {}) }],
])('a node that %s is not taken for a stuck one', async (_name, resources) => {
  expect(await survey(nodeWith(resources))).toMatchObject({ kind: 'silent' });
});

test('the wait for a reboot ends as soon as Talos says that the boot has failed', async () => {
  let boots = 0;
  const node = nodeWith(BOOTING, { Read: () => [{ bytes: Buffer.from(String(boots++)) }] });
  await expect(node.reboot()).rejects.toThrow(/^its boot has failed[^]*not allowed outside of \/var/);
});

test.each([
  [{ phase: 'ready', location: '/dev/sda4' }, 'STATE,EPHEMERAL'],
  [{ phase: 'failed', location: '/dev/sda4' }, 'STATE,EPHEMERAL'],
  [{ phase: 'waiting' }, 'STATE,EPHEMERAL'],
  [{ phase: 'failed' }, 'STATE'],
])('where the data partition is %j, a reset wipes %s', async (EPHEMERAL, labels) => {
  const node = nodeWith({ 'VolumeStatuses.block': { EPHEMERAL } });
  await expect(node.reset()).rejects.toThrow(`--system-labels-to-wipe ${labels} `);
});

test("each declared volume that is not mounted is a fault, with Talos's reason", async () => {
  const node = nodeWith({
    ...configured([
      ...['fine', 'longhorn', 'corrupt', 'new'].map((name) => ({ kind: 'UserVolumeConfig', name })),
      { kind: 'ExistingVolumeConfig', name: 'photos' },
      { kind: 'RawVolumeConfig', name: 'ceph' },
    ]),
    'VolumeStatuses.block': {
      'u-fine': { phase: 'ready' },
      'u-longhorn': { phase: 'failed', errorMessage: 'no disks matched selector for volume' },
      'u-corrupt': { phase: 'ready' },
      'e-photos': { phase: 'missing' },
      'r-ceph': { phase: 'ready' },
    },
    'MountStatuses.block': { 'u-fine': {} },
  });
  expect(await survey(node)).toMatchObject({
    volumeFaults: [
      'the volume u-longhorn is not mounted at /var/mnt/longhorn (failed: no disks matched selector for volume)',
      'the volume u-corrupt is not mounted at /var/mnt/corrupt (ready)',
      'the volume u-new is not mounted at /var/mnt/new (waiting)',
      'the volume e-photos is not mounted at /var/mnt/photos (missing)',
    ],
  });
});

test('the check after a change fails for a volume that is not mounted, and passes once it is', async () => {
  const resources = configured([{ kind: 'UserVolumeConfig', name: 'data' }]);
  const check = (machine: MachineClient) =>
    new TalosNode({ machine, inspection: { configured: {} } } as never, {}).assertVolumesMounted();
  await expect(check(nodeWith(resources))).rejects.toThrow('u-data is not mounted at /var/mnt/data');
  await expect(check(nodeWith({ ...resources, 'MountStatuses.block': { 'u-data': {} } }))).resolves.toBeUndefined();
});

const addressed = (...sources: string[][]) => ({
  'AddressSpecs.net': Object.fromEntries(
    sources.map(([layer, address]) => [`${layer}/bond0/${address}`, { layer, address }]),
  ),
});
const STATIC = ['configuration', '192.0.2.11/24'];

test.each([
  ['its configuration alone', true, [STATIC]],
  ['its configuration, with another from cloud-init', true, [STATIC, ['platform', '192.0.2.99/24']]],
  ['its configuration and from cloud-init', false, [STATIC, ['platform', '192.0.2.11/24']]],
  ["the kernel's arguments", false, [['cmdline', '192.0.2.11/24']]],
  [
    'DHCP, beside a static one on a VLAN',
    false,
    [
      ['operator', '192.0.2.11/24'],
      ['configuration', '198.51.100.11/24'],
    ],
  ],
])('a node has its address from %s, so erased by a wipe: %s', async (_name, isErased, sources) => {
  expect(await survey(nodeWith(addressed(...sources)))).toMatchObject({
    addressLoss: isErased ? { earlierAddress: undefined } : undefined,
  });
});

test('a node remembers the address at which it was installed, which matters until first-address is given again', async () => {
  const given = controlPlane({ 'first-address': '192.0.2.143' });
  const waitingAt = (cidr: string) => inMaintenance({ links: [{ name: 'eth0', mac: undefined, cidrs: [cidr] }] });
  expect(installedFrom({ nodeSettings: given, inspection: waitingAt('192.0.2.11/24') })).toBeUndefined();
  const noted = installedFrom({ nodeSettings: given, inspection: waitingAt('192.0.2.143/24') });

  const node = nodeWith({ ...addressed(STATIC), ...configured([], { ...MARKED, [INSTALLED_FROM]: noted }) });
  expect(await survey(node)).toMatchObject({ addressLoss: { earlierAddress: '192.0.2.143' } });
  expect(await survey(node, given)).toMatchObject({ addressLoss: undefined });
});

// What a survey makes of a configured node's answers.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { formatDocuments } from '../../src/distributions/talos/documents.ts';
import { factsOf } from '../../src/distributions/talos/facts.ts';
import { look } from '../../src/distributions/talos/look.ts';
import { Machine } from '../../src/distributions/talos/machine.ts';
import { formatNote, INSTALLED_FROM, MARKER } from '../../src/distributions/talos/marker.ts';
import { installedFrom } from '../../src/distributions/talos/static-address.ts';
import { Talosctl } from '../../src/distributions/talos/talosctl.ts';
import { recordedRun } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';
import { allNodeSettingsOf, machine as inMaintenance } from './site.ts';

type Resources = Record<string, Record<string, unknown>>;

const MARKED = { [MARKER]: formatNote({ cluster: 'homelab', name: 'cp' }) };
const configured = (documents: object[] = [], nodeAnnotations: object = MARKED) => ({
  machineconfigs: { v1alpha1: formatDocuments([{ machine: { type: 'controlplane', nodeAnnotations } }, ...documents]) },
});
const HEALTHY: Resources = {
  ...configured(),
  versions: { version: { version: 'v1.12.6' } },
  platformmetadatas: { platformmetadata: { platform: 'metal' } },
  securitystates: { securitystate: { secureBoot: false } },
  'services.v1alpha1.talos.dev': { cri: { running: true }, kubelet: { running: true } },
};
const BOOTING = { 'services.v1alpha1.talos.dev': {}, machinestatuses: { machine: { stage: 'booting' } } };
const FAILED_BOOT = `kern: info: usb 1-1: new device
user: warning: [talos] task mountEphemeralPartition (1/1): done
user: warning: [talos] task writeUserFiles (1/1): writeUserFiles failed, rebooting in 35 minutes. error:
user: warning: create operation not allowed outside of /var: "/etc/motd"
${'kern: info: eth0: link up\n'.repeat(30)}`;

/** In talosctl's place stands a shell script. `cases` answer other calls than those for `resources`. */
function nodeWith(resources: Resources, cases = '') {
  const printed = Object.entries({ ...HEALTHY, ...resources }).map(([type, specs]) => [
    type,
    Object.entries(specs)
      .map(([id, spec]) => JSON.stringify({ metadata: { id }, spec }, undefined, 1))
      .join('\n'),
  ]);
  const talosctl = `#!/bin/sh
cd "\${0%/*}"
case "$*" in
*--insecure*) echo 'tls: certificate required' >&2; exit 1 ;;
${cases}
get*) [ ! -e "$2" ] || cat "$2" ;;
dmesg*) cat dmesg ;;
esac`;
  const program = join(scratchFolder({ ...Object.fromEntries(printed), talosctl, dmesg: FAILED_BOOT }), 'talosctl');
  chmodSync(program, 0o700);
  const run = recordedRun({ timeoutMs: 60_000 });
  return new Machine(run, new Talosctl(run, program), '{}', {
    subject: 'cp',
    address: '127.0.0.1',
    firstAddress: undefined,
  });
}

const controlPlane = (talos = {}) =>
  allNodeSettingsOf({ 'control-planes': [{ name: 'cp', address: '192.0.2.11', talos }] })[0];

async function survey(node: Machine, nodeSettings = controlPlane()) {
  const found = await look(node);
  if ('kind' in found) return found;
  const attachment = { nodeIp: '192.0.2.11', subnet: undefined };
  return factsOf({ nodeSettings, inspection: found.inspection, attachment, bundle: '', mark: undefined });
}

test('a node with a mount that hangs is surveyed all the same, with a warning', async () => {
  expect(await survey(nodeWith({}, 'mounts*) exec sleep 60 ;;'))).toMatchObject({
    holds: 'data',
    cautions: [expect.stringMatching(/how full its disks are.*network mount/)],
  });
}, 19_000);

test('the data of a node that is stuck while booting is unknown, and its log shows why', async () => {
  expect(await survey(nodeWith(BOOTING))).toMatchObject({
    holds: 'unknown',
    founding: false,
    bootLog: expect.stringMatching(/^.*writeUserFiles failed.*\n.*not allowed outside of \/var.*(\n.*){6}$/),
  });
});

test.each([
  ['is going down', { ...BOOTING, machinestatuses: { machine: { stage: 'resetting' } } }],
  ['another installer made, and that is booting,', { ...BOOTING, ...configured([], {}) }],
])('a node that %s is not taken for a stuck one', async (_name, resources) => {
  expect(await survey(nodeWith(resources))).toMatchObject({ kind: 'silent' });
});

test('the wait for a reboot ends as soon as Talos says that the boot has failed', async () => {
  const node = nodeWith(BOOTING, 'read*) echo $$ ;;');
  await expect(node.reboot()).rejects.toThrow(/^its boot has failed[^]*not allowed outside of \/var/);
});

test.each([
  [{ phase: 'ready', location: '/dev/sda4' }, 'STATE,EPHEMERAL'],
  [{ phase: 'failed', location: '/dev/sda4' }, 'STATE,EPHEMERAL'],
  [{ phase: 'waiting' }, 'STATE,EPHEMERAL'],
  [{ phase: 'failed' }, 'STATE'],
])('where the data partition is %j, a reset wipes %s', async (EPHEMERAL, labels) => {
  const node = nodeWith({ volumestatuses: { EPHEMERAL } }, 'reset*) echo "$*" >&2; exit 1 ;;');
  await expect(node.reset()).rejects.toThrow(`--system-labels-to-wipe ${labels} `);
});

test("each declared volume that is not mounted is a fault, in Talos's words", async () => {
  const node = nodeWith({
    ...configured([
      ...['fine', 'longhorn', 'corrupt', 'new'].map((name) => ({ kind: 'UserVolumeConfig', name })),
      { kind: 'ExistingVolumeConfig', name: 'photos' },
      { kind: 'RawVolumeConfig', name: 'ceph' },
    ]),
    volumestatuses: {
      'u-fine': { phase: 'ready' },
      'u-longhorn': { phase: 'failed', errorMessage: 'no disks matched selector for volume' },
      'u-corrupt': { phase: 'ready' },
      'e-photos': { phase: 'missing' },
      'r-ceph': { phase: 'ready' },
    },
    'mountstatuses.block.talos.dev': { 'u-fine': {} },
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

const addressed = (...sources: string[][]) => ({
  addressspecs: Object.fromEntries(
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
])('a node has its address from %s: that a wipe erases it is %s', async (_name, isErased, sources) => {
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

import { expect, test } from '@jest/globals';
import * as compare from '../../src/distributions/talos/differences.ts';
import { parseDocuments } from '../../src/distributions/talos/config-documents.ts';
import { EMPTY_SCHEMATIC } from '../../src/distributions/talos/image-factory.ts';
import { fixedSettingsIn } from '../../src/distributions/talos/config-patches.ts';
import { allNodeSettingsOf, IMAGE, machine } from './fixtures.ts';

const BUILD = { ...IMAGE, schematic: EMPTY_SCHEMATIC };
const changes = (found: string, wanted: string) => compare.configChanges(parseDocuments(found), parseDocuments(wanted));

test('a difference names keys and documents, and never a value', () => {
  const found = changes(
    'machine: {token: old-secret, files: [{content: old-secret}]}',
    'machine: {token: new-secret, files: [{content: new-secret}]}\n---\n{kind: WireguardConfig, name: wg0, privateKey: secret}',
  );
  expect(compare.configDifference(found, true)).toEqual([
    {
      what: expect.stringMatching(/machine\.token, machine\.files.*WireguardConfig\/wg0.*takes a reboot/),
      effect: 'reboot',
    },
  ]);
  expect(JSON.stringify(compare.configDifference(found, true))).not.toContain('secret');
});

test('order, empty keys, and how a node was installed are no difference', () => {
  const found = '{kind: HostnameConfig, hostname: a}\n---\nmachine: {install: {disk: /dev/sda, image: a}, network: {}}';
  const wanted =
    'machine: {certSANs: [], install: {disk: /dev/sdb, image: b}}\n---\n{hostname: a, kind: HostnameConfig}';
  expect(changes(found, wanted)).toEqual([]);
});

test.each([
  ['machine: {nodeLabels: {a: b}}', 'live'],
  ['machine: {kubelet: {extraArgs: {v: "2"}}}', 'restart'],
  ['cluster: {apiServer: {certSANs: [a]}}', 'restart'],
  ['cluster: {etcd: {advertisedSubnets: [192.0.2.11/32]}}', 'restart'],
  ['cluster: {etcd: {extraArgs: {a: b}}}', 'reboot'],
])('%s, which Talos would apply without a reboot, counts as %s', (wanted, effect) => {
  const found = changes('version: v1alpha1', `version: v1alpha1\n${wanted}`);
  expect(compare.configDifference(found, compare.needsReboot(found))).toMatchObject([{ effect }]);
});

test.each([
  ['cluster: {proxy: {mode: ipvs}}', true],
  ['cluster: {network: {cni: {flannel: {extraArgs: [a]}}}}', true],
  ['cluster: {inlineManifests: [{name: a, contents: b}]}', true],
  ['cluster: {apiServer: {certSANs: [a]}}', undefined],
])("whether %s changes Talos's manifests is %s", (wanted, changesManifests) => {
  expect(compare.configDifference(changes('{}', wanted), false)[0].changesManifests).toBe(changesManifests);
});

test('another address for etcd takes a reboot', () => {
  const at = (ip: string) => `cluster: {etcd: {advertisedSubnets: [${ip}/32]}}`;
  expect(compare.needsReboot(changes(at('192.0.2.11'), at('192.0.2.12')))).toBe(true);
});

const askedKeys = (...[found, wanted, patches]: string[]) =>
  compare
    .adoptionDifferences(parseDocuments(found), parseDocuments(wanted), parseDocuments(patches))
    .map(({ what }) => what.split('\n').slice(1));

test('adoption asks for what would be changed or dropped, and not for what a patch adds', () => {
  expect(
    askedKeys(
      'machine: {certSANs: [a], sysctls: {b: secret}, network: {hostname: cp}}\n---\n{kind: UserVolumeConfig, name: data, volumeType: disk}',
      'machine: {certSANs: [a, b], nodeLabels: {c.d/e: f}}',
      'machine: {certSANs: [b]}\n---\nmachine: {nodeLabels: {c.d/e: f}}',
    ),
  ).toEqual([['machine.sysctls.b', 'UserVolumeConfig/data']]);
});

test("adoption asks about each of Talos's defaults that the node lacks, until a patch states it", () => {
  const plugins = (...names: string[]) =>
    `cluster: {apiServer: {admissionControl: [${names.map((name) => `{name: ${name}}`).join()}]}}`;
  const wanted = `machine: {install: {grubUseUKICmdline: true}, kubelet: {image: a}}\n${plugins('PodSecurity', 'Mine')}`;
  expect(askedKeys(plugins('Mine'), wanted, plugins('Mine'))).toEqual([
    expect.arrayContaining(['machine.install.grubUseUKICmdline', 'cluster.apiServer.admissionControl']),
  ]);
  const stating = `machine: {install: {grubUseUKICmdline: true}}\n${plugins('PodSecurity', 'Mine')}`;
  expect(askedKeys(plugins('Mine'), wanted, stating)).toEqual([]);
});

test("a cluster with Talos's own ranges conflicts with settings that do not state them", () => {
  const fixed = fixedSettingsIn(parseDocuments('cluster: {network: {cni: {name: custom}}}'));
  const stated = { 'pod-cidr': '10.244.0.0/16', 'service-cidr': '10.96.0.0/12', cni: 'none' };
  expect(compare.fixedSettingConflicts(allNodeSettingsOf()[0].cluster, fixed)).toEqual(Object.keys(stated));
  expect(compare.fixedSettingConflicts(allNodeSettingsOf(stated)[0].cluster, fixed)).toEqual([]);
});

test('another version or schematic takes a reboot, and an image without a schematic counts as plain', () => {
  expect(compare.imageDifferences({ ...IMAGE, schematic: undefined }, BUILD)).toEqual([]);
  expect(compare.imageDifferences(IMAGE, { ...BUILD, version: 'v1.13.0', schematic: 'b'.repeat(64) })).toMatchObject([
    { what: expect.stringContaining('not v1.13.0'), effect: 'reboot' },
    { what: expect.stringContaining('extensions'), effect: 'reboot' },
  ]);
});

const obstaclesOf = (booted: object, systemDisk: string | undefined, version: string, now: string, target = now) =>
  compare.versionObstacles(
    machine({ image: { ...IMAGE, ...booted }, systemDisk }),
    { ...BUILD, version },
    { now, target },
  );

test.each([
  [{ version: 'v1.11.5' }, 'v1.34.0', /Upgrade it with talosctl first/],
  [{ version: 'v1.13.0' }, 'v1.35.2', /cannot go back/],
  [{ version: 'v1.14.0' }, 'v1.35.2', /too new: it needs a later release of homelab-k8s/],
  [{ secureBoot: true }, 'v1.35.2', /only installing it anew/],
  [{}, 'v1.36.0', /runs Kubernetes 1\.30 to 1\.35/],
])('a node with %j cannot be given the pinned Talos and Kubernetes %s', (installed, kubernetes, reason) => {
  expect(obstaclesOf(installed, '/dev/sda', BUILD.version, kubernetes)).toEqual([
    { what: expect.stringMatching(reason), effect: 'impossible' },
  ]);
});

test.each([
  ['v1.11.5', 'v1.12.6', 'v1.34.0', /not v1\.11\.5\. Boot it from an image of v1\.12/],
  [
    'v1.12.6',
    'v1.13.9',
    'v1.36.0',
    /not v1\.36\.0, and that is what it has booted\. Boot it from an image of v1\.13\.9/,
  ],
])('an ISO of %s cannot install Talos %s with Kubernetes %s', (version, wanted, kubernetes, reason) => {
  expect(obstaclesOf({ version }, undefined, wanted, kubernetes)).toEqual([
    { what: expect.stringMatching(reason), effect: 'impossible' },
  ]);
});

test('a newer ISO installs an older Talos, and Talos and Kubernetes can be raised in one run', () => {
  expect(obstaclesOf({ version: 'v1.14.0' }, undefined, 'v1.12.6', 'v1.35.2')).toEqual([]);
  expect(obstaclesOf({ version: 'v1.12.6' }, '/dev/sda', 'v1.13.9', 'v1.35.2', 'v1.36.0')).toEqual([]);
});

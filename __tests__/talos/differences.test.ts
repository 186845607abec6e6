import { expect, test } from '@jest/globals';
import * as compare from '../../src/distributions/talos/compare.ts';
import { parseDocuments } from '../../src/distributions/talos/documents.ts';
import { PLAIN } from '../../src/distributions/talos/factory.ts';
import { fixedAsFound } from '../../src/distributions/talos/render.ts';
import { blueprintsOf, IMAGE } from './site.ts';

const BUILD = { ...IMAGE, schematic: PLAIN };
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
  expect(JSON.stringify([compare.configDifference(found, true), compare.unstatedKeys(found)])).not.toContain('secret');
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
])('%s, which Talos would take at once, counts as %s', (wanted, effect) => {
  const found = changes('version: v1alpha1', `version: v1alpha1\n${wanted}`);
  expect(compare.configDifference(found, compare.needsBoot(found))).toMatchObject([{ effect }]);
});

test('another address for etcd takes a reboot', () => {
  const at = (ip: string) => `cluster: {etcd: {advertisedSubnets: [${ip}/32]}}`;
  expect(compare.needsBoot(changes(at('192.0.2.11'), at('192.0.2.12')))).toBe(true);
});

test('adoption asks for what would be changed or dropped, and not for what is only added', () => {
  const found = changes(
    'machine: {certSANs: [a], sysctls: {b: "1"}, network: {hostname: cp}}\n---\n{kind: UserVolumeConfig, name: data, volumeType: disk}',
    'machine: {certSANs: [a, b], nodeLabels: {c: d}}',
  );
  const [{ what }] = compare.unstatedKeys(found);
  expect(what.split('\n').slice(1)).toEqual(['machine.sysctls.b', 'UserVolumeConfig/data']);
});

test("a cluster with Talos's own ranges conflicts with settings that do not state them", () => {
  const fixed = fixedAsFound(parseDocuments('cluster: {network: {cni: {name: custom}}}'));
  const stated = { 'pod-cidr': '10.244.0.0/16', 'service-cidr': '10.96.0.0/12', cni: 'none' };
  expect(compare.conflicts(blueprintsOf()[0].cluster, fixed)).toEqual(Object.keys(stated));
  expect(compare.conflicts(blueprintsOf(stated)[0].cluster, fixed)).toEqual([]);
});

test('another version or schematic takes a reboot, and an image without a schematic counts as plain', () => {
  expect(compare.imageDifferences({ ...IMAGE, schematic: undefined }, BUILD)).toEqual([]);
  expect(compare.imageDifferences(IMAGE, { ...BUILD, version: 'v1.13.0', schematic: 'b'.repeat(64) })).toMatchObject([
    { what: expect.stringContaining('not v1.13.0'), effect: 'reboot' },
    { what: expect.stringContaining('extensions'), effect: 'reboot' },
  ]);
});

test.each([
  [{ version: 'v1.11.5' }, 'v1.34.0', /Upgrade it with talosctl first/],
  [{ version: 'v1.13.0' }, 'v1.35.2', /cannot go back/],
  [{ secureBoot: true }, 'v1.35.2', /only installing it anew/],
  [{}, 'v1.36.0', /runs Kubernetes 1\.30 to 1\.35/],
])('a node with %j cannot be given the pinned Talos and Kubernetes %s', (installed, kubernetes, reason) => {
  expect(compare.obstacles({ ...IMAGE, ...installed }, BUILD, [kubernetes])).toEqual([
    { what: expect.stringMatching(reason), effect: 'impossible' },
  ]);
});

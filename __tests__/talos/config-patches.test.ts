import { expect, test } from '@jest/globals';
import { valueAt, type Document } from '../../src/distributions/talos/config-documents.ts';
import { renderPatch, renderPatchesOffline } from '../../src/distributions/talos/config-patches.ts';
import { derive } from '../../src/settings/derive.ts';
import { settingsOf } from '../support/settings.ts';
import { NETWORK, PROXMOX, renderingsOf, written } from './fixtures.ts';

const VIP = { 'api-vip': '192.0.2.10' };
const patchesOf = (settings: object) => renderingsOf(settings).map((one) => renderPatch(one) as Document[]);
const kindsOf = (settings: object) => patchesOf(settings).map((patch) => patch.flatMap(({ kind }) => kind ?? []));

test('a VIP is for control planes only, and leaves their addresses to DHCP or to patches', () => {
  expect(kindsOf(VIP)).toEqual([['HostnameConfig', 'LinkAliasConfig', 'Layer2VIPConfig'], ['HostnameConfig']]);
});

test('etcd and the kubelet use the listed address, and a kubelet on DHCP follows its lease', () => {
  const [cp, worker] = patchesOf({ proxmox: PROXMOX, workers: [{ name: 'w', count: 1, address: 'dhcp' }] });
  expect(valueAt(cp, 'cluster', 'etcd', 'advertisedSubnets')).toEqual(['192.0.2.11/32']);
  expect(valueAt(cp, 'machine', 'kubelet', 'nodeIP', 'validSubnets')).toEqual(['192.0.2.11/32']);
  expect(valueAt(worker, 'machine', 'kubelet')).toBeUndefined();
});

test("the user's alias for a link is not displaced", () => {
  const patches = { apiVersion: 'v1alpha1', kind: 'LinkAliasConfig', name: 'lan', selector: { match: 'true' } };
  const [cp] = patchesOf({ ...VIP, talos: { patches } });
  expect(cp.slice(2)).toMatchObject([{ kind: 'Layer2VIPConfig', link: 'enp1s0' }]);
});

test.each(['User', 'Existing', 'External'])("an add-on gets a folder, except on the user's %s volume", (type) => {
  const patches = { apiVersion: 'v1alpha1', kind: `${type}VolumeConfig`, name: 'longhorn' };
  const nodes = patchesOf({ longhorn: true, talos: { workers: { patches } } });
  expect(nodes.map((patch) => valueAt(patch, 'UserVolumeConfig/longhorn', 'volumeType'))).toEqual([
    'directory',
    undefined,
  ]);
});

test('`render` shows the patches in their order, with a placeholder for each value that only the machine knows', () => {
  const patch = '# as it is\nmachine: {time: {disabled: true}}';
  const settings = { ...VIP, talos: { network: NETWORK, patches: { file: 'time.yaml' } } };
  const { spec, talos } = derive(settingsOf(written(settings, { 'time.yaml': patch })));
  const [own, ...theirs] = talos ? renderPatchesOffline(spec, talos, spec.nodes[0]) : [];
  expect(own.content).toMatch(/disk: <disk>[^]*<schematic>[^]*hostname: cp[^]*<mac>[^]*address: 192\.0\.2\.11\/24/);
  expect(theirs).toEqual([{ path: 'talos.patches[0]', content: `${patch}\n` }]);
});

import { expect, test } from '@jest/globals';
import { kubernetesProblem, upgradeProblem } from '../../src/distributions/talos/versions.ts';
import { problemsOf } from '../support/settings.ts';
import { allNodeSettingsOf, NETWORK, PROXMOX, TOKEN, written } from './fixtures.ts';

const ID = 'a'.repeat(64);
const vm = (proxmox: object) => ({ proxmox: PROXMOX, workers: [{ name: 'w', address: '192.0.2.21', proxmox }] });

test.each<[object, RegExp]>([
  [{ 'talos-version': '1.11.5' }, /configures Talos 1\.12 and 1\.13, not v1\.11\.5/],
  [{ 'talos-version': 'v1.14.0' }, /not v1\.14\.0/],
  [{ 'talos-version': 'v1.12' }, /a whole version/],
  [{ 'talos-version': '1.12.6', talos: { 'kubernetes-version': '1.36.0' } }, /runs Kubernetes 1\.30 to 1\.35/],
  [{ 'control-planes': ['192.0.2.11', '192.0.2.12'] }, /api-vip: or api-names is required/],
  [{ 'ssh-jump': '192.0.2.3' }, /ssh-jump: is not for Talos/],
  [{ hooks: { 'before-join': ['true'] } }, /before-join: cannot run on Talos/],
  [{ backups: { to: '/srv/backups', schedule: '0 3 * * *' } }, /backups\.schedule: is for k3s/],
  [{ k3s: { config: { debug: true } } }, /k3s: has no effect on Talos/],
  [{ workers: [{ address: '192.0.2.21', k3s: { debug: true } }] }, /workers\[0\]\.k3s: has no effect/],
  [{ distribution: 'k3s', talos: { extensions: ['zfs'] } }, /talos: needs distribution: talos/],
  [{ talos: { schematic: ID, extensions: ['zfs'] } }, /either schematic or extensions/],
  [{ talos: { schematic: 'abc' } }, /a schematic's ID, or its YAML/],
  [{ talos: { extensions: ['ghcr.io/a/b:1'] } }, /an extension's name/],
  [{ talos: { 'install-disk': 'sda' } }, /a path such as \/dev\/sda/],
  [{ talos: { 'install-disk': {} } }, /expected path, serial, model or size/],
  [{ talos: { network: NETWORK }, workers: ['198.51.100.1'] }, /expected an IP address in 192\.0\.2\.0\/24/],
  [{ talos: { network: NETWORK }, workers: ['w.example.org'] }, /expected an IP address in/],
  [
    { workers: [{ name: 'w', count: 2, address: '192.0.2.21', talos: { 'first-address': '192.0.2.99' } }] },
    /a group cannot have it/,
  ],
  [{ talos: { patches: '- {op: remove, path: /machine/time}' } }, /is a JSON patch/],
  [{ talos: { patches: 'patch.yaml' } }, /to read a file, write \{file: PATH\}/],
  [{ talos: { patches: 'machine: *nothing' } }, /expected YAML with keys/],
  [{ talos: { secrets: 'cluster: {}' } }, /a secret must not be written in the file/],
  [{ talos: { secrets: TOKEN } }, /expected the file that `talosctl gen secrets` writes$/],
  [{ longhorn: { 'data-path': '/var/lib/longhorn' } }, /expected a user volume on Talos/],
  [{ traefik: true }, /traefik: would wait for an address/],
  [vm({ template: 9000 }), /takes no image, template or public-keys/],
  [vm({ agent: false }), /agent: cannot be off/],
])('%j is refused', (settings, message) => {
  expect(problemsOf(written(settings)).join('\n')).toMatch(message);
});

test('state-backend must be given, except offline', () => {
  const without = written({ 'state-backend': undefined });
  expect(problemsOf(without)).toEqual([]);
  const inputs = { command: 'up', 'state-passphrase': 'a long passphrase' };
  expect(problemsOf({ ...without, inputs }).join()).toMatch(/state-backend.*is required on Talos/);
});

test("a node's own settings take the place of those for all, and its patches come last", () => {
  const patches = { machine: { time: { disabled: true } } };
  const own = { 'install-disk': '/dev/sdb', schematic: ID, 'secure-boot': true, patches };
  const [cp, worker] = allNodeSettingsOf({
    workers: [{ address: '192.0.2.21', talos: own }],
    talos: { 'install-disk': '/dev/sda', extensions: ['zfs'], patches, workers: { patches } },
  });
  expect(cp).toMatchObject({ installDisk: { path: '/dev/sda' }, extensions: ['siderolabs/zfs'] });
  expect(worker).toMatchObject({ installDisk: { path: '/dev/sdb' }, schematic: ID, secureBoot: true });
  expect(worker.extensions).toBeUndefined();
  expect([cp, worker].map((node) => node.patches.map(({ name }) => name))).toEqual([
    ['talos.patches[0]'],
    ['talos.patches[0]', 'talos.workers.patches[0]', 'its own talos.patches[0]'],
  ]);
});

test.each(['', '\n', '# nothing yet\n', '---\n', '---\n# a\n---\n', '{}', '[]', 'null'])(
  'a patch file that holds %j changes nothing, and the next patch keeps its number',
  (content) => {
    const patches = [{ file: 'patch.yaml' }, { machine: { time: { disabled: true } } }];
    const [cp] = allNodeSettingsOf({ talos: { patches } }, { 'patch.yaml': content });
    expect(cp.patches.map(({ name }) => name)).toEqual(['talos.patches[1]']);
  },
);

test.each([[null], [''], [{}], [[null]], [[{}, '# a']]])('patches: %j changes nothing', (patches) => {
  expect(allNodeSettingsOf({ talos: { patches } })[0].patches).toEqual([]);
});

test('each Talos runs six minor versions of Kubernetes', () => {
  const runs = (talos: string) =>
    [29, 30, 31, 35, 36, 37].filter((minor) => !kubernetesProblem(talos, `v1.${minor}.0`));
  expect([runs('v1.12.6'), runs('v1.13.0')]).toEqual([
    [30, 31, 35],
    [31, 35, 36],
  ]);
});

test('Talos goes back by a patch release, and not by a minor one', () => {
  expect(upgradeProblem('v1.12.6', 'v1.13.1')).toBeUndefined();
  expect(upgradeProblem('v1.12.6', 'v1.12.5')).toBeUndefined();
  expect(upgradeProblem('v1.13.1', 'v1.12.6')).toMatch(/cannot go back/);
});

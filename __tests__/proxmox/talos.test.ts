import { expect, test } from '@jest/globals';
import { configOf, idsOn, startHosts } from './setup.ts';

test('Talos VMs share one download, have the agent and an address, and have no login', async () => {
  const { pve, calls, startRun, apply } = await startHosts();
  const wanted = { count: 3, talos: { secureBoot: false } };
  await apply('create', wanted);
  expect([idsOn(pve).length, calls.filter(({ path }) => path.endsWith('/download-url')).length]).toEqual([3, 1]);
  const made = await configOf(pve);
  expect(made).toMatchObject({ agent: '1', balloon: 0, ipconfig0: expect.stringMatching(/^ip=192\.0\.2\.1\d\/24/) });
  expect(Object.keys(made).filter((key) => /^(sshkeys|ciuser|bios|efidisk0)$/.test(key))).toEqual([]);
  expect(await startRun(wanted)).toMatchObject({ states: ['on', 'on', 'on'], differences: [] });
});

test('for Secure Boot a VM gets firmware without keys, so that the image can enrol its own', async () => {
  const { pve, startRun, apply } = await startHosts();
  const wanted = { talos: { secureBoot: true } };
  await apply('create', wanted);
  const made = await configOf(pve);
  expect(made).toMatchObject({ machine: 'q35', bios: 'ovmf' });
  expect(made.efidisk0.split(',')).toEqual(expect.arrayContaining(['efitype=4m', 'pre-enrolled-keys=0']));
  expect((await startRun(wanted)).differences).toEqual([]);
});

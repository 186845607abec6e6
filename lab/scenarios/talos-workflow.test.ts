// One Talos node with a static address, through the action.
import { existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { afterAll, expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { addressOf, execute, wipeEverything } from './support/lab.ts';
import { confirming, expectExit } from './support/product.ts';
import { bootTalos, expectMaintenance, KUBERNETES_VERSION, WITHOUT_SSH } from './support/talos.ts';

const settings = {
  distribution: 'talos',
  'control-planes': [{ name: 'solo', address: '10.77.0.71', talos: { 'first-address': addressOf('h1') } }],
  talos: { 'kubernetes-version': KUBERNETES_VERSION, network: { subnet: '10.77.0.0/24', gateway: '10.77.0.1' } },
  timeout: '2m',
};

afterAll(wipeEverything);

test('a node is followed to its static address and back, and later steps and jobs have talosctl', async () => {
  await wipeEverything();
  await bootTalos(['h1']);
  const files = mkdtempSync(`${process.env.HOME}/repository-`);
  writeFileSync(`${files}/cluster.yaml`, stringify(settings));

  const log = await execute('run-workflow', ['lab/scenarios/workflows/talos.yml'], { env: { LAB_REPOSITORY: files } });
  expect(log).toContain('talosconfig: ***');
  expect(log).toContain('10.77.0.71/24');
  const [, program, path] = /talosctl: (\/\S+), with (\S+), mode 600/.exec(log) ?? [];
  expect([program, existsSync(path)]).toEqual([expect.stringContaining('/talosctl/1.12.6/'), false]);

  await expectExit(0, 'destroy', settings, confirming('homelab', WITHOUT_SSH));
  await expectMaintenance(addressOf('h1'));
});

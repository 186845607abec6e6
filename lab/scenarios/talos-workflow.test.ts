// One Talos node with a static address, through the action. The tests build on one another.
import { existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { expect } from '@jest/globals';
import { stringify } from 'yaml';
import { addressOf, execute, useEmptyHosts } from './support/lab.ts';
import { confirming, expectExit } from './support/product.ts';
import { BOOTSTRAP_STACK, pulumi } from './support/pulumi.ts';
import { story } from './support/story.ts';
import {
  bootTalos,
  expectMaintenance,
  KUBERNETES_VERSION,
  readOnTalos,
  TALOSCONFIG,
  WITHOUT_SSH,
} from './support/talos.ts';

const chapter = story();
const solo = { name: 'solo', address: '10.77.0.71' };
const talos = { 'kubernetes-version': KUBERNETES_VERSION, network: { subnet: '10.77.0.0/24', gateway: '10.77.0.1' } };
const settings = {
  distribution: 'talos',
  'control-planes': [{ ...solo, talos: { 'first-address': addressOf('h1') } }],
  talos,
  timeout: '2m',
};

chapter('a patch with which Talos cannot boot fails the run, with the reason from its log', async () => {
  await useEmptyHosts([]);
  await bootTalos(['h1']);
  const patches = [{ machine: { files: [{ op: 'create', path: '/etc/motd', content: 'hello', permissions: 0o644 }] } }];
  const { errors } = await expectExit(1, 'up', { ...settings, talos: { ...talos, patches } }, WITHOUT_SSH);
  expect(errors).toMatch(/^solo: found failed: its boot has failed[^]*not allowed outside of \/var/);
});

chapter('after that failed first up, shell opens with talosctl, and the stack has the talosconfig', async () => {
  const config = `${mkdtempSync(`${process.env.HOME}/shell-`)}/cluster.yaml`;
  writeFileSync(config, stringify({ ...settings, timeout: '5s' }));
  const printed = await execute('homelab-k8s', ['shell', '--config', config], {
    input: 'talosctl get machinestatus',
    env: { ...WITHOUT_SSH, SHELL: 'sh' },
  });
  expect(printed).toContain('booting');
  const talosconfig = await pulumi(`stack output talosconfig --show-secrets --stack ${BOOTSTRAP_STACK}`);
  expect(talosconfig).toContain(solo.address);
  writeFileSync(TALOSCONFIG, talosconfig);
});

chapter('without that patch the node boots at its static address, and later steps and jobs have talosctl', async () => {
  const files = mkdtempSync(`${process.env.HOME}/repository-`);
  writeFileSync(`${files}/cluster.yaml`, stringify(settings));

  const log = await execute('run-workflow', ['lab/scenarios/workflows/talos.yml'], { env: { LAB_REPOSITORY: files } });
  expect(log).toContain('recover: it has not finished booting');
  expect(log).toContain('talosconfig: ***');
  expect(log).toContain('10.77.0.71/24');
  const [, program, path] = /talosctl: (\/\S+), with (\S+), mode 600/.exec(log) ?? [];
  expect([program, existsSync(path)]).toEqual([expect.stringContaining('/talosctl/1.12.6/'), false]);
});

chapter('the node remembers its DHCP address, and destroy returns it there', async () => {
  const env = confirming('homelab', WITHOUT_SSH);
  const withoutFirstAddress = { ...settings, 'control-planes': [solo] };
  const { v1alpha1 } = await readOnTalos(solo.address, 'machineconfigs');
  expect(v1alpha1).toContain(`homelab-k8s/installed-from: ${addressOf('h1')}`);
  await expectExit(0, 'destroy', withoutFirstAddress, env);
  await expectMaintenance(addressOf('h1'));
});

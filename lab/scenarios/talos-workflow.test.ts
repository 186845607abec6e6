// One Talos node with a static address, through the action. The tests build on one another.
import { existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { afterAll, expect } from '@jest/globals';
import { stringify } from 'yaml';
import { addressOf, execute, wipeEverything } from './support/lab.ts';
import { confirming, expectDrift, expectExit } from './support/product.ts';
import { BOOTSTRAP_STACK, pulumi } from './support/pulumi.ts';
import { story } from './support/story.ts';
import { bootTalos, expectMaintenance, KUBERNETES_VERSION, WITHOUT_SSH } from './support/talos.ts';

const chapter = story();
const solo = { name: 'solo', address: '10.77.0.71' };
const talos = { 'kubernetes-version': KUBERNETES_VERSION, network: { subnet: '10.77.0.0/24', gateway: '10.77.0.1' } };
const settings = {
  distribution: 'talos',
  'control-planes': [{ ...solo, talos: { 'first-address': addressOf('h1') } }],
  talos,
  timeout: '2m',
};
const withoutFirstAddress = { ...settings, 'control-planes': [solo] };

afterAll(wipeEverything);

chapter('a patch with which Talos cannot boot fails the run, with the reason from its log', async () => {
  await wipeEverything();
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
  expect(await pulumi(`stack output talosconfig --show-secrets --stack ${BOOTSTRAP_STACK}`)).toContain(solo.address);
});

chapter('without that patch it boots at its static address, and later steps and jobs have talosctl', async () => {
  const files = mkdtempSync(`${process.env.HOME}/repository-`);
  writeFileSync(`${files}/cluster.yaml`, stringify(settings));

  const log = await execute('run-workflow', ['lab/scenarios/workflows/talos.yml'], { env: { LAB_REPOSITORY: files } });
  expect(log).toContain('recover: it has not finished booting');
  expect(log).toContain('talosconfig: ***');
  expect(log).toContain('10.77.0.71/24');
  const [, program, path] = /talosctl: (\/\S+), with (\S+), mode 600/.exec(log) ?? [];
  expect([program, existsSync(path)]).toEqual([expect.stringContaining('/talosctl/1.12.6/'), false]);
});

chapter("a user volume whose disk is missing fails up before the add-ons, in Talos's words, and is drift", async () => {
  const provisioning = { diskSelector: { match: '!system_disk' }, minSize: '10GiB' };
  const patches = [{ apiVersion: 'v1alpha1', kind: 'UserVolumeConfig', name: 'data', provisioning }];
  const withVolume = { ...withoutFirstAddress, talos: { ...talos, patches }, timeout: '5s' };
  const manifests = [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'photos' } }];
  const { errors, steps } = await expectExit(1, 'up', { ...withVolume, manifests }, WITHOUT_SSH);
  expect(errors).toMatch(/^solo: .*u-data is not mounted at \/var\/mnt\/data \(failed: no disks matched selector/);
  expect(steps).toEqual(['update solo']);
  await expectDrift(withVolume, WITHOUT_SSH, [/^hosts manual solo: the volume u-data is not mounted/]);
});

chapter('without first-address, rebuild refuses to erase the static address, and destroy erases it', async () => {
  const env = confirming('homelab', WITHOUT_SSH);
  const { errors } = await expectExit(3, 'rebuild', withoutFirstAddress, { ...env, HOMELAB_K8S_NODES: 'all' });
  expect(errors).toContain(`DHCP last gave it ${addressOf('h1')}`);
  await expectExit(0, 'destroy', withoutFirstAddress, env);
  await expectMaintenance(addressOf('h1'));
});

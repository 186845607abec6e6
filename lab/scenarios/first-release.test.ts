// Clusters, states and backups that the first release made are taken over by today's bundle.
import { mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect } from '@jest/globals';
import { addressOf, execute, touches, VIP, wipeEverything } from './support/lab.ts';
import { clusterId, confirming, expectExit, expectNoDrift, kubectl, readyNodes } from './support/product.ts';
import { story } from './support/story.ts';
import { bootTalos, KUBERNETES_VERSION, onTalos, TALOSCONFIG, WITHOUT_SSH } from './support/talos.ts';
import { BOOTSTRAP_STACK, pulumi } from './support/pulumi.ts';

const FIRST_RELEASE = '847a5b4';
const folder = mkdtempSync(`${process.env.HOME}/first-release-`);
/** With these variables, the command is the first release's. */
const released = { PATH: `${folder}:${process.env.PATH}` };

const restoring = (snapshot: string, env = {}) => confirming('homelab', { ...env, HOMELAB_K8S_SNAPSHOT: snapshot });
const write = (name: string) => kubectl(`create configmap ${name}`);
const written = async () => (await kubectl('get configmaps --output name')).match(/early|late/g);

beforeAll(async () => {
  await execute('git', ['archive', `--output=${folder}/bundle.tar`, FIRST_RELEASE, 'dist', 'package.json']);
  await execute('tar', ['--extract', '--file', `${folder}/bundle.tar`, '--directory', folder]);
  symlinkSync('dist/homelab-k8s.js', `${folder}/homelab-k8s`);
});
afterAll(wipeEverything);

describe('k3s with add-ons', () => {
  const chapter = story();
  const hosts = ['h1', 'h4'];
  const env = { WORD: 'chart-secret-4711' };
  const settings = {
    'control-planes': [addressOf('h1')],
    workers: [{ address: addressOf('h4'), labels: { rack: 'a' } }],
    'api-vip': VIP,
    longhorn: true,
    nfs: 'nas.home.example:/mnt/tank/k8s',
    'cert-manager': true,
    'load-balancer-pool': '10.77.0.50-10.77.0.59',
    'ingress-vip': '10.77.0.49',
    charts: [
      {
        name: 'hello',
        chart: 'oci://registry.example.org/charts/hello',
        version: '1.1.0',
        values: { message: { env: 'WORD' } },
      },
    ],
    timeout: '4m',
  };
  const pods = () =>
    kubectl(
      'get pods --all-namespaces --field-selector status.phase=Running --output jsonpath={.items[*].metadata.uid}',
    );
  let id: string;
  let backup: string;

  chapter(
    'up restarts no node or pod and changes only the add-ons that preview names, and drift is then clean',
    async () => {
      await wipeEverything();
      await expectExit(0, 'up', settings, { ...env, ...released });
      await write('early');
      [{ name: backup }] = (await expectExit(0, 'backup', settings, { ...env, ...released })).report.backups;
      id = await clusterId();
      const before = [await touches(hosts), await pods()];

      const planned = (await expectExit(0, 'preview', settings, env)).steps;
      expect(planned).toEqual(['update ingress']);
      expect((await expectExit(0, 'up', settings, env)).steps.toSorted()).toEqual(planned.toSorted());
      expect([await touches(hosts), await pods()]).toEqual(before);
      await expectNoDrift(settings, env);
    },
  );

  chapter("the first release's backup restores", async () => {
    await write('late');
    await expectExit(0, 'restore', settings, restoring(backup, env));
    expect([await written(), await clusterId(), await readyNodes()]).toEqual([['early'], id, hosts]);
  });

  chapter('destroy takes a backup, which brings the cluster back by the steps that the run names', async () => {
    await write('late');
    const { findings, steps } = await expectExit(0, 'destroy', settings, confirming('homelab', env));
    expect(steps[0]).toBe('backup homelab');
    const [, snapshot] = /run `restore` with `snapshot: (\S+-before-destroy)`/.exec(findings) ?? [];
    await expectExit(0, 'restore', settings, restoring(snapshot, env));
    expect([await written(), await clusterId()]).toEqual([['early', 'late'], id]);
  });
});

describe('Talos', () => {
  const chapter = story();
  const address = addressOf('h1');
  const settings = {
    distribution: 'talos',
    'control-planes': [{ name: 'h1', address }],
    talos: { 'kubernetes-version': KUBERNETES_VERSION },
    timeout: '3m',
  };
  const bootAndConfiguration = () =>
    Promise.all([
      onTalos(address, 'read', '/proc/sys/kernel/random/boot_id'),
      onTalos(address, 'get', 'machineconfigs'),
    ]);
  let backup: string;

  chapter('up changes nothing, and drift is clean', async () => {
    await wipeEverything();
    await bootTalos(['h1']);
    await expectExit(0, 'up', settings, { ...WITHOUT_SSH, ...released });
    writeFileSync(TALOSCONFIG, await pulumi(`stack output talosconfig --show-secrets --stack ${BOOTSTRAP_STACK}`));
    await write('early');
    [{ name: backup }] = (await expectExit(0, 'backup', settings, { ...WITHOUT_SSH, ...released })).report.backups;
    const before = await bootAndConfiguration();

    expect((await expectExit(0, 'up', settings, WITHOUT_SSH)).steps).toEqual([]);
    expect(await bootAndConfiguration()).toEqual(before);
    await expectNoDrift(settings, WITHOUT_SSH);
  });

  chapter("the first release's backup restores", async () => {
    await write('late');
    await expectExit(0, 'restore', settings, restoring(backup, WITHOUT_SSH));
    expect(await written()).toEqual(['early']);
  });
});

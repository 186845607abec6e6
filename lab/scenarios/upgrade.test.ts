import { expect, test } from '@jest/globals';
import { eventually, waitOn } from './support/lab.ts';
import { begin, cordonedNodes, expectExit, killAt, kubectl, kubeObject, up } from './support/product.ts';
import {
  askForVersion,
  leaveCluster,
  NODES,
  OLD_VERSION,
  SETTINGS,
  takeCluster,
  VERSION,
} from './support/shared-cluster.ts';
import { whileWriting } from './support/writer.ts';

const BINARY_NOTE = '/etc/rancher/k3s/homelab-k8s/binary';
const IS_STARTING_NEW_VERSION = `grep -qF ${VERSION} ${BINARY_NOTE} && [ /run/homelab-k8s.started-with -nt ${BINARY_NOTE} ]`;

test('an upgrade that is killed while a server restarts is finished, while a client writes', async () => {
  await takeCluster(SETTINGS, OLD_VERSION);
  askForVersion(VERSION);
  await kubectl('create deployment web --image localhost/busybox:lab --replicas 0');
  await kubectl(
    'patch deployment web --patch {"spec":{"replicas":3,"template":{"spec":{"terminationGracePeriodSeconds":1}}}}',
  );
  await kubectl('cordon h4');

  await whileWriting(async () => {
    const { log } = await killAt('h2: upgrade:', begin('up', SETTINGS), () => waitOn('h2', IS_STARTING_NEW_VERSION));
    expect(log).toMatch(/homelab: wrote \S+-before-upgrade\.backup[^]*h1: drain:/);
    expect(await eventually(cordonedNodes)).toBe('node/h2\nnode/h4');

    const { report } = await up(SETTINGS);
    expect(report.nodes.map(({ version }: { version: string }) => version)).toEqual(NODES.map(() => VERSION));
  });
  expect(await cordonedNodes()).toBe('node/h4');
  await kubectl('uncordon h4');

  const { errors } = await expectExit(3, 'up', SETTINGS, { HOMELAB_K8S_K3S_VERSION: '1.34.3' });
  expect(errors).toMatch(/etcd is 3\.5\.\d+, .* only 3\.5\.26 or later/);
  await eventually(async () => expect((await kubeObject('deployment/web')).status.readyReplicas).toBe(3));
  await kubectl('delete deployment web');
  leaveCluster();
});

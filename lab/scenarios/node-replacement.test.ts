// Nodes are swapped, rebuilt and removed.
import { expect, test } from '@jest/globals';
import { etcdMembers, etcdNodes, eventually, expectUntouched, lab, onEach, touches } from './support/lab.ts';
import { clusterId, confirming, cordonedNodes, expectExit, kubectl, readyNodes, up } from './support/product.ts';
import {
  leaveCluster,
  NODES,
  SETTINGS,
  takeCluster,
  testOnCluster,
  TWO_CONTROL_PLANES,
  withControlPlanes,
} from './support/shared-cluster.ts';
import { whileWriting } from './support/writer.ts';

const SWAPPED = withControlPlanes(['h2', 'h3', 'h5']);
const rebuilding = (nodes: string) => confirming(nodes, { HOMELAB_K8S_NODES: nodes });

testOnCluster('a drain that a disruption budget blocks names the pod, and the node is uncordoned', async () => {
  await eventually(() => kubectl('run guarded --image localhost/busybox:lab --overrides {"spec":{"nodeName":"h4"}}'));
  await kubectl('create poddisruptionbudget guard --selector run=guarded --min-available 1');
  const [before] = await Promise.all([touches(NODES), kubectl('wait --for condition=Ready pod/guarded --timeout 90s')]);

  const { errors } = await expectExit(1, 'rebuild', { ...SETTINGS, timeout: '12s' }, rebuilding('h4'));
  expect(errors).toMatch(/^h4: drain failed[^]*default\/guarded: .*disruption budget guard/);
  expect([await cordonedNodes(), await touches(NODES)]).toEqual(['', before]);
  await kubectl('delete poddisruptionbudget/guard pod/guarded --force');
});

test('a control plane is swapped for another, while a client writes', async () => {
  await takeCluster();
  const { steps } = await whileWriting(() => up(SWAPPED, confirming('h1')));
  expect(steps.filter((step: string) => !/^(install|update)/.test(step))).toEqual([
    'backup homelab',
    'join h5',
    'drain h1',
    'retire h1',
    'wipe h1',
    'forget h1',
  ]);
  expect([await etcdNodes('h2'), await readyNodes()]).toEqual([
    ['h2', 'h3', 'h5'],
    ['h2', 'h3', 'h4', 'h5'],
  ]);
  await expectUntouched(['h1']);
  leaveCluster(SWAPPED);
});

test('rebuild wipes and joins nodes while a client writes, and accepts a new host key', async () => {
  await takeCluster(SWAPPED);
  const [id, members] = await Promise.all([clusterId(), etcdMembers('h5'), lab(['wipe', 'h4'])]);

  const { steps } = await whileWriting(() => expectExit(0, 'rebuild', SWAPPED, rebuilding('h3,h4')));
  expect(steps.filter((step: string) => /join|wipe/.test(step))).toEqual(['join h4', 'wipe h3', 'join h3']);
  expect((await etcdMembers('h5')).map((name: string) => members.includes(name))).toEqual([true, false, true]);
  expect([await clusterId(), await readyNodes()]).toEqual([id, ['h2', 'h3', 'h4', 'h5']]);
  expect((await expectExit(0, 'preview', SWAPPED)).steps).toEqual([]);
  leaveCluster(SWAPPED);
});

test('a dead control plane is removed from etcd and from the Nodes', async () => {
  await takeCluster(SWAPPED);
  await lab(['power-off', 'h3']);
  // h3 may have been etcd's leader.
  await eventually(() => onEach(['h2', 'h5'], 'k3s kubectl get nodes && k3s kubectl get --raw /readyz'));

  const { steps, findings } = await up(TWO_CONTROL_PLANES, confirming('h3'));
  expect(steps.filter((step: string) => !step.startsWith('update'))).toEqual(['backup homelab', 'forget h3']);
  expect(findings).toMatch(/h3: cannot be wiped .* may still hold the cluster's secrets/);
  expect(await etcdNodes('h2')).toEqual(['h2', 'h5']);
  expect(await kubectl('get nodes --output name')).toBe('node/h2\nnode/h4\nnode/h5');
  leaveCluster(TWO_CONTROL_PLANES);
});

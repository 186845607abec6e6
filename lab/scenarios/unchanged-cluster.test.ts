// The commands that change nothing.
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { expect } from '@jest/globals';
import { addressOf, contentsOf, CONTROL_PLANES, execute, STATE, touches, VIP } from './support/lab.ts';
import { expectExit, expectNoDrift, KUBECONFIG, readyNodes, up } from './support/product.ts';
import { NODES, SETTINGS, testOnCluster, withControlPlanes } from './support/shared-cluster.ts';

const FLAGS = `--control-planes ${CONTROL_PLANES.map(addressOf).join(',')} --api-vip ${VIP}`;

testOnCluster('drift, preview and a second up, in any node order, restart nothing and write nothing', async () => {
  const [state, nodes] = [contentsOf(STATE), await touches(NODES)];
  expect(nodes.files.h1).toMatch(/config\.yaml [^]*k3s\.service [^]*kube-vip/);
  expect(nodes.starts.h4).toMatch(/^\d+$/);

  const reordered = withControlPlanes(CONTROL_PLANES.toReversed());
  const [drift, preview] = await Promise.all([expectNoDrift(SETTINGS), expectExit(0, 'preview', reordered)]);
  expect(drift.findings).toMatch(/^state: only this runner's disk holds/m);
  expect(preview.steps).toEqual([]);
  expect(contentsOf(STATE)).toBe(state);

  const { report } = await up(reordered);
  expect(report).toMatchObject({ changed: false, steps: [], errors: [], endpoint: `https://${VIP}:6443` });
  expect(await touches(NODES)).toEqual(nodes);
  expect(await readyNodes()).toEqual(NODES);
  expect(statSync(KUBECONFIG).mode & 0o777).toBe(0o600);
});

testOnCluster('drift fails without a verdict when it cannot read the state or reach a node', async () => {
  const results = await Promise.all([
    expectExit(1, 'drift', SETTINGS, { HOMELAB_K8S_STATE_PASSPHRASE: 'another' }),
    expectExit(1, 'drift', { 'control-planes': [`${addressOf('h1')}:2222`] }),
  ]);
  expect(results.map(({ report }) => report.drift)).toEqual([undefined, undefined]);
});

testOnCluster('kubeconfig prints or writes credentials that work', async () => {
  rmSync(KUBECONFIG);
  const [printed] = await Promise.all([
    execute('homelab-k8s', ['kubeconfig', ...FLAGS.split(' ')]),
    expectExit(0, 'kubeconfig', SETTINGS),
  ]);
  expect(JSON.parse(printed).clusters[0].cluster.server).toBe(`https://${VIP}:6443`);
  expect(readFileSync(KUBECONFIG, 'utf8').trim()).toBe(printed);
  expect(await readyNodes()).toEqual(NODES);
});

testOnCluster('shell has kubectl, Helm and credentials but no secrets, and leaves nothing behind', async () => {
  const input = `kubectl get nodes -o name; command -v kubectl; command -v helm
    env | grep -o -e '^HOMELAB_K8S_[^=]*=' -e '^KUBECONFIG=.*'; exit 7`;
  const printed = await execute('sh', ['-c', `SHELL=sh homelab-k8s shell ${FLAGS}; echo "status $?"`], { input });

  expect(printed).toMatch(/^node\/h1\n[^]*homelab-k8s\/kubectl\/.*\n.*homelab-k8s\/helm\/[^]*status 7$/);
  expect(printed).toContain('HOMELAB_K8S_SSH_USER=');
  expect(printed).not.toMatch(/HOMELAB_K8S_(SSH_PRIVATE_KEY|STATE_PASSPHRASE)/);
  const [, path] = /^KUBECONFIG=(.+)/m.exec(printed) ?? [];
  expect(path).toMatch(/homelab-k8s-\w+\/kubeconfig$/);
  expect(existsSync(path)).toBe(false);
});

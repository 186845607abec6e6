import { existsSync, readFileSync, statSync } from 'node:fs';
import { expect } from '@jest/globals';
import { addressOf, CONTROL_PLANES, execute, HOSTS, on, onEach, startTimes, touches } from './support/lab.ts';
import {
  expectExit,
  KUBECONFIG,
  kubectl,
  kubeObject,
  onUsualCluster,
  readyNodes,
  up,
  usual,
} from './support/product.ts';

const withConfig = (config: object) => ({ ...usual, k3s: { config } });

onUsualCluster('situation 10: a second up, in any order, restarts nothing and writes nothing', async () => {
  const before = await touches();
  const reordered = {
    ...usual,
    'control-planes': usual['control-planes'].toReversed(),
    workers: usual.workers.toReversed(),
  };
  expect((await expectExit(0, 'preview', reordered)).steps).toEqual([]);
  const { report } = await up(reordered);

  expect(report).toMatchObject({ changed: false, steps: [], errors: [], endpoint: 'https://10.77.0.10:6443' });
  expect(before.files.h1).toMatch(/config\.yaml [^]*k3s\.service [^]*kube-vip/);
  expect(before.starts.h5).toMatch(/^\d+$/);
  expect(await touches()).toEqual(before);
  expect(await readyNodes()).toEqual(HOSTS);
  expect(statSync(KUBECONFIG).mode & 0o777).toBe(0o600);
});

onUsualCluster('kubeconfig prints credentials that work, and Secrets are encrypted in etcd', async () => {
  const flags = ['--control-planes', usual['control-planes'].join(','), '--api-vip', usual['api-vip']];
  const printed = await execute('homelab-k8s', ['kubeconfig', ...flags]);
  expect(JSON.parse(printed).clusters[0].cluster.server).toBe('https://10.77.0.10:6443');
  await expectExit(0, 'kubeconfig');
  expect(readFileSync(KUBECONFIG, 'utf8').trim()).toBe(printed);

  await kubectl('create secret generic canary --from-literal word=plainly-visible');
  const tls = '/var/lib/rancher/k3s/server/tls/etcd';
  const stored = await on(
    'h2',
    `/opt/lab/runtime/bin/etcdctl --cacert ${tls}/server-ca.crt --cert ${tls}/client.crt --key ${tls}/client.key get /registry/secrets/default/canary`,
  );
  expect(stored).toContain('k8s:enc:');
  expect(stored).not.toContain('plainly-visible');
  await kubectl('delete secret canary');
});

onUsualCluster('shell has kubectl, Helm and credentials but no secrets, and leaves nothing behind', async () => {
  const flags = `--control-planes ${usual['control-planes'].join(',')} --api-vip ${usual['api-vip']}`;
  const input = `kubectl get nodes -o name; command -v kubectl; command -v helm
    env | grep -o -e '^HOMELAB_K8S_[^=]*=' -e '^KUBECONFIG=.*'; exit 7`;
  const printed = await execute('sh', ['-c', `SHELL=sh homelab-k8s shell ${flags}; echo "status $?"`], { input });

  expect(printed).toMatch(/^node\/h1\n[^]*homelab-k8s\/kubectl\/.*\n.*homelab-k8s\/helm\/[^]*status 7$/);
  expect(printed).toContain('HOMELAB_K8S_SSH_USER=');
  expect(printed).not.toMatch(/HOMELAB_K8S_(SSH_PRIVATE_KEY|STATE_PASSPHRASE)/);
  const [, path] = /^KUBECONFIG=(.+)/m.exec(printed) ?? [];
  expect(path).toMatch(/homelab-k8s-\w+\/kubeconfig$/);
  expect(existsSync(path)).toBe(false);
});

onUsualCluster('situation 11: a new setting restarts the control planes one at a time, then the workers', async () => {
  const changed = withConfig({ 'kubelet-arg': ['max-pods=99'] });
  const before = await touches();
  const previewed = await expectExit(0, 'preview', changed);
  expect(previewed.report.steps[0]).toMatchObject({
    disturbs: 'control-plane',
    reason: 'config.yaml differs in kubelet-arg',
  });
  expect(await touches()).toEqual(before);

  const { steps } = await up(changed);
  expect(steps.toSorted()).toEqual(previewed.steps);
  expect(previewed.steps).toEqual(HOSTS.map((host) => `restart ${host}`));
  expect((await kubeObject('node/h5')).status.capacity.pods).toBe('99');

  // The hosts share one monotonic clock, so their times compare.
  const shown = await onEach(
    HOSTS,
    'systemctl show --value -p ActiveExitTimestampMonotonic,ActiveEnterTimestampMonotonic "k3s*"',
  );
  const [h1, h2, h3, h4, h5] = HOSTS.map((host) =>
    shown[host]
      .split('\n')
      .map(Number)
      .sort((a: number, b: number) => a - b),
  );
  const events = [...h1, ...h2, ...h3, Math.min(h4[0], h5[0])];
  expect(events).toEqual(events.toSorted((a, b) => a - b));
  await up();
});

onUsualCluster(
  'situation 11: files edited by hand are put right, also when only the running service shows it',
  async () => {
    await Promise.all([
      on(
        'h1',
        'rm /usr/local/bin/k3s-killall.sh && chmod 644 /etc/rancher/k3s/config.yaml && systemctl disable --quiet k3s',
      ),
      on('h2', 'echo "debug: true" >>/etc/rancher/k3s/config.yaml'),
      on(
        'h4',
        'cd /etc/rancher/k3s && cp config.yaml /root && echo "debug: true" >>config.yaml && systemctl restart k3s-agent && cp /root/config.yaml .',
      ),
      on('h5', 'cd /usr/local/bin && cp k3s edited && echo >>edited && mv edited k3s'),
    ]);
    const untouched = await startTimes(['h1', 'h3']);
    const { steps, report } = await up();

    expect(steps.toSorted()).toEqual(['install h5', 'restart h2', 'restart h4', 'restart h5', 'update h1']);
    expect(JSON.stringify(report.steps)).toContain('the service still runs an older configuration');
    expect(await startTimes(['h1', 'h3'])).toEqual(untouched);
    expect((await expectExit(0, 'preview')).steps).toEqual([]);
  },
);

onUsualCluster('situation 12: labels and taints change through the API, and those of others stay', async () => {
  await kubectl('label node h4 theirs=kept');
  await kubectl('taint node h4 theirs=kept:PreferNoSchedule');
  const before = await touches();

  const labels = { env: 'prod', 'node-role.kubernetes.io/worker': 'true' };
  const marked = {
    ...usual,
    workers: [{ address: addressOf('h4'), labels, taints: ['gpu:NoSchedule'] }, addressOf('h5')],
  };
  expect((await up(marked)).steps).toEqual(['label h4']);
  const node = await kubeObject('node/h4');
  expect(node.metadata.labels).toMatchObject({ ...labels, theirs: 'kept' });
  expect(node.spec.taints.map(({ key }: { key: string }) => key)).toEqual(['theirs', 'gpu']);

  expect((await up()).steps).toEqual(['label h4']);
  const after = await kubeObject('node/h4');
  expect(Object.keys(after.metadata.labels)).not.toContain('env');
  expect(after.spec.taints).toEqual([{ key: 'theirs', value: 'kept', effect: 'PreferNoSchedule' }]);
  expect(await touches()).toEqual(before);
  await kubectl('taint node h4 theirs-');
  await kubectl('label node h4 theirs-');
});

onUsualCluster(
  'situation 13: a configuration that the first control plane rejects is taken back and goes no further',
  async () => {
    const original = await on('h1', 'cat /etc/rancher/k3s/config.yaml');
    const others = await touches(HOSTS.slice(1));
    const { steps, errors } = await expectExit(1, 'up', withConfig({ 'kubelet-arg': ['no-such-flag=1'] }));

    expect(steps).toEqual(['restart h1 (failed)', ...HOSTS.slice(1).map((host) => `restart ${host} (skipped)`)]);
    expect(errors).toMatch(/^h1: restart failed: k3s keeps exiting[^]*no-such-flag[^]*old configuration was put back/);
    expect(await on('h1', 'cat /etc/rancher/k3s/config.yaml')).toBe(original);
    expect(await touches(HOSTS.slice(1))).toEqual(others);
    expect((await up()).steps).toEqual([]);
  },
);

onUsualCluster('situations 14, 30 and 34: what cannot change is refused', async () => {
  const before = await touches();
  const immutable = await expectExit(
    3,
    'up',
    { ...usual, 'pod-cidr': '10.50.0.0/16' },
    { HOMELAB_K8S_K3S_TOKEN: 'another-token' },
  );
  expect(immutable.errors).toMatch(/^pod-cidr: .*`rebuild` with `nodes: all`.*\nk3s-token: /);

  const absent = await expectExit(3, 'up', { 'control-planes': usual['control-planes'] });
  expect(absent.errors).toMatch(/^workers: is absent or empty, but the cluster has h4 and h5.*\napi-vip: is absent/);

  const older = await expectExit(3, 'up', usual, { HOMELAB_K8S_K3S_VERSION: '1.33.4' });
  expect(older.errors).toMatch(/cannot go back to v1\.33\.4/);
  expect(await touches()).toEqual(before);
});

onUsualCluster('situation 15: a certificate with under 90 days left is renewed', async () => {
  const tls = '/var/lib/rancher/k3s/server/tls';
  const sign = `openssl x509 -in client-admin.crt -CA client-ca.crt -CAkey client-ca.key -days 30 -out short && mv short client-admin.crt`;
  await on('h3', `cd ${tls} && ${sign}`);
  const others = await startTimes(CONTROL_PLANES.slice(0, 2));

  const { report } = await up();
  expect(report.steps).toMatchObject([{ subject: 'h3', verb: 'restart', reason: 'a certificate expires in 29 days' }]);
  expect(await on('h3', `openssl x509 -in ${tls}/client-admin.crt -checkend ${300 * 86400}`)).toContain(
    'will not expire',
  );
  expect(await startTimes(CONTROL_PLANES.slice(0, 2))).toEqual(others);
});

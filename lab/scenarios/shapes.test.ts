// Clusters other than the usual one.
import { existsSync } from 'node:fs';
import { expect } from '@jest/globals';
import {
  addressOf,
  etcdMembers,
  eventually,
  execute,
  lab,
  loseState,
  on,
  onEach,
  startTimes,
  touches,
  VIP,
} from './support/lab.ts';
import { expectExit, kubeObject, onEmptyHosts, readyNodes, runWorkflow, up } from './support/product.ts';

onEmptyHosts('situations 3, 6, 7 and 25: one control plane with a worker off, which then grows', async () => {
  const small = {
    'control-planes': ['first=root@10.77.0.11'],
    workers: [
      { address: addressOf('h4'), labels: { rack: 'attic' }, taints: ['dedicated=infra:NoSchedule'] },
      addressOf('h5'),
    ],
    'api-names': ['10.77.0.11', 'k8s.home.example'],
    'schedule-on-control-planes': false,
    k3s: {
      config: { 'data-dir': '/var/lib/elsewhere/k3s', disable: ['traefik'] },
      workers: { 'kubelet-arg': ['max-pods=77'] },
      registries: { mirrors: { 'docker.io': { endpoint: ['http://10.77.0.1:5000'] } } },
      'air-gap': true,
    },
    hooks: {
      'before-join': [
        { run: `test ! -e /etc/rancher/k3s/config.yaml\necho 'it'"'"'s $HOME' "$(id -un)" >>/root/hook.log` },
        { run: 'echo worker >>/root/hook.log', on: 'workers' },
      ],
    },
    timeout: '3m',
  };
  const fromFolder = { HOMELAB_K8S_MIRROR: process.env.LAB_MIRROR_FOLDER };

  await lab(['power-off', 'h5']);
  const first = await expectExit(1, 'up', small, fromFolder);
  expect(first.errors).toMatch(/^10\.77\.0\.15: does not answer[^\n]*$/);
  expect(await readyNodes()).toEqual(['first', 'h4']);
  expect(await etcdMembers('h1')).toEqual([expect.stringMatching(/^first-/)]);

  const worker = await kubeObject('node/h4');
  expect(worker.metadata.labels.rack).toBe('attic');
  expect(worker.spec.taints).toEqual([{ key: 'dedicated', value: 'infra', effect: 'NoSchedule' }]);
  expect(worker.status.capacity.pods).toBe('77');
  expect((await kubeObject('node/first')).spec.taints).toEqual([
    { key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' },
  ]);
  expect(await on('h4', 'ctr --namespace k8s.io images list --quiet')).toContain('localhost/airgap:lab');
  expect(await on('h4', 'grep -r 10.77.0.1:5000 /var/lib/elsewhere/k3s/agent/etc/containerd')).toContain('docker.io');
  expect(
    await on('h1', 'openssl s_client -connect 127.0.0.1:6443 </dev/null 2>&1 | openssl x509 -noout -text'),
  ).toContain('DNS:k8s.home.example');

  await lab(['power-on', 'h5']);
  const before = await startTimes(['h1', 'h4']);
  const two = { ...small, 'control-planes': [...small['control-planes'], addressOf('h2')] };
  expect((await up(two, fromFolder)).findings).toMatch(/control-planes: 2 is an even number/);
  expect(await readyNodes()).toEqual(['first', 'h2', 'h4', 'h5']);
  expect(await etcdMembers('h1')).toHaveLength(2);
  expect(await startTimes(['h1', 'h4'])).toEqual(before);
  expect(await onEach(['h1', 'h4'], 'cat /root/hook.log')).toEqual({
    h1: "it's $HOME root",
    h4: "it's $HOME root\nworker",
  });

  const failing = { ...two, hooks: { 'before-join': [{ run: 'echo no luck; exit 7', on: 'workers' }] } };
  expect((await expectExit(1, 'up', failing, fromFolder)).errors).toMatch(
    /h4: run-hook failed: no luck\n\(exit status 7\)/,
  );
});

onEmptyHosts('IPv6 addresses, for SSH, the nodes and the VIP', async () => {
  const settings = {
    'control-planes': ['[fd77::11]:22'],
    workers: ['FD77:0::12'],
    'api-vip': 'fd77::10',
    timeout: '3m',
  };
  const { report } = await up(settings);
  expect(report.endpoint).toBe('https://[fd77::10]:6443');
  expect(await readyNodes()).toEqual(['h1', 'h2']);
  expect((await kubeObject('node/h2')).status.addresses).toContainEqual({ type: 'InternalIP', address: 'fd77::12' });
  expect((await up(settings)).steps).toEqual([]);
});

onEmptyHosts(
  'situations 16, 23 and 41: two clusters side by side keep their versions and are never mixed',
  async () => {
    const elsewhere = { HOMELAB_K8S_STATE_BACKEND: `${process.env.HOME}/state-${Date.now()}` };
    const one = { 'control-planes': [addressOf('h1')] };
    const other = { 'control-planes': [addressOf('h2')] };
    await Promise.all([up(one, { HOMELAB_K8S_K3S_VERSION: '1.33.4' }), up(other, elsewhere)]);
    const before = await touches(['h1', 'h2']);

    const kept = await up(one, { HOMELAB_K8S_K3S_VERSION: '' });
    expect(kept.report.nodes[0].version).toBe('v1.33.4+k3s1');
    expect(kept.findings).toMatch(/keeps v1\.33\.4\+k3s1; this release pins the newer/);

    const both = await expectExit(3, 'up', { 'control-planes': [addressOf('h1'), addressOf('h2')] });
    expect(both.errors).toMatch(/\(h1\) and \(h2\) disagree on the certificate authority/);
    expect((await expectExit(3, 'up', other)).errors).toMatch(/^state: .* but these hosts run the cluster/);
    expect((await expectExit(3, 'kubeconfig', other)).errors).toMatch(/^state: /);

    loseState();
    const renamed = await expectExit(3, 'up', {
      'cluster-name': 'shed',
      'control-planes': [addressOf('h3')],
      workers: [addressOf('h1')],
    });
    expect(renamed.errors).toMatch(/h1: belongs to another cluster, named homelab/);
    expect(await touches(['h1', 'h2'])).toEqual(before);
  },
);

onEmptyHosts("behind a jump host, the workflow's next step has kubectl until the post step", async () => {
  // The runner itself then has no way to the nodes, and their sshd forwards nothing.
  await onEach(['h1', 'h2'], 'echo AllowTcpForwarding no >/etc/ssh/sshd_config.d/closed.conf && systemctl restart ssh');
  const hidden = [VIP, addressOf('h1'), addressOf('h2')];
  const routes = (verb: string) =>
    Promise.all(hidden.map((address) => execute('ip', ['route', verb, 'prohibit', address])));
  await routes('add');
  const log = await runWorkflow('jump').finally(() => routes('delete'));

  expect(log.match(/\| h\d +Ready/g)).toHaveLength(2);
  expect(log).toMatch(/kubectl: \S+\/homelab-k8s\/kubectl\/1\.34\.3\//);
  expect(log).toMatch(/helm: \S+\/homelab-k8s\/helm\/\S+ lists \[/);
  expect(log).toMatch(
    /outputs: https:\/\/10\.77\.0\.10:6443 true \[\{"name":"h1","role":"control-plane","address":"10\.77\.0\.11"/,
  );

  const [, path, mode] = /kubeconfig: (\S+), mode (\d+)/.exec(log) ?? [];
  expect(mode).toBe('600');
  expect(existsSync(path)).toBe(false);
  const [, port] = /server: https:\/\/127\.0\.0\.1:(\d+)/.exec(log) ?? [];
  await eventually(async () => expect(await execute('ss', ['-Hltn', `sport = :${port}`])).toBe(''));
});

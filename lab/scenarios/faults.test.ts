// One cluster with unusual settings, built in spite of a bad mirror and faulty hosts. The tests build on one another.
import { mkdtempSync } from 'node:fs';
import { afterAll, beforeAll, expect } from '@jest/globals';
import { corruptMirror, sshProxy } from './support/faulty-network.ts';
import {
  addressOf,
  etcdMembers,
  eventually,
  expectUntouched,
  HOSTS,
  on,
  onEach,
  startTimes,
  useEmptyHosts,
} from './support/lab.ts';
import { expectExit, kubeObject, readyNodes, up } from './support/product.ts';
import { story } from './support/story.ts';

const MEBIBYTE = 2 ** 20;
const ADVICE = 'Fix the cause and run again';
const chapter = story();

// An empty cache, so that everything is downloaded.
const XDG_CACHE_HOME = mkdtempSync(`${process.env.HOME}/cache-`);
const fromFolder = { XDG_CACHE_HOME, HOMELAB_K8S_MIRROR: process.env.LAB_MIRROR_FOLDER };
const cut = await sshProxy('h2', { cutAfterBytes: 10 * MEBIBYTE });
const slow = await sshProxy('h5', { bytesPerSecond: 32 * MEBIBYTE });

const settings = {
  'control-planes': [`first=${addressOf('h1')}`],
  workers: [
    `h2=${cut.address}:${cut.port}`,
    addressOf('h3'),
    addressOf('h4'),
    {
      name: 'h5',
      user: 'root',
      address: slow.address,
      port: slow.port,
      labels: { rack: 'attic' },
      taints: ['dedicated=infra:NoSchedule'],
    },
  ],
  'api-names': [addressOf('h1'), 'k8s.home.example'],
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
      { run: 'if [ -e /root/fail ]; then echo no luck; exit 7; fi\necho worker >>/root/hook.log', on: 'workers' },
    ],
  },
  timeout: '3m',
};

/** A noisy login, a shell that is not bash, and a /tmp that runs nothing. */
const UNUSUAL_LOGIN = `set -e
  apt-get update -qq && apt-get install -qq tcsh >/dev/null
  chsh --shell /usr/bin/tcsh ubuntu
  printf 'echo Welcome\\nprintf "no new line"\\nsh -c "echo careful >&2"\\n' >/home/ubuntu/.tcshrc
  seq 500 >/etc/banner && echo 'Banner /etc/banner' >/etc/ssh/sshd_config.d/banner.conf && systemctl try-restart ssh
  mount -t tmpfs -o noexec tmp /tmp`;

beforeAll(() => useEmptyHosts(HOSTS));
afterAll(() => {
  cut.close();
  slow.close();
});

chapter('a download with the wrong digest is not used, and no node is changed', async () => {
  const mirror = await corruptMirror();
  const env = { XDG_CACHE_HOME, HOMELAB_K8S_MIRROR: mirror.url };
  const { errors } = await expectExit(1, 'up', { 'control-planes': [addressOf('h1')] }, env).finally(mirror.close);
  expect(errors).toMatch(/\/k3s has the SHA-256 \w+, but its checksum file says \w+\. It was not used/);
  await expectUntouched(['h1']);
});

chapter('a cut upload, a failing hook and a full disk are each named, and the other nodes are Ready', async () => {
  await Promise.all([
    on('h1', UNUSUAL_LOGIN),
    on('h3', 'touch /root/fail'),
    on('h4', 'mount -t tmpfs -o size=8m full /usr/local/bin'),
  ]);
  const { report } = await expectExit(1, 'up', settings, fromFolder);
  expect(
    Object.fromEntries(report.errors.map(({ subject, message }: Record<string, string>) => [subject, message])),
  ).toEqual({
    h2: expect.stringMatching(`^install failed: the connection was lost.*\n${ADVICE}`),
    h3: expect.stringMatching(/^run-hook failed: no luck\n\(exit status 7\)/),
    h4: expect.stringMatching(`^install failed: .*No space left on device[^]*${ADVICE}`),
  });
  expect(await readyNodes()).toEqual(['first', 'h5']);
  expect(await on('h4', 'ls -A /usr/local/bin')).toBe('');
});

chapter('the nodes have the names, labels, taints, images, registries and API names of the settings', async () => {
  expect(await etcdMembers('h1')).toEqual([expect.stringMatching(/^first-/)]);
  // A new Node may keep Kubernetes' not-ready taint for a few seconds after it is Ready.
  const taintsOf = async (name: string) => (await kubeObject(`node/${name}`)).spec.taints;
  await eventually(async () => {
    expect(await taintsOf('first')).toEqual([{ key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' }]);
    expect(await taintsOf('h5')).toEqual([{ key: 'dedicated', value: 'infra', effect: 'NoSchedule' }]);
  });
  const worker = await kubeObject('node/h5');
  expect(worker.metadata.labels.rack).toBe('attic');
  expect(worker.status.capacity.pods).toBe('77');
  expect(await on('h5', 'ctr --namespace k8s.io images list --quiet')).toContain('localhost/airgap:lab');
  expect(await on('h5', 'grep -r 10.77.0.1:5000 /var/lib/elsewhere/k3s/agent/etc/containerd')).toContain('docker.io');
  expect(
    await on('h1', 'openssl s_client -connect 127.0.0.1:6443 </dev/null 2>&1 | openssl x509 -noout -text'),
  ).toContain('DNS:k8s.home.example');
});

chapter('after the faults are fixed, up joins the rest, restarts no node and runs no hook twice', async () => {
  cut.fault = {};
  await Promise.all([on('h3', 'rm /root/fail'), on('h4', 'umount /usr/local/bin')]);
  const before = await startTimes(['h1', 'h5']);
  await up(settings, fromFolder);

  expect(await readyNodes()).toEqual(['first', 'h2', 'h3', 'h4', 'h5']);
  expect(await startTimes(['h1', 'h5'])).toEqual(before);
  expect(await on('h2', 'ls /usr/local/bin')).not.toContain('draft');
  expect(await onEach(['h1', 'h3', 'h5'], 'cat /root/hook.log')).toEqual({
    h1: "it's $HOME root",
    h3: "it's $HOME root\nworker",
    h5: "it's $HOME root\nworker",
  });
});

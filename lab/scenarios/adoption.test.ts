// Two clusters that were installed by hand, in the form that k3s's own installer leaves. The tests build on one another.
import { expect } from '@jest/globals';
import { parse } from 'yaml';
import { addressOf, etcdMembers, eventually, on, touches, useEmptyHosts } from './support/lab.ts';
import { confirming, expectExit, kubectl, readyNodes, up } from './support/product.ts';
import { story } from './support/story.ts';

const chapter = story();
const RELEASE = `${process.env.HOMELAB_K8S_MIRROR}/github.com/k3s-io/k3s/releases/download/v1.34.3%2Bk3s1/k3s`;
const settings = { 'control-planes': [addressOf('h1')], workers: [addressOf('h4')], timeout: '3m' };

async function installByHand(host: string, role: 'server' | 'agent', flags: string[], variables: string) {
  const service = role === 'server' ? 'k3s' : 'k3s-agent';
  const unit = `/etc/systemd/system/${service}.service`;
  const text = `[Install]
WantedBy=multi-user.target

[Service]
Type=notify
EnvironmentFile=-${unit}.env
KillMode=process
Delegate=yes
TimeoutStartSec=0
Restart=always
RestartSec=1s
ExecStart=/usr/local/bin/k3s \\
    ${role} \\
${flags.map((flag) => `\t'${flag}' \\\n`).join('')}
`;
  await on(host, `curl -fsS -o /usr/local/bin/k3s ${RELEASE} && chmod +x /usr/local/bin/k3s && cat >${unit}`, text);
  await on(host, `cat >${unit}.env && systemctl enable --quiet --now ${service}`, variables);
}

const awaitReady = (server: string, node: string) =>
  eventually(() => on(server, `k3s kubectl get nodes | grep -w Ready | grep -w ${node}`));

chapter('two clusters are never mixed, and flags that the settings lack are listed before any change', async () => {
  await useEmptyHosts(['h1', 'h2', 'h4']);
  const flags = '--cluster-init --cluster-cidr=10.50.0.0/16 --disable traefik --kubelet-arg max-pods=50'.split(' ');
  const token = "K3S_TOKEN='by-hand'\n";
  await Promise.all([
    installByHand('h1', 'server', flags, `${token}NO_PROXY='example.org'\n`),
    installByHand('h4', 'agent', ['--node-name', 'old-worker'], `${token}K3S_URL='https://${addressOf('h1')}:6443'\n`),
    installByHand('h2', 'server', [], ''),
  ]);
  await Promise.all([awaitReady('h1', 'h1'), awaitReady('h1', 'old-worker'), awaitReady('h2', 'h2')]);
  const createSecret = 'k3s kubectl create secret generic kept --from-literal word=kept';
  await Promise.all([on('h1', createSecret), on('h2', createSecret)]);
  const before = await touches(['h1', 'h2', 'h4']);

  const mixed = await expectExit(3, 'preview', { 'control-planes': [addressOf('h1'), addressOf('h2')] });
  expect(mixed.errors).toMatch(/\(h1\) and \(h2\) disagree on the certificate authority/);

  const { errors } = await expectExit(3, 'up', settings, confirming('homelab'));
  Object.assign(settings, parse(errors.replace(/^h1: .* Add to them:\n/, '')));
  expect(settings).toMatchObject({
    'pod-cidr': '10.50.0.0/16',
    k3s: { 'control-planes': { disable: ['traefik'], 'kubelet-arg': ['max-pods=50'] } },
  });
  expect(await touches(['h1', 'h2', 'h4'])).toEqual(before);
});

chapter('a server on SQLite moves to etcd with its data, and keeps a copy of its database', async () => {
  const { steps } = await up({ 'cluster-name': 'lone', 'control-planes': [addressOf('h2')] }, confirming('lone'));
  expect(steps).toEqual(['migrate h2']);
  expect(await etcdMembers('h2')).toHaveLength(1);
  expect(await kubectl('get secret kept --output name')).toBe('secret/kept');
  expect(await on('h2', 'ls /var/lib/rancher/k3s/aside/*/db && systemctl stop k3s')).toContain('state.db');
});

chapter('a cluster on etcd is adopted with its data, its node names and its proxy settings', async () => {
  const { steps } = await up(settings, confirming('homelab'));
  expect(steps.slice(0, 3)).toEqual(['backup homelab', 'adopt h1', 'adopt old-worker']);
  expect(await readyNodes()).toEqual(['h1', 'old-worker']);
  expect(await kubectl('get secret kept --output name')).toBe('secret/kept');
  expect(await on('h1', 'cat /etc/systemd/system/k3s.service.env')).toBe("NO_PROXY='example.org'");
  expect(await on('h1', 'cat /etc/rancher/k3s/config.yaml')).toContain('secrets-encryption: false');
  expect((await expectExit(0, 'preview', settings)).steps).toEqual([]);
});

chapter("an adopted node is known by its marker, and is not taken for another cluster's worker", async () => {
  const { errors } = await expectExit(3, 'preview', { ...settings, workers: [addressOf('h4'), addressOf('h2')] });
  expect(errors).toMatch(/h2: belongs to another cluster, named lone/);
});

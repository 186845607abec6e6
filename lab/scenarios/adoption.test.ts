// Clusters that were installed by hand, in the form that k3s's own installer leaves. One is then made afresh.
import { expect } from '@jest/globals';
import { parse } from 'yaml';
import { addressOf, etcdMembers, eventually, on, touches, wipeEverything } from './support/lab.ts';
import { clusterId, confirming, expectExit, kubectl, kubeObject, readyNodes, up } from './support/product.ts';
import { story } from './support/story.ts';

const chapter = story();
const RELEASE = `${process.env.HOMELAB_K8S_MIRROR}/github.com/k3s-io/k3s/releases/download/v1.34.3%2Bk3s1/k3s`;
const listed = { 'control-planes': [addressOf('h1')], workers: [addressOf('h4')], timeout: '3m' };
let settings: object = listed;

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
  await eventually(() =>
    on(
      role === 'server' ? host : 'h1',
      `k3s kubectl get nodes | grep -w Ready | grep -w ${host === 'h4' ? 'old-worker' : host}`,
    ),
  );
}

chapter(
  'situations 37 and 38: clusters of another installer are adopted with their data, one from SQLite',
  async () => {
    await wipeEverything();
    const flags = [
      '--cluster-init',
      '--cluster-cidr=10.50.0.0/16',
      '--disable',
      'traefik',
      '--kubelet-arg',
      'max-pods=50',
    ];
    await Promise.all([
      installByHand('h1', 'server', flags, "K3S_TOKEN='by-hand'\nNO_PROXY='example.org'\n"),
      installByHand(
        'h4',
        'agent',
        ['--node-name', 'old-worker'],
        `K3S_TOKEN='by-hand'\nK3S_URL='https://${addressOf('h1')}:6443'\n`,
      ),
      installByHand('h2', 'server', [], ''),
    ]);
    const keep = 'k3s kubectl create secret generic kept --from-literal word=kept';
    await Promise.all([on('h1', keep), on('h2', keep)]);
    const before = await touches(['h1', 'h4']);

    const { errors } = await expectExit(3, 'up', listed, confirming('homelab'));
    settings = { ...listed, ...parse(errors.replace(/^h1: .* Add to them:\n/, '')) };
    expect(settings).toMatchObject({
      'pod-cidr': '10.50.0.0/16',
      k3s: { 'control-planes': { disable: ['traefik'], 'kubelet-arg': ['max-pods=50'] } },
    });
    expect((await expectExit(3, 'up', settings)).errors).toMatch(
      /^homelab: is a cluster that this tool did not make[^]*confirm: homelab$/,
    );
    expect(await touches(['h1', 'h4'])).toEqual(before);

    const lone = await up({ 'cluster-name': 'lone', 'control-planes': [addressOf('h2')] }, confirming('lone'));
    expect(lone.steps).toEqual(['migrate h2']);
    expect(await etcdMembers('h2')).toHaveLength(1);
    expect(await kubectl('get secret kept --output name')).toBe('secret/kept');
    expect(await on('h2', 'ls /var/lib/rancher/k3s/aside/*/db && systemctl stop k3s')).toContain('state.db');

    const { steps } = await up(settings, confirming('homelab'));
    expect(steps.slice(0, 3)).toEqual(['backup homelab', 'adopt h1', 'adopt old-worker']);
    expect(await readyNodes()).toEqual(['h1', 'old-worker']);
    expect(await kubectl('get secret kept --output name')).toBe('secret/kept');
    expect(await on('h1', 'cat /etc/systemd/system/k3s.service.env')).toBe("NO_PROXY='example.org'");
    expect(await on('h1', 'cat /etc/rancher/k3s/config.yaml')).toContain('secrets-encryption: false');
    expect((await expectExit(0, 'preview', settings)).steps).toEqual([]);
  },
);

chapter(
  'rebuild with nodes: all makes the cluster afresh, add-ons included, and carries certificates over',
  async () => {
    await kubectl('create namespace cert-manager');
    await kubectl(
      'create secret generic letsencrypt-prod-account --namespace cert-manager --from-literal tls.key=account',
    );
    await kubectl('create secret generic site --from-literal tls.crt=issued');
    await kubectl('annotate secret site cert-manager.io/certificate-name=site');
    const id = await clusterId();
    const afresh = { ...listed, 'letsencrypt-email': 'me@example.org' };
    const all = { HOMELAB_K8S_NODES: 'all' };

    expect((await expectExit(3, 'rebuild', afresh, confirming('homelab'))).errors).toMatch(
      /^nodes: is required by rebuild/,
    );
    expect((await expectExit(3, 'rebuild', afresh, all)).errors).toMatch(/confirm: homelab$/);
    const { report } = await expectExit(0, 'rebuild', afresh, confirming('homelab', all));

    expect(report.clusterId).not.toBe(id);
    expect(report.addOns).toMatchObject([{ name: 'cert-manager', health: 'healthy' }]);
    expect((await kubeObject('node/h1')).spec.podCIDR).toMatch(/^10\.42\./);
    expect(await on('h1', 'cat /var/lib/rancher/k3s/server/token')).not.toContain('by-hand');
    expect(await kubectl('get secret kept --ignore-not-found')).toBe('');
    expect(atob((await kubeObject('secret/site')).data['tls.crt'])).toBe('issued');
    expect(atob((await kubeObject('--namespace cert-manager secret/letsencrypt-prod-account')).data['tls.key'])).toBe(
      'account',
    );
  },
);

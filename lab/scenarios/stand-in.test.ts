// Installs the stand-in for k3s by hand, as k3s's documentation describes, and walks into its traps.
// The tests build on one another.
import { createHash } from 'node:crypto';
import { beforeAll, expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { eventually, lab, on, wipeEverything } from './support/lab.ts';

const version = process.env.HOMELAB_K8S_K3S_VERSION ?? '';
const release = (wanted = version) =>
  `${process.env.HOMELAB_K8S_MIRROR}/github.com/k3s-io/k3s/releases/download/${encodeURIComponent(wanted)}`;
const data = '/var/lib/rancher/k3s';
const etcdTls = `${data}/server/tls/etcd`;
const etcdctl = `/opt/lab/runtime/bin/etcdctl --endpoints https://127.0.0.1:2379 \\
  --cacert ${etcdTls}/server-ca.crt --cert ${etcdTls}/client.crt --key ${etcdTls}/client.key`;
const vip = '10.77.0.10';

const servers = {
  token: 'server-password',
  'agent-token': 'agent-password',
  'secrets-encryption': true,
  'tls-san': [vip],
  'etcd-s3': true,
  'etcd-snapshot-retention': 3,
};
const joining = { ...servers, server: 'https://10.77.0.11:6443' };
const agents = { server: 'https://10.77.0.11:6443', token: 'agent-password', 'node-label': ['shelf=top'] };

const kubectl = (args: string, input?: string) => on('h2', `kubectl --request-timeout=10s ${args}`, input);
const journal = (host: string) => on(host, 'journalctl -u "k3s*" -o cat --grep level=');
const authority = (host: string) => on(host, 'curl -fsk https://127.0.0.1:6443/cacerts');

async function members(host = 'h2'): Promise<string[]> {
  const info = JSON.parse(await on(host, 'curl -fsk https://127.0.0.1:6443/db/info'));
  return info.members.map((member: { name?: string }) => member.name ?? '').sort();
}

const unit = (role: string) => `[Unit]
Description=Lightweight Kubernetes
[Install]
WantedBy=multi-user.target
[Service]
Type=notify
KillMode=process
Delegate=yes
LimitNOFILE=1048576
LimitNPROC=infinity
LimitCORE=infinity
TasksMax=infinity
TimeoutStartSec=0
Restart=always
RestartSec=1s
ExecStartPre=-/sbin/modprobe br_netfilter
ExecStartPre=-/sbin/modprobe overlay
ExecStart=/usr/local/bin/k3s ${role}
`;

const configure = (host: string, config: object) =>
  on(host, 'install -D -m 600 /dev/stdin /etc/rancher/k3s/config.yaml', stringify(config));

async function install(host: string, role: 'server' | 'agent', config: object, wanted = version): Promise<void> {
  await on(
    host,
    `set -e; cd /usr/local/bin
    curl -fsSO ${release(wanted)}/k3s
    curl -fsS ${release(wanted)}/sha256sum-amd64.txt | sha256sum --check --ignore-missing
    chmod +x k3s; ln -sf k3s kubectl
    cat >/etc/systemd/system/k3s.service; systemctl enable k3s`,
    unit(role),
  );
  await configure(host, config);
}

const start = (host: string) => on(host, 'timeout 120 systemctl restart k3s');

/** For a start that is meant to go wrong. */
async function expectComplaint(host: string, complaint: string): Promise<void> {
  await on(host, 'systemctl restart --no-block k3s');
  await eventually(async () => expect(await journal(host)).toContain(complaint));
  await on(host, 'systemctl stop k3s');
}

const kubeVip = `
apiVersion: v1
kind: ServiceAccount
metadata: { name: kube-vip, namespace: kube-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: kube-vip, namespace: kube-system }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit }
subjects: [{ kind: ServiceAccount, name: kube-vip, namespace: kube-system }]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: kube-vip, namespace: kube-system }
spec:
  selector: { matchLabels: { app: kube-vip } }
  template:
    metadata: { labels: { app: kube-vip } }
    spec:
      hostNetwork: true
      serviceAccountName: kube-vip
      nodeSelector: { node-role.kubernetes.io/control-plane: 'true' }
      containers:
        - name: kube-vip
          image: ghcr.io/kube-vip/kube-vip:v1.2.3
          args: [manager]
          securityContext: { capabilities: { add: [NET_ADMIN, NET_RAW], drop: [ALL] } }
          env:
            - { name: vip_arp, value: 'true' }
            - { name: cp_enable, value: 'true' }
            - { name: vip_leaderelection, value: 'true' }
            - { name: address, value: ${vip} }
`;

beforeAll(wipeEverything);

test('a server founds a cluster, skipping a key that it does not know', async () => {
  await Promise.all([
    install('h1', 'server', { ...servers, 'cluster-init': true, 'no-such-key': 1 }),
    ...['h2', 'h3'].map((host) => install(host, 'server', joining)),
    ...['h4', 'h5'].map((host) => install(host, 'agent', agents)),
  ]);
  await on('h1', `install -D /dev/stdin ${data}/server/manifests/kube-vip.yaml`, kubeVip);
  await start('h1');

  expect(await on('h1', 'k3s --version')).toContain(`k3s version ${version} (`);
  expect(await journal('h1')).toContain('Unknown flag --no-such-key found in config.yaml, skipping');
  expect(await on('h1', `cat ${data}/server/node-token`)).toMatch(/^K10[0-9a-f]{64}::server:server-password$/);
  expect(await on('h4', 'curl -sk https://10.77.0.11:6443/ping')).toBe('pong');
  for (const path of ['readyz', 'db/info']) {
    expect(await on('h4', `curl -sko /dev/null -w '%{http_code}' https://10.77.0.11:6443/${path}`)).toBe('401');
  }
});

test.each([
  ['an unknown flag', 'server --no-such-flag', 'flag provided but not defined: -no-such-flag'],
  ['a flag that the stand-in lacks', 'server --docker', 'not implemented by the stand-in'],
  ["a server's key on an agent", 'agent', 'flag provided but not defined: -agent-token'],
  ['a duration without a unit', 'server --etcd-s3-timeout 5', 'for flag -etcd-s3-timeout: parse error'],
  ['a reset with `server` set', 'server --cluster-reset', 'cannot perform cluster-reset while server URL is set'],
  ['a wrong token', 'server --token wrong', 'not authorized'],
  ["another cluster's token", `server --token K10${'0'.repeat(64)}::server:server-password`, 'CA hash does not match'],
  ['a mismatched server', 'server --cluster-cidr 10.50.0.0/16', 'critical configuration value mismatch'],
  ['a known name', 'server --node-name h1 --data-dir /var/lib/other', 'duplicate node name found'],
])('%s is fatal', async (_, command, message) => {
  await expect(on('h2', `timeout 30 k3s ${command}`)).rejects.toThrow(message);
});

test('three servers and two agents turn Ready', async () => {
  await on(
    'h5',
    `curl -fsS --create-dirs --output-dir ${data}/agent/images -O ${release()}/k3s-airgap-images-amd64.tar.zst`,
  );
  await Promise.all(['h2', 'h3', 'h4', 'h5'].map(start));
  await eventually(async () => {
    const nodes = (await kubectl('get nodes --no-headers')).split('\n').map((line) => line.split(/\s+/));
    expect(nodes.map(([name, status, roles, , running]) => [name, status, roles, running])).toEqual([
      ...['h1', 'h2', 'h3'].map((name) => [name, 'Ready', 'control-plane,etcd', version]),
      ...['h4', 'h5'].map((name) => [name, 'Ready', '<none>', version]),
    ]);
  });
  expect(await members()).toEqual([1, 2, 3].map((n) => expect.stringMatching(`^h${n}-[0-9a-f]{8}$`)));
  expect(await kubectl('get nodes -l shelf=top -o name')).toBe('node/h4\nnode/h5');
});

test('pods reach one another across nodes, and outlive their service', async () => {
  const run = (name: string, image: string, node: string, command: string) =>
    kubectl(`run ${name} --image=${image} --overrides='{"spec":{"nodeName":"${node}"}}' ${command}`);
  await run('web', 'localhost/airgap:lab', 'h5', `--port=80 --expose -- sh -c 'echo hello | tee index.html; httpd -f'`);
  await run('client', 'localhost/busybox:lab', 'h4', '');
  const address = await kubectl('get service web -o jsonpath={.spec.clusterIP}');
  await eventually(async () => expect(await kubectl(`exec client -- timeout 2 wget -qO- ${address}`)).toBe('hello'));
  expect(await kubectl('logs web')).toBe('hello');

  const programs = await on('h5', 'systemctl stop k3s; ps -eo comm');
  expect(programs).toMatch(/^httpd$/m);
  expect(programs).not.toMatch(/^(kubelet|containerd)$/m);
});

test('secrets and the authorities are encrypted in etcd', async () => {
  await kubectl('create secret generic probe --from-literal=key=in-the-clear');
  const stored = await on('h2', `${etcdctl} get /registry/secrets/default/probe`);
  expect(stored).toContain('k8s:enc:aescbc:v1:');
  expect(stored).not.toContain('in-the-clear');

  const hash = createHash('sha256').update(servers.token).digest('hex').slice(0, 12);
  expect(await on('h2', `${etcdctl} get --prefix /bootstrap`)).toMatch(
    new RegExp(`^/bootstrap/${hash}\\n[0-9a-f]{16}:[\\w+/=]+$`),
  );
});

test("etcd's JSON gateway answers on 2382, and 2379 takes only gRPC", async () => {
  const curl = `curl -fsS --cacert ${etcdTls}/server-ca.crt --cert ${etcdTls}/client.crt --key ${etcdTls}/client.key -d {}`;
  const list = (port: number) => on('h2', `${curl} https://127.0.0.1:${port}/v3/cluster/member/list`);
  expect(JSON.parse(await list(2382)).members).toHaveLength(3);
  await expect(list(2379)).rejects.toThrow('415');
});

test('a bad kubelet-arg ends the service', async () => {
  await configure('h5', { ...agents, 'kubelet-arg': ['no-such-flag=1'] });
  await expect(start('h5')).rejects.toThrow('failed');
  expect(await journal('h5')).toMatch(/level=fatal.*kubelet exited/);
});

test('a reinstalled agent is refused until its Node is deleted', async () => {
  await lab(['wipe', 'h5']);
  await install('h5', 'agent', agents);
  await expectComplaint('h5', 'Node password rejected');
  await kubectl('delete node h5');
  await start('h5');
});

test('a removed member sets its data aside and joins again', async () => {
  const before = await on('h3', `cat ${data}/server/db/etcd/name`);
  await kubectl('annotate node h3 etcd.k3s.cattle.io/remove=true');
  await eventually(async () => {
    const after = await on('h3', `systemctl is-active -q k3s && cat ${data}/server/db/etcd/name`);
    expect(after).not.toBe(before);
    expect((await members()).slice(2)).toEqual([after]);
  });
  expect(await on('h3', `cat ${data}/server/db/etcd-backup-*/name`)).toBe(before);
});

test('the VIP moves when its holder loses power', async () => {
  const holder = () =>
    kubectl(`--server https://${vip}:6443 -n kube-system get lease plndr-cp-lock -o jsonpath={.spec.holderIdentity}`);
  expect(await holder()).toBe('h1');
  await lab(['power-off', 'h1']);
  await eventually(async () => expect(await holder()).toMatch(/^h[23]$/));
});

test('servers regain quorum together, and an agent finds them, while the founder is off', async () => {
  await Promise.all(['h2', 'h3'].map((host) => on(host, 'systemctl stop k3s')));
  await Promise.all(['h2', 'h3', 'h4'].map(start));
  expect(await kubectl('get --raw /readyz')).toBe('ok');
});

test("deleting a dead server's Node removes its member", async () => {
  await kubectl('delete node h1');
  expect(await members()).toEqual([expect.stringMatching(/^h2-/), expect.stringMatching(/^h3-/)]);
});

test('the wiped founder makes a second cluster, which moves from SQLite to etcd and to the next version', async () => {
  const running = () => on('h1', 'kubectl get node h1 -o jsonpath={.status.nodeInfo.kubeletVersion}');
  await lab(['wipe', 'h1']);
  await install('h1', 'server', servers, 'v1.33.4+k3s1');
  await start('h1');
  await on('h1', 'kubectl -n kube-system create configmap kept');
  await eventually(async () => expect(await running()).toBe('v1.33.4+k3s1'));

  await install('h1', 'server', { ...servers, 'cluster-init': true });
  await start('h1');
  await on(
    'h1',
    `kubectl -n kube-system get configmap kept && cd ${data}/server/db && test ! -e state.db -a -e state.db.migrated`,
  );
  await eventually(async () => expect(await running()).toBe(version));
  expect(await authority('h1')).not.toBe(await authority('h2'));
  expect(await members('h1')).toHaveLength(1);
});

test('a changed token is fatal, and an agent waits for a cluster with the authority in its token', async () => {
  const token = await on('h1', `systemctl stop k3s; cat ${data}/server/agent-token`);
  await expect(on('h1', 'k3s server --token other')).rejects.toThrow('encrypted with different token');
  await configure('h4', { ...agents, token });
  await expectComplaint('h4', 'token CA hash does not match');
});

test('a snapshot and the token restore the cluster on a reinstalled server', async () => {
  const before = await authority('h2');
  const snapshot = await on('h2', `${etcdctl} snapshot save /root/snapshot >&2 && base64 /root/snapshot`);
  await Promise.all([on('h2', 'systemctl stop k3s'), lab(['wipe', 'h3'])]);
  await install('h3', 'server', { ...servers, token: undefined });
  await on(
    'h3',
    'base64 -d >/root/snapshot && head -c -32 /root/snapshot >/root/damaged && printf %32s >>/root/damaged',
    snapshot,
  );
  const restore = (file: string, flags: string) =>
    on('h3', `k3s server --cluster-reset --cluster-reset-restore-path=/root/${file} --etcd-s3=false ${flags} 2>&1`);

  await expect(restore('snapshot', '')).rejects.toThrow('please pass --token');
  await expect(restore('snapshot', '--token wrong')).rejects.toThrow('encrypted with different token');
  // The folder that the old data goes to is named after the second.
  await on('h3', `rm -r ${data}/server/db`);
  await expect(restore('damaged', `--token ${servers.token}`)).rejects.toThrow('expected sha256');
  await on('h3', `rm -r ${data}/server`);
  expect(await restore('snapshot', `--token ${servers.token}`)).toContain('cluster membership has been reset');
  await expect(on('h3', 'k3s server --cluster-reset')).rejects.toThrow('was previously reset');

  await start('h3');
  expect(await authority('h3')).toBe(before);
  expect(await members('h3')).toEqual([await on('h3', `cat ${data}/server/db/etcd/name`)]);
  expect(atob(await on('h3', 'kubectl get secret probe -o jsonpath={.data.key}'))).toBe('in-the-clear');
  const machine = await on('h3', 'cat /etc/machine-id');
  await eventually(async () =>
    expect(await on('h3', 'kubectl get node h3 -o jsonpath={.status.nodeInfo.machineID}')).toBe(machine),
  );
});

test('a server with newer authorities of its own cannot join', async () => {
  const join = `rm -r ${data}/server/db; timeout 30 k3s server --server https://10.77.0.13:6443`;
  await expect(on('h1', join)).rejects.toThrow(/server-ca\.crt.* newer than datastore/);
});

test('a reset without a snapshot gives a server that has lost its peers a quorum', async () => {
  await configure('h2', servers);
  await on('h2', 'timeout 60 k3s server --cluster-reset');
  await start('h2');
  expect(await members()).toEqual([expect.stringMatching(/^h2-/)]);
  await kubectl('get secret probe');
});

// The stand-in for k3s must refuse what k3s refuses. These tests install it by hand on the spare host h5, as k3s's
// documentation describes, beside the shared cluster. The other scenarios show that it builds and restores clusters.
import { createHash } from 'node:crypto';
import { expect } from '@jest/globals';
import { stringify } from 'yaml';
import { CONTROL_PLANES, etcdMembers, etcdNodes, eventually, lab, on } from './support/lab.ts';
import { kubectl, kubeObject } from './support/product.ts';
import { ETCD_LOGIN, etcdctl, leaveCluster, SERVER_FOLDER, takeCluster, VERSION } from './support/shared-cluster.ts';
import { story } from './support/story.ts';

const RELEASE = `${process.env.HOMELAB_K8S_MIRROR}/github.com/k3s-io/k3s/releases/download/${encodeURIComponent(VERSION)}`;
const FIRST_SERVER = 'https://10.77.0.11:6443';
const OTHER_CA = `K10${'0'.repeat(64)}`;
const step = story();

const passwords = { server: '', agent: '' };
const serverConfig = () => ({
  token: passwords.server,
  'agent-token': passwords.agent,
  'secrets-encryption': true,
  'etcd-s3': true,
  'etcd-snapshot-retention': 3,
});
const joiningConfig = () => ({ ...serverConfig(), server: FIRST_SERVER });
const agentConfig = () => ({ server: FIRST_SERVER, token: passwords.agent, 'node-label': ['room=shed'] });

const onSpare = (command: string, input?: string) => on('h5', command, input);
const journal = () => onSpare('journalctl -u k3s -o cat --grep level=');
const authority = (host: string) => on(host, 'curl -fsk https://127.0.0.1:6443/cacerts');
const configure = (config: object) =>
  onSpare('install -D -m 600 /dev/stdin /etc/rancher/k3s/config.yaml', stringify(config));

const unit = (role: string) => `[Unit]
StartLimitIntervalSec=0
[Service]
Type=notify
KillMode=process
Delegate=yes
TasksMax=infinity
TimeoutStartSec=0
Restart=always
RestartSec=1s
ExecStart=/usr/local/bin/k3s ${role}
`;

async function start(role: 'server' | 'agent', config: object, flag = '') {
  await configure(config);
  await onSpare(
    `cat >/etc/systemd/system/k3s.service && systemctl daemon-reload && timeout 120 systemctl restart ${flag} k3s`,
    unit(role),
  );
}

/** For an agent that is refused, and keeps trying. */
async function expectAgentToLog(config: object, message: string) {
  await start('agent', config, '--no-block');
  await eventually(async () => expect(await journal()).toContain(message));
  await onSpare('systemctl stop k3s');
}

step("the release installs, and the cluster has k3s's tokens, roles and member names", async () => {
  await takeCluster();
  await onSpare(`set -e; cd /usr/local/bin
    curl -fsSO ${RELEASE}/k3s
    curl -fsS ${RELEASE}/sha256sum-amd64.txt | sha256sum --check --ignore-missing
    chmod +x k3s; ln -s k3s kubectl`);
  expect(await onSpare('k3s --version')).toContain(`k3s version ${VERSION} (`);

  const tokens = await on('h1', `cat ${SERVER_FOLDER}/node-token ${SERVER_FOLDER}/agent-token`);
  const format = /^K10[0-9a-f]{64}::server:(.+)\nK10[0-9a-f]{64}::node:(.+)$/;
  expect(tokens).toMatch(format);
  [, passwords.server, passwords.agent] = format.exec(tokens) ?? [];
  await configure(joiningConfig());

  const nodes = (await kubectl('get nodes --no-headers')).split('\n').map((line) => line.split(/\s+/));
  expect(nodes.map(([name, , roles, , version]) => [name, roles, version])).toEqual([
    ...CONTROL_PLANES.map((name) => [name, 'control-plane,etcd,master', VERSION]),
    ['h4', '<none>', VERSION],
  ]);
  expect(await etcdMembers('h1')).toEqual(CONTROL_PLANES.map((name) => expect.stringMatching(`^${name}-[0-9a-f]{8}$`)));
});

step("the supervisor wants a login, and etcd's JSON gateway is on 2382 only", async () => {
  expect(await onSpare(`curl -sk ${FIRST_SERVER}/ping`)).toBe('pong');
  for (const path of ['readyz', 'db/info']) {
    expect(await onSpare(`curl -sko /dev/null -w '%{http_code}' ${FIRST_SERVER}/${path}`)).toBe('401');
  }
  const listMembers = (port: number) =>
    on('h1', `curl -fsS ${ETCD_LOGIN} -d {} https://127.0.0.1:${port}/v3/cluster/member/list`);
  expect(JSON.parse(await listMembers(2382)).members).toHaveLength(3);
  await expect(listMembers(2379)).rejects.toThrow('415');
});

step('Secrets and the bootstrap data are encrypted in etcd', async () => {
  await kubectl('create secret generic probe --from-literal=key=in-the-clear');
  const stored = await etcdctl('get /registry/secrets/default/probe');
  expect(stored).toContain('k8s:enc:aescbc:v1:');
  expect(stored).not.toContain('in-the-clear');
  await kubectl('delete secret probe');

  const hash = createHash('sha256').update(passwords.server).digest('hex').slice(0, 12);
  expect(await etcdctl('get --prefix /bootstrap')).toMatch(new RegExp(`^/bootstrap/${hash}\\n[0-9a-f]{16}:[\\w+/=]+$`));
});

for (const [what, command, message] of [
  ['an unknown flag', 'server --no-such-flag', 'flag provided but not defined: -no-such-flag'],
  ['a flag that the stand-in lacks', 'server --docker', 'not implemented by the stand-in'],
  ["a server's key on an agent", 'agent', 'flag provided but not defined: -agent-token'],
  ['a duration without a unit', 'server --etcd-s3-timeout 5', 'for flag -etcd-s3-timeout: parse error'],
  ['a reset with `server` set', 'server --cluster-reset', 'cannot perform cluster-reset while server URL is set'],
  ['a wrong token', 'server --token wrong', 'not authorized'],
  ["another cluster's token", `server --token ${OTHER_CA}::server:password`, 'CA hash does not match'],
  ['a mismatched server', 'server --cluster-cidr 10.50.0.0/16', 'critical configuration value mismatch'],
  ['a known name', 'server --node-name h1 --data-dir /var/lib/other', 'duplicate node name found'],
]) {
  step(`${what} is fatal`, () => expect(onSpare(`timeout 60 k3s ${command}`)).rejects.toThrow(message));
}

step('an agent imports images, and runs pods that outlive its service', async () => {
  const images = '/var/lib/rancher/k3s/agent/images';
  await onSpare(`curl -fsS --create-dirs --output-dir ${images} -O ${RELEASE}/k3s-airgap-images-amd64.tar.zst`);
  await start('agent', agentConfig());
  expect(await kubectl('get nodes -l room=shed -o name')).toBe('node/h5');

  const run = (name: string, image: string, node: string, more = '') =>
    on('h1', `k3s kubectl run ${name} --image=${image} --overrides='{"spec":{"nodeName":"${node}"}}' ${more}`);
  await run(
    'server',
    'localhost/airgap:lab',
    'h5',
    `--port=80 --expose -- sh -c 'echo hello | tee index.html; httpd -f'`,
  );
  await run('client', 'localhost/busybox:lab', 'h4');
  const address = (await kubeObject('service/server')).spec.clusterIP;
  await eventually(async () => expect(await kubectl(`exec client -- timeout 2 wget -qO- ${address}`)).toBe('hello'));
  expect(await kubectl('logs server')).toBe('hello');

  const programs = await onSpare('systemctl stop k3s; ps -eo comm');
  expect(programs).toMatch(/^httpd$/m);
  expect(programs).not.toMatch(/^(kubelet|containerd)$/m);
  await kubectl('delete pod/server pod/client service/server --force');
});

step('a bad kubelet-arg ends the service', async () => {
  await expect(start('agent', { ...agentConfig(), 'kubelet-arg': ['no-such-flag=1'] })).rejects.toThrow('failed');
  expect(await journal()).toMatch(/level=fatal.*kubelet exited/);
});

step("an agent is refused with another CA's token, and with a new password while its Node exists", async () => {
  await expectAgentToLog({ ...agentConfig(), token: `${OTHER_CA}::node:password` }, 'token CA hash does not match');
  await onSpare('rm /etc/rancher/node/password');
  await expectAgentToLog(agentConfig(), 'Node password rejected');
  await kubectl('delete node h5');
  await start('agent', agentConfig());
  await onSpare('systemctl stop k3s');
  await kubectl('delete node h5');
});

step('a server without `server` makes a second cluster on SQLite, which cluster-init moves to etcd', async () => {
  await start('server', { ...serverConfig(), 'no-such-key': 1 });
  expect(await journal()).toContain('Unknown flag --no-such-key found in config.yaml, skipping');
  expect(await authority('h5')).not.toBe(await authority('h1'));
  await onSpare('kubectl -n kube-system create configmap kept');

  await start('server', { ...serverConfig(), 'cluster-init': true });
  await onSpare('kubectl -n kube-system get configmap kept');
  await onSpare(`cd ${SERVER_FOLDER}/db && test ! -e state.db -a -e state.db.migrated`);
  expect(await etcdNodes('h5')).toEqual(['h5']);
});

step('a changed token is fatal, and a server with newer authorities of its own cannot join', async () => {
  await onSpare('systemctl stop k3s');
  await expect(onSpare('timeout 60 k3s server --token other')).rejects.toThrow('encrypted with different token');
  const join = `rm -r ${SERVER_FOLDER}/db; timeout 60 k3s server --server ${FIRST_SERVER}`;
  await expect(onSpare(join)).rejects.toThrow(/server-ca\.crt.* newer than datastore/);
});

step('a restore needs the right token and a whole snapshot, and a second reset is refused', async () => {
  await etcdctl('snapshot save /root/snapshot');
  await onSpare(
    `rm -r ${SERVER_FOLDER} && cd /root && base64 -d >snapshot && head -c -32 snapshot >damaged && printf %32s >>damaged`,
    await on('h1', 'base64 /root/snapshot'),
  );
  await configure({ ...serverConfig(), token: undefined });
  const restore = (file: string) =>
    onSpare(`k3s server --cluster-reset --cluster-reset-restore-path=/root/${file} --etcd-s3=false 2>&1`);

  await expect(restore('snapshot')).rejects.toThrow('please pass --token');
  await configure({ ...serverConfig(), token: 'wrong' });
  await expect(restore('snapshot')).rejects.toThrow('encrypted with different token');
  await configure(serverConfig());
  // Each restore moves the old data to a folder that is named after the current second.
  await onSpare(`rm -r ${SERVER_FOLDER}/db`);
  await expect(restore('damaged')).rejects.toThrow('expected sha256');
  await onSpare(`rm -r ${SERVER_FOLDER}`);
  expect(await restore('snapshot')).toContain('cluster membership has been reset');
  expect(await onSpare(`cat ${SERVER_FOLDER}/tls/server-ca.crt`)).toBe(await authority('h1'));
  await expect(onSpare('k3s server --cluster-reset')).rejects.toThrow('was previously reset');
});

step('a removed member sets its data aside and joins again, and deleting its Node removes it', async () => {
  const memberName = () => onSpare(`systemctl is-active -q k3s && cat ${SERVER_FOLDER}/db/etcd/name`);
  const nameOnNode = async () => (await kubeObject('node/h5')).metadata.annotations['etcd.k3s.cattle.io/node-name'];
  await onSpare(`rm -r ${SERVER_FOLDER}`);
  await start('server', joiningConfig());
  const first = await memberName();
  await eventually(async () => expect(await nameOnNode()).toBe(first));

  // etcd refuses the removal until the new member has been connected for five seconds, and the stand-in retries.
  await kubectl('annotate node h5 etcd.k3s.cattle.io/remove=true');
  await eventually(async () => {
    const second = await memberName();
    expect(second).not.toBe(first);
    expect([(await etcdMembers('h1')).at(-1), await nameOnNode()]).toEqual([second, second]);
  });
  expect(await onSpare(`cat ${SERVER_FOLDER}/db/etcd-backup-*/name`)).toBe(first);

  await onSpare('systemctl stop k3s');
  await Promise.all([kubectl('delete node h5'), lab(['wipe', 'h5'])]);
  expect(await etcdNodes('h1')).toEqual(CONTROL_PLANES);
  leaveCluster();
});

// A project on a real OpenStack gets servers, then a k3s cluster on them, then a Talos cluster.
// The tests build on one another. __tests__/openstack has the cases that need no real cloud.
import { readFileSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { instanceOf } from '../openstack/cloud-init.ts';
import { contentsOf, eventually, execute, loseState, STATE } from './support/lab.ts';
import { allResources, list, named, RUNNER, startOpenStack, type OpenStack } from './support/openstack.ts';
import { begin, confirming, expectDrift, expectExit, KUBECONFIG, readyNodes, up } from './support/product.ts';
import { story } from './support/story.ts';
import { KUBERNETES_VERSION, WITHOUT_SSH } from './support/talos.ts';

const VIP = '10.20.0.10';
const CP_ADDRESS = '10.20.0.50';
const SMALL = { flavor: 'm1.small', image: 'debian-13' };
const NETWORK = { 'external-network': 'ext-net', 'allow-from': [RUNNER], nameservers: ['192.0.2.53'] };

// Left to itself, Neutron could give the worker the address that later becomes the VIP.
const worker = { name: 'worker', address: '10.20.0.51', openstack: { ...SMALL, volume: '10GiB' } };
const nodes = {
  'control-planes': [{ name: 'cp', address: CP_ADDRESS, openstack: SMALL }],
  workers: [worker],
  timeout: '3m',
};
const machinesOnly = { ...nodes, distribution: 'none', openstack: { ...NETWORK, cloud: 'school' } };
const k3s = { ...nodes, 'api-vip': VIP, openstack: { ...NETWORK, cloud: 'school', 'admin-host': SMALL } };

const chapter = story();
let cloud: OpenStack;
let env: Record<string, string>;
let unrelated: string[];

const serverNames = async () => (await list(cloud, 'servers')).map(({ name }) => name).sort();
const awaitStatus = (name: string, status: string) =>
  eventually(async () => expect((await named(cloud, 'servers', name)).status).toBe(status));
const floatingIpOf = async (address: string): Promise<string> =>
  (await list(cloud, 'floatingips')).find((floating) => floating.fixed_ip_address === address)?.floating_ip_address;
const curl = (url: string, seconds: number) =>
  execute('curl', ['-sS', '--insecure', '--connect-timeout', String(seconds), url]);

beforeAll(async () => {
  loseState();
  cloud = await startOpenStack();
  env = { OS_CLIENT_CONFIG_FILE: cloud.cloudsYaml };
  // These are not the cluster's, but have the names that the cluster's resources get.
  await cloud.api('network', 'POST', 'networks', { network: { name: 'homelab-main' } });
  await cloud.api('network', 'POST', 'security-groups', { security_group: { name: 'homelab-inside' } });
  unrelated = await allResources(cloud);
});

afterAll(() => cloud.stop());

test("the lab's public endpoints record calls and inject faults", async () => {
  const get = () => execute('curl', ['-sS', '--fail', '--cacert', cloud.caFile, cloud.authUrl]);
  cloud.faults.nextCalls(/^GET \/v3$/, { status: 429 });
  cloud.faults.nextCalls(/^GET \/v3$/, 'lose-reply');
  await expect(get()).rejects.toThrow('429');
  await expect(get()).rejects.toThrow(/Empty reply|unexpected eof/);
  expect(await get()).toContain(cloud.authUrl);
  expect(cloud.calls.map(({ service, status }) => `${service} ${status}`)).toEqual([
    'identity 429',
    'identity 200',
    'identity 200',
  ]);
});

test("the lab's cloud-init lets a key pair in as the image's user, and refuses user data that it lacks", () => {
  const server = { id: '1', hostname: 'web-1.novalocal', publicKey: 'ssh-ed25519 AAAA lab', userData: null };
  expect(instanceOf(server)).toMatchObject({
    hostName: 'web-1',
    users: [
      { name: 'debian', keys: [server.publicKey], sudo: ['ALL=(ALL) NOPASSWD:ALL'] },
      { name: 'root', keys: [expect.stringContaining('Please login as the user')] },
    ],
  });
  for (const userData of ['#!/bin/sh\ntrue', '#cloud-config\nruncmd: [reboot]']) {
    expect(() => instanceOf({ ...server, userData })).toThrow('is not implemented by the lab');
  }
});

chapter('too little quota, an unknown flavor and an unknown image are refused before anything is made', async () => {
  const setQuota = async (instances: number, floatingip: number) => {
    const admin = { as: 'admin' } as const;
    await cloud.api('compute', 'PUT', `os-quota-sets/${cloud.projectId}`, { quota_set: { instances } }, admin);
    await cloud.api('network', 'PUT', `quotas/${cloud.projectId}`, { quota: { floatingip } }, admin);
  };
  await setQuota(2, 1);
  const mistyped = { ...k3s, workers: [{ ...worker, openstack: { flavor: 'm1.smal', image: 'debain' } }] };
  expect((await expectExit(3, 'up', mistyped, env)).errors.split('\n').sort()).toEqual([
    expect.stringMatching(/^openstack.quota: .*1 floating IPs, of which 0 are in use, and 2 more/),
    expect.stringMatching(/^openstack.quota: .*2 instances, of which 0 are in use, and 3 more/),
    expect.stringMatching(/^worker: there is no active image debain/),
    'worker: there is no flavor m1.smal; did you mean m1.small?',
  ]);
  expect(await allResources(cloud)).toEqual(unrelated);
  await setQuota(10, 10);
});

chapter('after a killed run, up starts a stopped server, replaces one in ERROR and installs open-iscsi', async () => {
  cloud.faults.nextSpawns(/^worker$/, 'the disk array is on fire');
  cloud.faults.holdCalls(/^POST .*\/servers$/, 2);
  const killed = begin('up', machinesOnly, env);
  await killed.says('worker: create');
  await Promise.all([awaitStatus('cp', 'ACTIVE'), awaitStatus('worker', 'ERROR')]);
  killed.killGroup();
  await killed.ended;
  cloud.faults.clear();

  const [cp, failed] = [await named(cloud, 'servers', 'cp'), await named(cloud, 'servers', 'worker')];
  expect(failed.fault.message).toContain('the disk array is on fire');
  expect(await cloud.inServer('cp', 'hostname')).toBe('cp');
  await cloud.api('compute', 'POST', `servers/${cp.id}/action`, { 'os-stop': null });
  await awaitStatus('cp', 'SHUTOFF');

  const { report, steps } = await up(machinesOnly, env);
  expect(steps.filter((step: string) => /^(create|provide) /.test(step))).toEqual(['create worker']);
  expect(await serverNames()).toEqual(['cp', 'worker']);
  expect((await named(cloud, 'servers', 'worker')).id).not.toBe(failed.id);
  expect(report.nodes[0]).toMatchObject({
    name: 'cp',
    address: await floatingIpOf(CP_ADDRESS),
    vm: { id: cp.id, 'fixed-ip': CP_ADDRESS },
  });
  expect(await cloud.inServer('cp', 'command -v iscsiadm; ls /usr/local/bin')).toBe('/usr/sbin/iscsiadm');
});

chapter('k3s is Ready on those servers, behind an admin host that replaces their floating IPs', async () => {
  const { report, log, json } = await up(k3s, env);
  expect(await readyNodes()).toEqual(['cp', 'worker']);
  expect(await serverNames()).toEqual(['cp', 'homelab-admin', 'worker']);
  expect(log + json + contentsOf(STATE)).not.toContain(cloud.env.OS_PASSWORD);

  const endpoint = new URL(report.endpoint).hostname;
  expect(await floatingIpOf(VIP)).toBe(endpoint);
  expect((await list(cloud, 'floatingips')).map((floating) => floating.floating_ip_address).sort()).toEqual(
    [endpoint, report.adminHost].sort(),
  );
  expect(readFileSync(KUBECONFIG, 'utf8')).toContain(`"tls-server-name":"${VIP}"`);
  expect(await cloud.inServer('homelab-admin', 'kubectl version --client; helm version; k9s version -s')).toMatch(
    /v1\.34\.3[^]*v3\.19\.0[^]*0\.50\.18/,
  );
});

chapter('the resources are tagged and configured as the settings ask', async () => {
  const collections = ['networks', 'subnets', 'routers', 'security_groups', 'ports', 'floatingips'] as const;
  const tagged = collections.map(async (collection) =>
    (await list(cloud, collection)).filter(({ tags }) => tags.includes('homelab-k8s.homelab')),
  );
  expect((await Promise.all(tagged)).map(({ length }) => length)).toEqual([1, 1, 1, 3, 4, 2]);
  const listed = await cloud.client(...'server list --tags homelab-k8s.homelab --format json'.split(' '));
  expect(JSON.parse(listed)).toHaveLength(3);

  expect(await named(cloud, 'subnets', 'homelab-main')).toMatchObject({ dns_nameservers: NETWORK.nameservers });
  expect(await named(cloud, 'server_groups', 'homelab-k8s_homelab_control-planes')).toMatchObject({
    policy: 'soft-anti-affinity',
    members: [(await named(cloud, 'servers', 'cp')).id],
  });
  const open = (await list(cloud, 'security_group_rules')).filter((rule) => rule.remote_ip_prefix);
  expect(open.map((rule) => `${rule.remote_ip_prefix} ${rule.port_range_min}`).sort()).toEqual([
    '10.20.0.0/24 null',
    `${RUNNER}/32 22`,
    `${RUNNER}/32 6443`,
  ]);
  await eventually(async () => expect(await list(cloud, 'volumes')).toMatchObject([{ size: 10, bootable: 'true' }]));
});

chapter("the lab's router passes only what a floating IP, a rule and an allowed address pair permit", async () => {
  const [vip, port] = [await floatingIpOf(VIP), await named(cloud, 'ports', 'homelab-cp')];
  const allow = (pairs: object[]) =>
    cloud.api('network', 'PUT', `ports/${port.id}`, { port: { allowed_address_pairs: pairs } });
  expect(port.allowed_address_pairs).toMatchObject([{ ip_address: VIP }]);

  // curl's code 7 means that there is no route, and 28 that the packets were dropped.
  await expect(curl(`https://${CP_ADDRESS}:6443/ping`, 10)).rejects.toThrow('curl: (7)');
  await expect(curl(`https://${vip}:22`, 0.5)).rejects.toThrow('curl: (28)');
  await allow([]);
  await expect(curl(`https://${vip}:6443/ping`, 1)).rejects.toThrow('curl: (28)');
  await allow([{ ip_address: VIP }]);
  await curl(`https://${vip}:6443/ping`, 10);
});

chapter('a second up changes nothing, even without state', async () => {
  const before = cloud.calls.length;
  loseState();
  expect((await up(k3s, env)).report).toMatchObject({ changed: false, steps: [] });
  const writes = cloud.calls.slice(before).filter(({ method, service }) => method !== 'GET' && service !== 'identity');
  expect(writes).toEqual([]);
});

chapter('without a VIP, the shell reaches the API through the admin host', async () => {
  const file = `${process.env.HOME}/without-vip.yaml`;
  writeFileSync(file, JSON.stringify({ ...k3s, 'api-vip': false }));
  const input = 'kubectl config view --output jsonpath={..server}; kubectl get node/cp --output name';
  expect(await execute('homelab-k8s', ['shell', '--config', file], { input, env })).toMatch(
    /^https:\/\/127.0.0.1:\d+node\/cp$/,
  );
});

chapter('drift reports a rule that was added by hand, and nothing else', async () => {
  const { id } = await named(cloud, 'security_groups', 'homelab-login');
  const telnet = { direction: 'ingress', protocol: 'tcp', port_range_min: 23, port_range_max: 23 };
  const body = { security_group_rule: { ...telnet, security_group_id: id } };
  await cloud.api('network', 'POST', 'security-group-rules', body);
  await eventually(() =>
    expectDrift(k3s, env, [/ up openstack.security-groups: the group login has a rule for tcp 23 from 0.0.0.0\/0/]),
  );
});

chapter('up deletes that rule, grows a volume in place and changes a flavor while the node is drained', async () => {
  await cloud.inServer('worker', 'echo kept >/root/note');
  worker.openstack = { ...SMALL, flavor: 'm1.medium', volume: '12GiB' };
  expect((await up(k3s, env)).steps).toEqual([
    'provide openstack.security-groups',
    ...['adjust', 'drain', 'resize', 'uncordon'].map((verb) => `${verb} worker`),
  ]);
  expect((await list(cloud, 'security_group_rules')).filter((rule) => rule.port_range_min === 23)).toEqual([]);
  expect(await named(cloud, 'servers', 'worker')).toMatchObject({ status: 'ACTIVE', flavor: { vcpus: 2 } });
  expect(await list(cloud, 'volumes')).toMatchObject([{ size: 12 }]);
  expect(await readyNodes()).toEqual(['cp', 'worker']);
  expect(await cloud.inServer('worker', 'cat /root/note')).toBe('kept');
});

chapter('destroy leaves the project as it was', async () => {
  await expectExit(0, 'destroy', k3s, confirming('homelab', env));
  await eventually(async () => expect(await allResources(cloud)).toEqual(unrelated));
});

chapter('with an application credential, Talos is Ready behind a floating IP, and then needs no change', async () => {
  const { application_credential: credential } = await cloud.api<Record<string, Record<string, string>>>(
    'identity',
    'POST',
    `users/${cloud.userId}/application_credentials`,
    { application_credential: { name: 'runner' } },
  );
  const variables = {
    ...WITHOUT_SSH,
    OS_AUTH_URL: cloud.authUrl,
    OS_CACERT: cloud.caFile,
    OS_AUTH_TYPE: 'v3applicationcredential',
    OS_APPLICATION_CREDENTIAL_ID: credential.id,
    OS_APPLICATION_CREDENTIAL_SECRET: credential.secret,
  };
  const talos = {
    distribution: 'talos',
    'talos-version': 'v1.12.6',
    talos: { 'kubernetes-version': KUBERNETES_VERSION },
    'control-planes': [{ name: 'cp', openstack: { ...SMALL, image: 'talos' } }],
    'api-vip': VIP,
    timeout: '3m',
    openstack: NETWORK,
  };
  await up(talos, variables);
  expect(await readyNodes()).toEqual(['cp']);
  expect((await up(talos, variables)).steps).toEqual([]);
});

// Clusters on a real OpenStack, as a member of a project, from nothing to nothing. The tests build on one another.
import { readFileSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect } from '@jest/globals';
import { contentsOf, eventually, execute, loseState, STATE, wipeEverything } from './support/lab.ts';
import { RUNNER, startOpenStack, type OpenStack } from './support/openstack.ts';
import {
  begin,
  clusterId,
  confirming,
  expectDrift,
  expectExit,
  expectNoDrift,
  KUBECONFIG,
  readyNodes,
  up,
} from './support/product.ts';
import { everything, list, named } from './support/project.ts';
import { story } from './support/story.ts';
import { KUBERNETES_VERSION, WITHOUT_SSH } from './support/talos.ts';

const VIP = '10.20.0.10';
const SMALL = { flavor: 'm1.small', image: 'debian-13' };
const NETWORK = { 'external-network': 'ext-net', 'allow-from': [RUNNER] };

let cloud: OpenStack;
let env: Record<string, string>;
let untouched: string[];

const serverNames = async () => (await list(cloud, 'servers')).map(({ name }) => name).sort();
const shown = async (words: string) => JSON.parse(await cloud.client(...words.split(' '), '--format', 'json'));

async function deleteServer(name: string) {
  await cloud.api('compute', 'DELETE', `servers/${(await named(cloud, 'servers', name)).id}`);
  await eventually(async () => expect(await serverNames()).not.toContain(name));
}

async function expectDestroyed(settings: object, variables = env) {
  await expectExit(0, 'destroy', settings, confirming('homelab', variables));
  await eventually(async () => expect(await everything(cloud)).toEqual(untouched));
}

beforeAll(async () => {
  await wipeEverything();
  cloud = await startOpenStack();
  env = { OS_CLIENT_CONFIG_FILE: cloud.cloudsYaml };
  // A stranger's, with the very names that the cluster's get.
  for (const [kind, name] of [
    ['network', 'homelab-main'],
    ['security_group', 'homelab-inside'],
  ]) {
    await cloud.api('network', 'POST', `${kind.replace('_', '-')}s`, { [kind]: { name } });
  }
  untouched = await everything(cloud);
});

afterAll(() => cloud.stop());

describe('k3s behind an admin host', () => {
  const chapter = story();
  const NODES = ['cp-1', 'cp-2', 'cp-3', 'worker-1'];
  const workers = { name: 'worker', count: 1, openstack: { ...SMALL, volume: '10GiB' } };
  const settings = {
    'control-planes': [{ name: 'cp', count: 3, openstack: SMALL }],
    workers: [workers],
    'api-vip': VIP,
    timeout: '3m',
    openstack: { ...NETWORK, cloud: 'school', nameservers: ['192.0.2.53'], 'admin-host': SMALL },
  };
  const run = (confirm = '') => up(settings, confirming(confirm, env));

  async function killedAt(call: RegExp, times: number) {
    const held = cloud.faults.holdCalls(call, times);
    const killed = begin('up', settings, env);
    await Promise.race([held.reached, killed.ended]);
    killed.killGroup();
    expect((await killed.ended).errors).toBe('');
    cloud.faults.clear();
  }

  chapter('too little quota, and a flavor or image that is not there, are refused with nothing made', async () => {
    const setQuota = async (instances: number, floatingip: number) => {
      const admin = { as: 'admin' } as const;
      await cloud.api('compute', 'PUT', `os-quota-sets/${cloud.projectId}`, { quota_set: { instances } }, admin);
      await cloud.api('network', 'PUT', `quotas/${cloud.projectId}`, { quota: { floatingip } }, admin);
    };
    await setQuota(4, 1);
    const mistyped = { ...settings, workers: [{ ...workers, openstack: { flavor: 'm1.smal', image: 'debain' } }] };
    expect((await expectExit(3, 'up', mistyped, env)).errors.split('\n').sort()).toEqual([
      expect.stringMatching(/^openstack.quota: .*1 floating IPs, of which 0 are in use, and 2 more/),
      expect.stringMatching(/^openstack.quota: .*4 instances, of which 0 are in use, and 5 more/),
      expect.stringMatching(/^worker-1: there is no active image debain/),
      'worker-1: there is no flavor m1.smal; did you mean m1.small?',
    ]);
    await setQuota(10, 10);

    expect((await expectExit(0, 'preview', settings, env)).steps).toEqual(
      expect.arrayContaining(['provide openstack.network', 'provide admin-host', 'create cp-1', 'join worker-1']),
    );
    expect(await everything(cloud)).toEqual(untouched);
  });

  chapter('after two runs that were killed, a server in ERROR is reported with its fault', async () => {
    await killedAt(/^POST .*\/ports$/, 2);
    await killedAt(/^POST .*\/servers$/, 1);
    cloud.faults.nextSpawns(/^worker-1$/, 'the disk array is on fire');
    cloud.faults.nextCalls(/^POST .*\/servers$/, { status: 429, headers: { 'retry-after': '1' } });
    expect((await expectExit(1, 'up', settings, env)).errors).toMatch(
      /^worker-1: create failed: the server \S+ is in ERROR: .*the disk array is on fire/,
    );
  });

  chapter('up gives Ready nodes and no duplicate, and the openstack client sees what was asked for', async () => {
    const { report, log, json } = await run();
    expect(await readyNodes()).toEqual(NODES);
    expect(await serverNames()).toEqual([...NODES, 'homelab-admin'].sort());
    expect(log + json + contentsOf(STATE)).not.toContain(cloud.env.OS_PASSWORD);

    const tagged = (kind: string) => shown(`${kind} list --tags homelab-k8s.homelab`);
    const counts = ['network', 'subnet', 'router', 'security group', 'port', 'server'].map(tagged);
    expect((await Promise.all(counts)).map(({ length }) => length)).toEqual([1, 1, 1, 3, 6, 5]);
    const fronts = (await tagged('floating ip')).map((row: Record<string, string>) => [
      row['Fixed IP Address'] === VIP ? 'vip' : 'admin',
      row['Floating IP Address'],
    ]);
    expect(Object.fromEntries(fronts)).toEqual({ vip: new URL(report.endpoint).hostname, admin: report.adminHost });
    expect(readFileSync(KUBECONFIG, 'utf8')).toContain(`"tls-server-name":"${VIP}"`);
    expect(await shown('subnet show homelab-main')).toMatchObject({ dns_nameservers: ['192.0.2.53'] });
    expect(await shown('port show homelab-cp-2')).toMatchObject({ allowed_address_pairs: [{ ip_address: VIP }] });
    expect(await shown('server group show homelab-k8s_homelab_control-planes')).toMatchObject({
      policy: 'soft-anti-affinity',
      members: [expect.any(String), expect.any(String), expect.any(String)],
    });
    const open = (await list(cloud, 'security_group_rules')).filter((rule) => rule.remote_ip_prefix);
    expect(open.map((rule) => `${rule.remote_ip_prefix} ${rule.port_range_min}`).sort()).toEqual([
      '10.20.0.0/24 null',
      `${RUNNER}/32 22`,
      `${RUNNER}/32 6443`,
    ]);
    expect(await list(cloud, 'volumes')).toMatchObject([{ size: 10, bootable: 'true' }]);
    expect(await cloud.inServer('homelab-admin', 'kubectl version --client; helm version; k9s version -s')).toMatch(
      /v1\.34\.3[^]*v3\.19\.0[^]*0\.50\.18/,
    );
  });

  chapter('a second up changes nothing, nor does one without state, and there is no drift', async () => {
    const before = cloud.calls.length;
    expect((await run()).report).toMatchObject({ changed: false, steps: [] });
    loseState();
    expect((await run()).report).toMatchObject({ changed: false, steps: [] });
    await eventually(() => expectNoDrift(settings, env));
    const changes = cloud.calls
      .slice(before)
      .filter(({ method, service }) => method !== 'GET' && service !== 'identity');
    expect(changes).toEqual([]);
  });

  chapter('without a VIP, the shell reaches the API through the admin host', async () => {
    const file = `${process.env.HOME}/without-vip.yaml`;
    writeFileSync(file, JSON.stringify({ ...settings, 'api-vip': false }));
    const input = 'kubectl config view --output jsonpath={..server}; kubectl get node/cp-1 --output name';
    expect(await execute('homelab-k8s', ['shell', '--config', file], { input, env })).toMatch(
      /^https:\/\/127.0.0.1:\d+node\/cp-1$/,
    );
  });

  chapter("another project's credentials, and settings that lack the admin host, are refused", async () => {
    const { cloudsYaml } = await cloud.newProject('other');
    expect((await expectExit(3, 'up', settings, { OS_CLIENT_CONFIG_FILE: cloudsYaml })).errors).toContain(
      `homelab is in the project ${cloud.projectId}`,
    );
    const without = { ...settings, openstack: { ...settings.openstack, 'admin-host': undefined } };
    expect((await expectExit(3, 'up', without, env)).errors).toMatch(/^openstack.admin-host: is absent/);
  });

  chapter('a server deleted and a rule added by hand are reported and repaired', async () => {
    const [id, { addresses }] = [await clusterId(), await named(cloud, 'servers', 'cp-3')];
    await deleteServer('cp-3');
    await cloud.client(...'security group rule create --protocol tcp --dst-port 23 homelab-login'.split(' '));
    const { findings } = await expectExit(2, 'drift', settings, env);
    expect(findings).toMatch(/^openstack.security-groups: the group login has a rule for tcp 23 from 0.0.0.0\/0/m);
    expect(findings).toMatch(/^cp-3: its machine was deleted$/m);

    expect((await run()).steps).toEqual(
      expect.arrayContaining(['provide openstack.security-groups', 'create cp-3', 'forget cp-3', 'join cp-3']),
    );
    expect([await readyNodes(), await clusterId()]).toEqual([NODES, id]);
    expect((await named(cloud, 'servers', 'cp-3')).addresses).toEqual(addresses);
    expect((await list(cloud, 'security_group_rules')).filter((rule) => rule.port_range_min === 23)).toEqual([]);
  });

  chapter('without the admin host, no node is judged or touched, and up makes it anew', async () => {
    await deleteServer('homelab-admin');
    await expectDrift(settings, env, [/^hosts up admin-host: its server is missing/, /^hosts up admin-host.tools/]);
    expect((await run()).steps).toEqual(['provide admin-host', 'provide admin-host.tools']);
  });

  chapter('a volume grows in place, a flavor changes while the node is drained, and a group grows', async () => {
    Object.assign(workers, { count: 2, openstack: { ...SMALL, flavor: 'm1.medium', volume: '12GiB' } });
    const { steps } = await run();
    expect(steps.filter((step: string) => step.endsWith(' worker-1'))).toEqual(
      ['adjust', 'drain', 'resize', 'uncordon'].map((verb) => `${verb} worker-1`),
    );
    expect(await named(cloud, 'servers', 'worker-1')).toMatchObject({ status: 'ACTIVE', flavor: { vcpus: 2 } });
    expect((await list(cloud, 'volumes')).map(({ size }) => size)).toEqual([12, 12]);
    expect(await readyNodes()).toEqual([...NODES, 'worker-2']);
  });

  chapter('shrinking needs consent, and deletes the server and its port after the node has left', async () => {
    workers.count = 1;
    expect((await expectExit(3, 'up', settings, env)).errors).toMatch(/^worker-2: [^]*the server \S+, with its disks/);
    expect((await run('worker-2')).steps.slice(-2)).toEqual(['forget worker-2', 'delete worker-2']);
    expect((await list(cloud, 'ports')).map(({ name }) => name)).not.toContain('homelab-worker-2');
  });

  chapter("destroy spares a stranger's port, and then leaves the project as it was", async () => {
    const { network_id } = await named(cloud, 'ports', 'homelab-cp-1');
    const { port } = await cloud.api<{ port: { id: string } }>('network', 'POST', 'ports', { port: { network_id } });
    expect((await expectExit(3, 'destroy', settings, confirming('homelab', env))).errors).toContain(port.id);
    await cloud.api('network', 'DELETE', `ports/${port.id}`);
    await expectDestroyed(settings);
  });
});

describe('machines only, with floating IPs', () => {
  const chapter = story();
  const box = { name: 'box', address: '10.20.0.50', openstack: SMALL };
  const settings = { distribution: 'none', 'control-planes': [box], timeout: '2m', openstack: NETWORK };
  let variables: Record<string, string>;

  chapter('an application credential makes a host with open-iscsi, whose ID and addresses are reported', async () => {
    const { id, secret } = await shown('application credential create runner').then((made) => ({
      id: made.id ?? made.ID,
      secret: made.secret ?? made.Secret,
    }));
    variables = {
      ...{ OS_AUTH_URL: cloud.authUrl, OS_CACERT: cloud.caFile, OS_AUTH_TYPE: 'v3applicationcredential' },
      ...{ OS_APPLICATION_CREDENTIAL_ID: id, OS_APPLICATION_CREDENTIAL_SECRET: secret },
    };
    const { report } = await up(settings, variables);
    const [[server], [floating]] = [await list(cloud, 'servers'), await list(cloud, 'floatingips')];
    expect(report.nodes).toMatchObject([
      { name: 'box', address: floating.floating_ip_address, vm: { id: server.id, 'fixed-ip': box.address } },
    ]);
    expect(await cloud.inServer('box', 'command -v iscsiadm; ls /usr/local/bin')).toBe('/usr/sbin/iscsiadm');
  });

  chapter('a newer image of the same name replaces nothing, and a stopped server is started', async () => {
    const { id } = await named(cloud, 'servers', 'box');
    const formats = ['--disk-format', 'raw', '--container-format', 'bare'];
    await cloud.client('image', 'create', ...formats, '--file', '/etc/os-release', 'debian-13');
    await cloud.api('compute', 'POST', `servers/${id}/action`, { 'os-stop': null });
    await eventually(async () => expect((await named(cloud, 'servers', 'box')).status).toBe('SHUTOFF'));
    expect((await up(settings, variables)).steps).toEqual([]);
    expect(await named(cloud, 'servers', 'box')).toMatchObject({ id, status: 'ACTIVE' });
  });

  chapter('another address takes a rebuild, which keeps the image and the floating IP', async () => {
    const [before, [floating]] = [await named(cloud, 'servers', 'box'), await list(cloud, 'floatingips')];
    box.address = '10.20.0.51';
    expect((await expectExit(3, 'up', settings, variables)).errors).toMatch(/^box: its address is 10.20.0.50/);
    const { report } = await expectExit(
      0,
      'rebuild',
      settings,
      confirming('box', { ...variables, HOMELAB_K8S_NODES: 'box' }),
    );
    expect(report.nodes).toMatchObject([{ address: floating.floating_ip_address, vm: { 'fixed-ip': box.address } }]);
    expect(await named(cloud, 'servers', 'box')).toMatchObject({ image: { id: before.image.id } });
  });

  chapter('an admin host takes the place of the floating IPs, and goes again with consent', async () => {
    const withAdminHost = (value: unknown) => ({ ...settings, openstack: { ...NETWORK, 'admin-host': value } });
    const { report } = await up(withAdminHost(SMALL), variables);
    expect(report.nodes).toMatchObject([{ address: box.address }]);
    expect(await list(cloud, 'floatingips')).toMatchObject([{ floating_ip_address: report.adminHost }]);

    expect((await expectExit(3, 'up', withAdminHost(false), variables)).errors).toMatch(/confirm: admin-host$/);
    const { nodes } = (await up(withAdminHost(false), confirming('admin-host', variables))).report;
    expect(await list(cloud, 'floatingips')).toMatchObject([{ floating_ip_address: nodes[0].address }]);
    expect(await serverNames()).toEqual(['box']);
    await expectDestroyed(settings, variables);
  });
});

describe('Talos', () => {
  const chapter = story();
  const talos = { flavor: 'm1.small', image: 'talos' };
  const settings = {
    ...{ distribution: 'talos', 'talos-version': 'v1.12.6', talos: { 'kubernetes-version': KUBERNETES_VERSION } },
    'control-planes': [{ name: 'cp', openstack: talos }],
    workers: [{ name: 'worker', openstack: talos }],
    ...{ 'api-vip': VIP, timeout: '3m', openstack: { ...NETWORK, cloud: 'school' } },
  };

  chapter('nodes are Ready without SSH, a second up changes nothing, and destroy removes all', async () => {
    const withoutKey = { ...env, ...WITHOUT_SSH };
    await up(settings, withoutKey);
    expect(await readyNodes()).toEqual(['cp', 'worker']);
    expect((await up(settings, withoutKey)).steps).toEqual([]);
    await expectDestroyed(settings, withoutKey);
  });
});

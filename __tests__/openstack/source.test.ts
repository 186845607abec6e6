// The whole machine source, on a fake cloud. __tests__/plan decides when the engine asks it for each piece of work.
import { expect, test } from '@jest/globals';
import type { InfrastructureRecord } from '../../src/cluster/machines/infrastructure.ts';
import { isUncreated } from '../../src/cluster/machines/source.ts';
import { openOpenStack } from '../../src/machines/openstack/openstack.ts';
import { helm, k9s, kubectl } from '../../src/system/downloads/tools.ts';
import { FakeCloud } from './fake-cloud.ts';
import { optionsOf, RUNNER_KEY, SHAPE, shaped } from './fixtures.ts';

const LINUX = { platform: 'linux', arch: 'x64' };
const TOOLS = [kubectl(LINUX, '1.34.3'), helm(LINUX), k9s(LINUX)];
/** An admin host that already has its tools. */
const ssh = {
  run: async () => ['x86_64', ...TOOLS.map(({ name, version }) => `/opt/homelab-k8s/${name}-${version}`)].join('\n'),
};
const workers = (count: number) => ({ workers: [{ name: 'w', count, openstack: SHAPE }] });

async function startCloud() {
  const fake = new FakeCloud();
  const { run, credentials, seen } = await fake.listen();

  /** Opens the source and surveys, as the start of a run does. */
  async function startRun(settings?: object, section?: object, record?: InfrastructureRecord) {
    const access = { ssh, credentials, record, runnerKeys: [RUNNER_KEY], kubernetesVersion: '1.34.3' };
    const source = await openOpenStack(run, optionsOf(settings, section), access as never);
    const { infrastructure } = source;
    if (!infrastructure) throw new Error('the source has no infrastructure');
    const machines = await source.survey(new Map());

    /** Provides from the lowest layer up, and releases from the highest down. Resolves to the subjects. */
    const change = async (verb: 'provide' | 'release', wanted: 'as listed' | 'none' = 'as listed') => {
      const due = (await infrastructure.survey(wanted)).changes.filter((one) => one.verb === verb);
      due.sort((a, b) => (verb === 'provide' ? a.layer - b.layer : b.layer - a.layer));
      for (const { subject } of due) await infrastructure.perform(verb, subject);
      return due.map(({ subject }) => subject);
    };
    return { source, infrastructure, machines, change };
  }

  /** Resolves to what it did. */
  async function up(settings?: object, section?: object) {
    const { source, machines, change } = await startRun(settings, section);
    const provided = await change('provide');
    const uncreated = machines.filter(isUncreated).map(({ key }) => key);
    for (const key of uncreated) await source.perform({ verb: 'create', key });
    return [
      ...provided.map((subject) => `provide ${subject}`),
      ...uncreated.map((key) => `create ${key}`),
      ...(await change('release')).map((subject) => `release ${subject}`),
    ];
  }

  const counts = () => Object.fromEntries(Object.entries(fake.all).map(([name, { length }]) => [name, length]));
  const names = (collection: string) => fake.all[collection].map(({ name }) => name).sort();
  return { fake, seen, startRun, up, counts, names };
}

test('a survey and a preflight check only read, and list all that is missing', async () => {
  const { startRun, seen } = await startCloud();
  const { source, infrastructure, machines } = await startRun({}, { 'admin-host': SHAPE });
  expect(machines).toMatchObject([{ key: 'cp', state: 'missing' }]);
  expect((await infrastructure.survey('as listed')).changes.map(({ subject }) => subject)).toEqual([
    ...['network', 'security-groups', 'key-pairs', 'server-group', 'ports', 'floating-ips'].map(
      (n) => `openstack.${n}`,
    ),
    'admin-host',
    'admin-host.tools',
  ]);
  expect(await source.preflight([{ verb: 'create', key: 'cp' }])).toEqual([]);
  expect(seen.calls.filter((call) => !call.startsWith('GET'))).toEqual([]);
});

test.each(['networks', 'subnets', 'security-groups', 'os-server-groups', 'ports', 'floatingips', 'servers'])(
  'after the reply to a POST of %s was lost, the next run makes no duplicate',
  async (path) => {
    const { fake, up, counts } = await startCloud();
    fake.loseReplyTo = new RegExp(`^POST .*/${path}$`);
    await expect(up()).rejects.toThrow('does not answer');
    await up();
    // The second port is the router's.
    const once = { networks: 1, subnets: 1, routers: 1, floatingips: 1, servers: 1, keypairs: 1, server_groups: 1 };
    expect(counts()).toEqual({ ...once, ports: 2, security_groups: 3 });
    expect(await up()).toEqual([]);
  },
);

test('a server that ends in ERROR is reported with its fault, and the next run replaces it', async () => {
  const { fake, up } = await startCloud();
  fake.spawnFault = 'the disk array is on fire';
  await expect(up()).rejects.toThrow(/^the server \S+ is in ERROR: the disk array is on fire$/);
  expect(await up()).toEqual(['create cp']);
  expect(fake.all.servers).toMatchObject([{ status: 'ACTIVE' }]);
});

test("another project's credentials are refused", async () => {
  const { startRun, up } = await startCloud();
  await up();
  const { record } = (await startRun()).infrastructure;
  expect(record?.realm).toBe('the project p1 in north');
  await startRun({}, {}, record);
  await expect(startRun({}, {}, { ids: {}, realm: 'the project p2 in north' })).rejects.toThrow(
    'lab is in the project p2 in north, but clouds.yaml lead to the project p1 in north',
  );
});

test('a server that was deleted by hand is created again with the same addresses', async () => {
  const { fake, startRun, up } = await startCloud();
  await up();
  const [{ address, nodeIp, identity }] = (await startRun()).machines;
  fake.remove('servers', fake.named('servers', 'cp'));
  expect(await up()).toEqual(['create cp']);
  const [replacement] = (await startRun()).machines;
  expect(replacement).toMatchObject({ state: 'on', address, nodeIp });
  expect(replacement.identity).not.toBe(identity);
});

test('a group grows, and a removed node takes its port and floating IP with it', async () => {
  const { startRun, up, names, counts } = await startCloud();
  await up(workers(1));
  expect(await up(workers(2))).toEqual(['provide openstack.ports', 'provide openstack.floating-ips', 'create w-2']);

  // The port stays for as long as the server does.
  expect(await up(workers(1))).toEqual([]);
  const { source, machines } = await startRun(workers(1));
  expect(machines[2]).toMatchObject({ key: 'w-2', owned: true, title: expect.stringMatching(/^the server id-/) });
  await source.perform({ verb: 'delete', key: 'w-2' });
  expect(names('servers')).toEqual(['cp', 'w-1']);
  expect(names('ports')).not.toContain('lab-w-2');
  expect(counts().floatingips).toBe(2);
});

test('a rebuild gives a server another fixed address, and keeps its floating IP', async () => {
  const { startRun, up } = await startCloud();
  await up(shaped({}, { address: '10.20.0.50' }));
  const moved = shaped({}, { address: '10.20.0.51' });
  const { source, machines, change } = await startRun(moved);
  expect(machines[0].differences).toEqual([
    { effect: 'impossible', what: expect.stringMatching(/^its address is 10.20.0.50/) },
  ]);
  await change('provide');
  await source.perform({ verb: 'delete', key: 'cp' });
  const rebuilt = await source.perform({ verb: 'create', key: 'cp' });
  expect(rebuilt).toMatchObject({ address: machines[0].address, nodeIp: '10.20.0.51', differences: [] });
  expect(await up(moved)).toEqual([]);
});

test('a deleted admin host blocks access to the nodes until it is created again', async () => {
  const { fake, startRun, up } = await startCloud();
  const section = { 'admin-host': SHAPE };
  await up({}, section);
  fake.remove('servers', fake.named('servers', 'lab-admin'));
  const { infrastructure } = await startRun({}, section);
  expect(infrastructure.route.gateway).toBeUndefined();
  const [server] = (await infrastructure.survey('as listed')).changes;
  expect([server.subject, server.reasons, server.blocksAccess]).toEqual([
    'admin-host',
    ['its server is missing'],
    true,
  ]);
  expect(await up({}, section)).toEqual(['provide admin-host', 'provide admin-host.tools']);
  expect(await up({}, section)).toEqual([]);
});

test('when the admin host is removed, the nodes get floating IPs again', async () => {
  const { fake, startRun, up, names } = await startCloud();
  await up({}, { 'admin-host': SHAPE });
  const behind = await startRun({}, { 'admin-host': SHAPE });
  expect(behind.machines[0].address).toBe(behind.machines[0].nodeIp);
  expect(fake.all.floatingips).toMatchObject([{ floating_ip_address: behind.infrastructure.route.gateway?.address }]);

  expect(await up({}, { 'admin-host': false })).toContain('release admin-host');
  expect(names('servers')).toEqual(['cp']);
  expect(fake.all.floatingips).toMatchObject([{ floating_ip_address: (await startRun()).machines[0].address }]);
});

test('a removal is refused while an unrelated port is on the network, and otherwise leaves nothing', async () => {
  const { fake, startRun, up, counts } = await startCloud();
  await up();
  const unrelated = { ...fake.named('ports', 'lab-cp'), id: 'unrelated', description: '', device_id: '' };
  fake.all.ports.push(unrelated);
  expect((await (await startRun()).infrastructure.survey('none')).refusals).toEqual([
    { subject: 'openstack.network', message: expect.stringContaining('unrelated (10.20.0.') },
  ]);

  fake.remove('ports', unrelated);
  const { source, infrastructure, change } = await startRun();
  await source.perform({ verb: 'delete', key: 'cp' });
  await change('release', 'none');
  expect(Object.values(counts()).filter(Boolean)).toEqual([]);
  expect(infrastructure.record).toBeUndefined();
});

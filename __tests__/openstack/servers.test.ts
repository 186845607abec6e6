import { describe, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import type { Inventory } from '../../src/machines/openstack/inventory.ts';
import { preflight } from '../../src/machines/openstack/preflight.ts';
import { Project } from '../../src/machines/openstack/project.ts';
import type { Server } from '../../src/machines/openstack/resources.ts';
import { serverRequest } from '../../src/machines/openstack/provisioner.ts';
import { describe as machineOf } from '../../src/machines/openstack/servers.ts';
import { inventoryWith, port, RUNNER_KEY, server, SHAPE, shaped } from './fixtures.ts';
import { cloud, type Answer } from './keystone.ts';

const FAILED = { status: 'ERROR', fault: { message: 'No valid host was found.' } };
const bootVolumes = new Map([['server-cp', { id: 'v', status: 'in-use', size: 30, bootable: 'true' as const }]]);
const running = (more: Partial<Server> = {}, settings?: object) =>
  inventoryWith({ servers: [server('cp', more)], ports: [port('cp')], bootVolumes }, settings);

describe('a server', () => {
  test.each<[string, Partial<Server>, object]>([
    ['as it was asked for', {}, { state: 'on', nodeIp: '10.20.0.5', differences: [], fault: undefined }],
    ['shelved', { status: 'SHELVED_OFFLOADED' }, { state: 'off' }],
    ['in ERROR since its creation', { ...FAILED, 'OS-SRV-USG:launched_at': null }, { state: 'unfinished' }],
    ['in ERROR after it has run', FAILED, { state: 'on', fault: expect.stringContaining('No valid host') }],
    ["another cluster's, on its port", { metadata: server('cp', {}, 'lab-2').metadata }, { state: 'unknown' }],
  ])('that is %s is described as such', (_, more, machine) => {
    expect(machineOf(running(more), 'cp')).toMatchObject(machine);
  });

  test('that has a duplicate is refused', () => {
    const inventory = inventoryWith({ servers: [server('cp'), server('cp', { id: 'twin' })] });
    expect(() => machineOf(inventory, 'cp')).toThrow('server-cp and twin are each marked as it');
  });

  test.each<[string, object, Partial<Server>, string[]]>([
    ['a larger flavor', shaped({ flavor: 'large' }), {}, ['reboot']],
    ['a flavor with less disk', shaped({ flavor: 'tiny' }), {}, ['impossible']],
    ['that flavor, on a volume', shaped({ flavor: 'tiny', volume: '30GiB' }), { image: '' }, ['reboot']],
    ['a larger volume', shaped({ volume: '31GiB' }), { image: '' }, ['live']],
    ['a smaller volume', shaped({ volume: '29GiB' }), { image: '' }, ['impossible']],
    ['another address', shaped({}, { address: '10.20.0.6' }), {}, ['impossible']],
    ['its flavor by ID', shaped({ flavor: 'f1' }), {}, []],
  ])('that is given %s gets the matching kind of change', (_, settings, more, effects) => {
    expect(machineOf(running(more, settings), 'cp').differences.map(({ effect }) => effect)).toEqual(effects);
  });
});

describe('a new server', () => {
  function requestFor(settings: object) {
    const inventory = inventoryWith({ ports: [port('cp')] }, settings);
    return (serverRequest(inventory, inventory.options.vmSpecs[0], 'i1') as { server: Record<string, string> }).server;
  }

  test('lets the user in, whatever its name means in YAML', () => {
    const text = Buffer.from(requestFor({ 'ssh-user': 'no' }).user_data, 'base64').toString();
    expect(text).toMatch(/^#cloud-config\n/);
    expect(parse(text, { version: '1.1' })).toMatchObject({
      users: [{ name: 'no', ssh_authorized_keys: [RUNNER_KEY] }],
    });
  });

  test('for Talos gets no user data, and on a volume no disk of its own', () => {
    const request = requestFor({ distribution: 'talos', 'api-vip': '10.20.0.10', ...shaped({ volume: '30GiB' }) });
    expect(Object.keys(request).filter((key) => ['user_data', 'key_name', 'imageRef'].includes(key))).toEqual([]);
    expect(request).toMatchObject({
      networks: [{ port: 'port-cp' }],
      block_device_mapping_v2: [{ uuid: 'i1', volume_size: 30, delete_on_termination: true }],
    });
  });
});

describe('before any change', () => {
  const [OLD, NEW] = ['1', '2'].map((digit) => `${digit.repeat(8)}-0000-0000-0000-000000000000`);
  const image = (id: string) => ({ id, name: 'debian', status: 'active', created_at: id, min_ram: 2048, min_disk: 0 });
  const answer = (call: string): Answer => {
    if (call.includes('/images?')) return [200, { images: [image(OLD), image(NEW)] }];
    if (call.endsWith(OLD)) return [200, image(OLD)];
    return call.endsWith('/limits') ? [200, { limits: { absolute: { maxTotalCores: 8, totalCoresUsed: 2 } } }] : [404];
  };

  const projectWith = async (inventory: Inventory) =>
    Object.defineProperty(new Project((await cloud(answer)).api, inventory), 'inventory', { value: inventory });

  test.each([
    ['the newest', [], NEW],
    ['the one that the other servers have', [server('w', {}, 'lab', OLD)], OLD],
    ['the newest, once theirs is gone', [server('w', {}, 'lab', OLD.replace('1', '3'))], NEW],
  ])("an image's name resolves to %s", async (_, servers, id) => {
    const project = await projectWith(inventoryWith({ servers }));
    expect((await project.findImage('debian'))?.id).toBe(id);
  });

  async function problems(settings: object, verb: 'create' | 'resize', ...keys: string[]) {
    const project = await projectWith(running({}, settings));
    const found = await preflight(
      project,
      keys.map((key) => ({ verb, key })),
      [],
    );
    return found.map(({ subject, message }) => `${subject}: ${message}`);
  }
  const workers = (count: number, flavor: string) => ({
    workers: [{ name: 'w', count, openstack: { ...SHAPE, flavor } }],
  });

  test('the quota must hold what is added, and a resized server gives back what it had', async () => {
    expect(await problems(shaped({ flavor: 'large' }), 'resize', 'cp')).toEqual([]);
    expect(await problems(workers(1, 'large'), 'create', 'w-1')).toEqual([
      expect.stringContaining('8 cores, of which 2 are in use, and 8 more are needed'),
    ]);
  });

  test.each([
    ['smal', 'there is no flavor smal; did you mean small?'],
    ['tiny', 'debian needs 2048 MiB of memory. Choose a larger flavor.'],
  ])('the flavor %s is refused once for the whole group', async (flavor, message) => {
    expect(await problems(workers(2, flavor), 'create', 'w-1', 'w-2')).toEqual([`w-1 and w-2: ${message}`]);
  });
});

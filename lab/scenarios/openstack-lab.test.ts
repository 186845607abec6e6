// The lab's OpenStack and its guests, without the product.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { runningFolder } from '../places.ts';
import { eventually, execute } from './support/lab.ts';
import { PUBLIC_KEY, RUNNER, startOpenStack, type OpenStack } from './support/openstack.ts';
import { story } from './support/story.ts';

interface Made {
  id: string;
  floating_ip_address: string;
  status: string;
  fault?: { message: string };
}

const FIXED = '192.168.5.10';
const VIP = '192.168.5.5';
const chapter = story();
let cloud: OpenStack;
let network: Made, outside: Made, group: Made, port: Made, web: Made;
let floating: string;

const ssh = (target: string, command: string) =>
  execute('ssh', [
    '-F',
    'lab/hosts/ssh_config',
    '-o',
    'ConnectTimeout=1',
    '-i',
    `${runningFolder}/key`,
    target,
    command,
  ]);

async function make(kind: string, fields: object) {
  const path = `${kind.replaceAll('_', '-')}s`;
  return (await cloud.api<Record<string, Made>>('network', 'POST', path, { [kind]: fields }))[kind];
}

const makePort = (address: string) =>
  make('port', { network_id: network.id, fixed_ips: [{ ip_address: address }], security_groups: [group.id] });

const publish = async ({ id }: Made) =>
  (await make('floatingip', { floating_network_id: outside.id, port_id: id })).floating_ip_address;

async function makeServer(name: string, fields: object) {
  const { images } = await cloud.api<{ images: Made[] }>('image', 'GET', 'images?name=debian-13');
  const server = { name, flavorRef: '2', imageRef: images[0].id, networks: 'none', ...fields };
  return (await cloud.api<{ server: Made }>('compute', 'POST', 'servers', { server })).server;
}

const whenIt = ({ id }: Made, status: string) =>
  eventually(async () => {
    const { server } = await cloud.api<{ server: Made }>('compute', 'GET', `servers/${id}`);
    expect(server).toMatchObject({ status });
    return server;
  });

beforeAll(async () => {
  cloud = await startOpenStack({ volumes: false });
});
afterAll(() => cloud.stop());

chapter("a member's server is reached through its floating IP alone, once a rule allows it", async () => {
  [outside] = (await cloud.api<{ networks: Made[] }>('network', 'GET', 'networks?name=ext-net')).networks;
  network = await make('network', { name: 'own' });
  const subnet = await make('subnet', { network_id: network.id, ip_version: 4, cidr: '192.168.5.0/24' });
  const router = await make('router', { external_gateway_info: { network_id: outside.id } });
  await cloud.api('network', 'PUT', `routers/${router.id}/add_router_interface`, { subnet_id: subnet.id });
  group = await make('security_group', { name: 'web' });
  port = await makePort(FIXED);
  await cloud.api('compute', 'POST', 'os-keypairs', { keypair: { name: 'lab', public_key: PUBLIC_KEY } });
  web = await makeServer('Web_1', { key_name: 'lab', networks: [{ port: port.id }] });
  floating = await publish(port);

  const fetchK9s = `curl -fs ${process.env.HOMELAB_K8S_MIRROR}/github.com/derailed/k9s/releases/download/v0.50.18`;
  expect(await cloud.inServer('Web_1', `${fetchK9s}/checksums.sha256`)).toContain('k9s_Linux_amd64.tar.gz');
  await expect(ssh(`debian@${floating}`, 'true')).rejects.toThrow('timed out');
  const sshOnly = { direction: 'ingress', protocol: 'tcp', port_range_min: 22, port_range_max: 22 };
  await make('security_group_rule', { security_group_id: group.id, ...sshOnly, remote_ip_prefix: `${RUNNER}/32` });
  expect(await ssh(`debian@${floating}`, 'hostname; sudo whoami')).toBe('web-1\nroot');
  await expect(ssh(`debian@${FIXED}`, 'true')).rejects.toThrow('unreachable');
});

chapter("a VIP's floating IP leads to a server only if its port may use the address", async () => {
  const address = await publish(await makePort(VIP));
  await cloud.inServer('Web_1', `ip address add ${VIP}/32 dev eth0`);
  await expect(ssh(`debian@${address}`, 'true')).rejects.toThrow('timed out');
  await cloud.api('network', 'PUT', `ports/${port.id}`, { port: { allowed_address_pairs: [{ ip_address: VIP }] } });
  expect(await ssh(`debian@${address}`, 'hostname')).toBe('web-1');
});

chapter('a resized server keeps its disk', async () => {
  await cloud.inServer('Web_1', 'echo kept >/root/note');
  await whenIt(web, 'ACTIVE');
  await cloud.api('compute', 'POST', `servers/${web.id}/action`, { resize: { flavorRef: '3' } });
  await whenIt(web, 'VERIFY_RESIZE');
  await cloud.api('compute', 'POST', `servers/${web.id}/action`, { confirmResize: null });
  await whenIt(web, 'ACTIVE');
  expect(await cloud.inServer('Web_1', 'cat /root/note')).toBe('kept');
});

test('a server ends in ERROR when a test says so', async () => {
  cloud.faults.nextSpawns(/^unlucky$/, 'the disk is full');
  const { fault } = await whenIt(await makeServer('unlucky', {}), 'ERROR');
  expect(fault?.message).toContain('the disk is full');
});

test('the public endpoints record calls and inject faults', async () => {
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

import { expect, test } from '@jest/globals';
import { setupTasksOf } from '../../src/distributions/k3s/host-setup.ts';
import { preflight, systemWarnings } from '../../src/distributions/k3s/preflight.ts';
import { architectureOf, binaryOf, imageArchiveOf } from '../../src/distributions/k3s/release.ts';
import { bareHost, nodeSettingsFor, links } from './host.ts';

const failures = (readings = {}, settings = {}, version = 'v1.36.5+k3s1') =>
  preflight(bareHost(nodeSettingsFor(settings), readings), version);

test.each([
  'ID=debian',
  'ID=ubuntu\nID_LIKE=debian',
  'ID=raspbian\nID_LIKE=debian',
  'ID="rocky"\nID_LIKE="rhel centos fedora"',
  'ID="rhel"\nID_LIKE="fedora"',
])('a host with %j passes, on amd64 and on arm64', (osRelease) => {
  for (const machine of ['x86_64\n', 'aarch64\n']) {
    expect(failures({ osRelease, machine })).toEqual([]);
  }
  expect(systemWarnings(bareHost(nodeSettingsFor(), { osRelease }))).toEqual([]);
});

test('each architecture gets its own files from the release', () => {
  const release = 'https://github.com/k3s-io/k3s/releases/download/v1.36.5%2Bk3s1';
  const [amd64, arm64] = ['x86_64', 'aarch64'].map((machine) => architectureOf(machine) ?? 'amd64');
  expect(binaryOf('v1.36.5+k3s1', amd64)).toMatchObject({
    url: `${release}/k3s`,
    checksumsUrl: `${release}/sha256sum-amd64.txt`,
  });
  expect(binaryOf('v1.36.5+k3s1', arm64)).toMatchObject({
    url: `${release}/k3s-arm64`,
    checksumsUrl: `${release}/sha256sum-arm64.txt`,
  });
  expect(imageArchiveOf('v1.36.5+k3s1', arm64).url).toBe(`${release}/k3s-airgap-images-arm64.tar.zst`);
});

test.each([
  [{ machine: 'armv7l' }, /architecture is armv7l/],
  [{ systemd: '' }, /does not run systemd/],
  [{ freeKib: 'Avail\n1048576' }, /1\.0 GiB free/],
  [
    { cgroupsV2: 'cpuset cpu', piBootFile: '/boot/firmware/cmdline.txt\n' },
    /lack memory.*\/boot\/firmware\/cmdline\.txt, and reboot/,
  ],
  [{ cgroupsV2: '', cgroupsV1: 'cpu\nmemory\n' }, /cgroup v1, which k3s v1\.36\.5\+k3s1 refuses/],
  [{ missingModules: 'br_netfilter\nvxlan\n' }, /lacks br_netfilter and vxlan.*kernel-modules-extra/],
  [{ time: '0' }, /clock is .* behind/],
  [{ listeners: 'LISTEN 0 4096 [::]:2379 [::]:* users:(("etcd",pid=9,fd=7))' }, /port 2379 is in use by etcd/],
  [{ defaultRoutes: '' }, /no default route/],
  [{ cloudSetup: 'enabled\n' }, /nm-cloud-setup/],
])('a host with %j is refused with the cause', (readings, message) => {
  expect(failures(readings)).toEqual([expect.stringMatching(message)]);
});

test('cgroup v1 passes for an older k3s, or when the kubelet is told to allow it', () => {
  const v1 = { cgroupsV2: '', cgroupsV1: 'cpu\nmemory\n' };
  expect(failures(v1, {}, 'v1.34.3+k3s1')).toEqual([]);
  expect(failures(v1, { k3s: { config: { 'kubelet-arg': 'fail-cgroupv1=false' } } })).toEqual([]);
});

test("somebody's own config.yaml on an empty host is not overwritten", () => {
  const files = new Map([['/etc/rancher/k3s/config.yaml', { mode: '644', content: 'debug: true\n' }]]);
  expect(preflight(bareHost(nodeSettingsFor(), {}, files), 'v1.36.5+k3s1')).toEqual([
    expect.stringContaining('did not write'),
  ]);
});

test('under enforcing SELinux the policy is installed, or asked for when the host may not download it', () => {
  const rocky = { selinuxEnforcing: '1', osRelease: 'ID="rocky"\nVERSION_ID="8.10"\n' };
  expect(setupTasksOf(bareHost(nodeSettingsFor(), rocky), [])).toEqual([
    {
      what: 'install k3s-selinux',
      script: expect.stringMatching(/centos\/8\/noarch\ngpgcheck=1[^]*dnf install .*k3s-selinux/),
    },
  ]);
  expect(failures(rocky, { k3s: { 'air-gap': true } })).toEqual([expect.stringContaining('Install k3s-selinux')]);
});

test("a firewall is opened for etcd, the kubelet and flannel only to the nodes' subnets", () => {
  const script = (firewall: string, settings = {}) =>
    setupTasksOf(bareHost(nodeSettingsFor(settings), { firewall }), ['192.0.2.0/24'])[0].script;
  expect(script('ufw').split('\n')).toEqual([
    'ufw allow 6443/tcp',
    'ufw allow from 10.42.0.0/16 to any',
    'ufw allow from 10.43.0.0/16 to any',
    'ufw allow from 192.0.2.0/24 to any port 2379:2380 proto tcp',
    'ufw allow from 192.0.2.0/24 to any port 10250 proto tcp',
    'ufw allow from 192.0.2.0/24 to any port 8472 proto udp',
    'ufw allow from 192.0.2.0/24 to any port 51820:51821 proto udp',
  ]);
  expect(script('firewalld')).toContain(
    "--permanent '--add-rich-rule=rule family=ipv4 source address=192.0.2.0/24 port port=8472 protocol=udp accept'",
  );
  expect(script('firewalld', { workers: ['192.0.2.21'] })).not.toMatch(/6443|2379/);
});

const twoNetworks = { links: links({ eth0: ['192.0.2.11/24'], 'bond0.20': ['198.51.100.11/24', '2001:db8::11/64'] }) };
const node = (keys: object) => ({ 'control-planes': [{ address: '192.0.2.11', ...keys }] });

test.each([
  ['the one that SSH reaches', {}, ['192.0.2.11'], 'eth0'],
  ["the one on the VIP's subnet", { 'api-vip': '198.51.100.10' }, ['198.51.100.11'], 'bond0.20'],
  ['the one that is named', node({ 'node-ip': '198.51.100.11' }), ['198.51.100.11'], 'bond0.20'],
  [
    'that of the interface with this MAC',
    node({ interface: { mac: '02:00:00:00:00:01' } }),
    ['198.51.100.11'],
    'bond0.20',
  ],
  [
    'one of each family',
    { ...node({ interface: 'bond0.20' }), 'pod-cidr': 'fd00:42::/56, 10.42.0.0/16' },
    ['2001:db8::11', '198.51.100.11'],
    'bond0.20',
  ],
])("a node's address is %s", (_name, settings, nodeIps, link) => {
  expect(bareHost(nodeSettingsFor(settings), twoNetworks).network).toMatchObject({ nodeIps, interface: link });
});

test('an address or interface that the host lacks is refused with what it has', () => {
  expect(failures(twoNetworks, node({ 'node-ip': '192.0.2.99' }))).toEqual([
    expect.stringMatching(/lacks the node-ip .*192\.0\.2\.11 on eth0/),
  ]);
  expect(failures(twoNetworks, node({ interface: 'eth9' }))).toEqual([
    expect.stringContaining('the interface eth9 lacks'),
  ]);
});

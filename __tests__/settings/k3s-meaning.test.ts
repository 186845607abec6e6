// This tool reads k3s's own keys as k3s does.
import { describe, expect, test } from '@jest/globals';
import { isRelease, partsOf } from '../../src/cluster/platform/add-on.ts';
import { nodeSettingsOf } from '../../src/distributions/k3s/node-settings.ts';
import { derive } from '../../src/settings/derive.ts';
import { ONE_NODE, problemsOf, settingsOf } from '../support/settings.ts';

const NFS = 'nfs: 192.0.2.5:/export\n';
const WORKER = 'workers: 192.0.2.21\n';

const withNode = (text: string) => (text.startsWith('control-planes') ? text : ONE_NODE + text);
const derived = (text: string) => derive(settingsOf({ file: withNode(text) }));
const problems = (text: string) => problemsOf({ file: withNode(text) });

function valuesOf(name: string, text: string) {
  const addOns = derived(text).platform.addOns.filter((addOn) => addOn.name === name);
  return addOns.flatMap(partsOf).find(isRelease)?.values;
}

/** The platform's spec, without the functions, which cannot be compared. */
function addOnsOf(text: string) {
  const { switches, ...platform } = derived(text).platform;
  return { ...JSON.parse(JSON.stringify(platform)), switches };
}

describe.each([
  ['local-storage', 'local-path'],
  ['traefik', 'traefik'],
])('disabling %s is the same as %s: false', (component, setting) => {
  test.each([
    'config: {disable: [NAME]}',
    'config: {disable: NAME}',
    'config: {disable: "servicelb, NAME"}',
    'config: {disable: ["coredns,NAME", servicelb]}',
    'config: {disable+: [NAME]}',
    'config: {disable: [NAME], disable+: [servicelb]}',
    'control-planes: {disable: [NAME]}',
    'config: {disable: NAME}, control-planes: {disable: servicelb}',
  ])('as k3s: {%s}', (spelling) => {
    const others = `${NFS}hooks: {after-up: date}\n`;
    const byKey = addOnsOf(`${others}k3s: {${spelling.replace('NAME', component)}}`);
    expect(byKey).toEqual(addOnsOf(`${others}${setting}: false`));
    expect(byKey).not.toEqual(addOnsOf(others));
  });
});

test('with local-storage disabled, the NFS share is the default StorageClass', () => {
  expect(derived(`${NFS}k3s: {config: {disable: [local-storage]}}`).platform.defaultStorageClass).toBe('nfs');
});

test('local-path: true keeps the chart that takes the place of a disabled local-storage', () => {
  const text = 'longhorn: true\nlocal-path: true\nk3s: {config: {disable: [local-storage]}}';
  expect(valuesOf('local-path', text)).toBeDefined();
});

test('what the user disables is written as given, so that no node restarts', () => {
  const { spec, k3s } = derived('k3s: {config: {disable: "traefik,local-storage"}}');
  expect(nodeSettingsOf(spec, k3s, spec.nodes[0]).config.disable).toEqual(['traefik,local-storage']);
});

test('disabling what is no packaged component gets a warning', () => {
  expect(derived('k3s: {config: {disable: [kube-proxy, local-path, ccm]}}').findings).toMatchObject([
    { message: expect.stringContaining('write disable-kube-proxy: true') },
    { message: expect.stringMatching(/names local-path, .*local-storage/) },
  ]);
});

test.each([
  'k3s: {config: {disable-kube-proxy: true}}',
  'k3s: {control-planes: {disable-kube-proxy: 1}}\ncilium: {hubble: true}',
  'distribution: talos\ntalos: {patches: [{cluster: {proxy: {disabled: true}}}]}',
])('Cilium serves Services when kube-proxy is off by %j', (text) => {
  expect(valuesOf('cilium', `cni: cilium\n${text}`)).toMatchObject({ kubeProxyReplacement: true });
});

test.each([
  'k3s: {config: {cluster-domain: home.arpa}}',
  'distribution: talos\ntalos: {control-planes: {patches: [{cluster: {network: {dnsDomain: home.arpa}}}]}}',
])('the add-ons take the DNS domain from %j', (text) => {
  expect(JSON.stringify(valuesOf('cilium', `cni: cilium\ncilium: {hubble: true}\n${text}`))).toContain('home.arpa');
});

test("CSI drivers follow the kubelet's root-dir", () => {
  const text = `${NFS}longhorn: true\nk3s: {config: {kubelet-arg: --root-dir=/mnt/kubelet/}}`;
  expect(valuesOf('nfs', text)).toMatchObject({ kubeletDir: '/mnt/kubelet' });
  expect(valuesOf('longhorn', text)).toMatchObject({ csi: { kubeletRootDir: '/mnt/kubelet' } });
});

test.each([
  ['k3s: {control-planes: {default-local-storage-path: /mnt/volumes}}', '/mnt/volumes'],
  ['control-planes: [{address: 192.0.2.11, count: 3, k3s: {data-dir: /mnt/ssd/k3s}}]', '/mnt/ssd/k3s/storage'],
])("local-path's chart keeps its volumes where k3s does with %j", (text, folder) => {
  expect(valuesOf('local-path', `${text}\nlonghorn: true`)).toMatchObject({ nodePathMap: [{ paths: [folder] }] });
});

test.each([
  ['traefik: true', 'disable: [traefik]', 'traefik'],
  ['traefik: {values: {a: 1}}', 'disable: "servicelb,traefik"', 'traefik'],
  ['ingress-vip: 192.0.2.49', 'disable: traefik', 'ingress-vip'],
  ['ingress-vip: 192.0.2.49', 'disable-helm-controller: true', 'ingress-vip'],
  ['local-path: true', 'disable: [local-storage]', 'local-path'],
  ['default-storage-class: local-path', 'disable: [local-storage]', 'default-storage-class'],
  ['cni: flannel', 'flannel-backend: none', 'cni'],
  ['cni: cilium', 'flannel-backend: wireguard-native', 'cni'],
  ['cni: none', 'disable-network-policy: false', 'cni'],
  ['cni: flannel', 'disable-kube-proxy: true', 'cni'],
  ['cni: cilium\ncilium: {replace-kube-proxy: false}', 'disable-kube-proxy: true', 'cilium.replace-kube-proxy'],
  ['cni: cilium\ncilium: {replace-kube-proxy: true}', 'disable-kube-proxy: false', 'cilium.replace-kube-proxy'],
  [`${WORKER}cni: cilium\ncilium: {replace-kube-proxy: true}`, 'lb-server-port: 7000', 'cilium.replace-kube-proxy'],
  ['backups: {schedule: 0 3 * * *}', 'etcd-disable-snapshots: true', 'backups.schedule'],
  ['api-vip: 192.0.2.10', 'bind-address: 192.0.2.11', 'api-vip'],
  ['control-planes: [192.0.2.11, 192.0.2.12]', 'bind-address: 192.0.2.11', 'control-planes[1]'],
  ['cni: flannel', 'disable-scheduler: true', 'control-planes'],
  ['cni: flannel', 'kubelet-arg: hostname-override=other', "node's name"],
  ['cni: flannel', 'kubelet-arg: cluster-domain=home', "k3s's own cluster-domain"],
])('%j and k3s.config {%s} are refused together, naming both', (text, keys, other) => {
  const found = problems(`${text}\nk3s: {config: {${keys}}}`);
  expect(found).toEqual([expect.stringMatching(`^cluster.yaml:\\d: k3s.config.${keys.split(':')[0]}: `)]);
  expect(found[0].split(': ').slice(2).join(': ')).toContain(other);
});

test.each([
  ['k3s: {air-gap: true, config: {docker: true}}', /docker: .*k3s.air-gap/],
  [`${NFS}${WORKER}k3s: {workers: {kubelet-arg: root-dir=/mnt/kubelet}}`, /root-dir differs .* nfs/],
  [
    'control-planes: [192.0.2.11, {address: 192.0.2.12, k3s: {default-local-storage-path: /mnt/a}}]',
    /control-planes\[1\].k3s.default-local-storage-path: differs .*local-path/,
  ],
])('%j is refused, naming both', (text, problem) => {
  expect(problems(text)).toEqual([expect.stringMatching(problem)]);
});

test.each([
  ['debug: enabled', /expected true or false/],
  ['etcd-snapshot-retention: 7d', /a whole number/],
  ['etcd-s3-timeout: 300', /with its unit/],
  ['flannel-backend: wireguard', /wireguard-native/],
  ['egress-selector-mode: none', /agent, cluster, pod or disabled/],
  ['service-node-port-range: 32767-80', /a range of ports/],
  ['service-node-port-range: 80:32767', /a range of ports/],
  ['node-external-ip: home.example.org', /IP addresses/],
  ['default-local-storage-path: volumes', /an absolute path/],
  ['system-default-registry: https://registry.example.org', /without https/],
  ['kubelet-arg: [v=2, --max-pods 200]', /entry 2 is no flag of kubelet/],
  ['kubelet-arg: maxPods=200', /in lower case/],
  ['kubelet-arg: max-pods=many', /a number for max-pods/],
  ['kubelet-arg: shutdown-grace-period=30s', /has no flag shutdown-grace-period/],
  ['kubelet-arg: feature-gates=EphemeralContainers=true', /feature gate EphemeralContainers/],
  ['kubelet-arg: cloud-provider=aws', /cloud-provider=external/],
  ['kubelet-arg: eviction-hard=memory.available=100Mi', /memory.available</],
  ['kubelet-arg: eviction-soft=memory.available<1Gi', /eviction-soft-grace-period for memory.available/],
  ['kubelet-arg: kube-reserved=memory=1GB', /memory=1Gi/],
  ['kubelet-arg: image-gc-high-threshold=70', /which is 80, must be less/],
  ['kubelet-arg: cpu-manager-policy=static', /needs reserved-cpus/],
  ['kubelet-arg: node-labels=node-role.kubernetes.io/worker=true', /use the node's labels/],
  ['kube-controller-manager-arg: pod-eviction-timeout=30s', /has no flag pod-eviction-timeout/],
  ['kube-controller-arg: address=0.0.0.0', /kube-controller-manager has no flag address/],
  ['kube-apiserver-arg: "enable-admission-plugins=NodeRestriction,PodSecurityPolicy"', /PodSecurityPolicy/],
])('k3s would not start with {%s}, so it is refused', (keys, problem) => {
  expect(problems(`k3s: {config: {${keys}}}`)).toEqual([expect.stringMatching(problem)]);
});

test('a key that an agent lacks is refused for workers, unless k3s-version is newer than this release knows', () => {
  const text = `${WORKER}k3s: {config: {kubelet-args: [v=2]}}\n`;
  expect(problems(text)).toEqual([expect.stringMatching(/would not start; did you mean kubelet-arg\?/)]);
  expect(problems(`${text}k3s-version: 1.99.0`)).toEqual([]);
});

test.each([
  'cni: cilium\nk3s: {config: {flannel-backend: none, disable-network-policy: true}}',
  'cni: cilium\ncilium: {values: {kubeProxyReplacement: true}}\nk3s: {config: {disable-kube-proxy: true}}',
  'cni: none\nk3s: {config: {disable-kube-proxy: true, disable-helm-controller: true}}',
  'traefik: false\nlocal-path: false\nk3s: {config: {disable: [traefik, local-storage]}}',
  'api-vip: 192.0.2.10\nk3s: {config: {bind-address: 0.0.0.0, service-node-port-range: 80-32767}}',
  'control-planes: [192.0.2.11, {address: 192.0.2.12, k3s: {disable-scheduler: true, bind-address: 192.0.2.12}}]',
  'k3s: {config: {kubelet-arg: [image-gc-high-threshold=70]}, control-planes: {kubelet-arg: [image-gc-low-threshold=50]}}',
  'k3s: {config: {kubelet-arg: [config, /etc/kubelet.yaml, cpu-manager-policy=static, --seccomp-default]}}',
  'k3s: {config: {kubelet-arg: ["node-labels=rack=a,topology.kubernetes.io/zone=b", "kube-reserved=cpu=0.5,memory=1Gi"]}}',
  'k3s: {config: {kube-apiserver-arg: [enable-admission-plugins+=AlwaysPullImages], etcd-arg: [quota-backend-bytes=1]}}',
  `${WORKER}k3s: {config: {disable: [metrics-server], write-kubeconfig-mode: 0644}}`,
])('%j works with k3s, and is valid', (text) => {
  expect(problems(text)).toEqual([]);
});

test('a k3s older than 1.30 is refused with ingress-vip, and allowed without', () => {
  expect(problems('k3s-version: 1.29.15\ningress-vip: 192.0.2.49')).toEqual([
    expect.stringContaining('expected v1.30.0 or later'),
  ]);
  expect(problems('k3s-version: 1.30.0\ningress-vip: 192.0.2.49')).toEqual([]);
  expect(problems('k3s-version: 1.29.15')).toEqual([]);
});

test('values from a stack output, which validate does not read, cause no problem', () => {
  const output = '{stack: org/site/prod, output: address}';
  const config = `{node-external-ip: ${output}, cluster-dns: ${output}, kubelet-arg: [v=2, ${output}]}`;
  const { k3s } = derived(`k3s: {config: ${config}, registries: {mirrors: {docker.io: {endpoint: [${output}]}}}}`);
  expect(k3s.settings.config['kubelet-arg']).toContain('v=2');
});

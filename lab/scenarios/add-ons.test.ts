// One cluster with every add-on, from its first `up` to their removal. The tests build on one another.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { beforeAll, expect, test } from '@jest/globals';
import { ingressChapters, MIDDLEWARE } from './chapters/ingress.ts';
import {
  addressOf,
  contentsOf,
  eventually,
  execute,
  lab,
  loseState,
  on,
  STATE,
  touches,
  VIP,
  wipeEverything,
} from './support/lab.ts';
import {
  begin,
  expectDrift,
  expectExit,
  expectNoDrift,
  helm,
  kubectl,
  kubeObject,
  onEmptyHosts,
  readyNodes,
  up,
} from './support/product.ts';

const HOSTS = ['h1', 'h4'];
const manifests = mkdtempSync(`${process.env.HOME}/manifests-`);
const env = {
  CLOUDFLARE: 'cloudflare-token-4711',
  GIT: 'git-token-4711',
  AGE: 'age-key-4711',
  S3: 's3-key-4711',
  WORD: 'chart-secret-4711',
};

const hello = { name: 'hello', chart: 'oci://registry.example.org/charts/hello', version: '1.1.0', namespace: 'web' };
const cluster = {
  'control-planes': [addressOf('h1')],
  workers: [addressOf('h4')],
  'api-vip': VIP,
  cni: 'cilium',
  timeout: '4m',
};
const share = { name: 'nas', server: 'nas.home.example', path: '/mnt/tank/k8s' };
const settings = {
  ...cluster,
  cilium: { hubble: true, 'replace-kube-proxy': true },
  longhorn: { backups: { to: 's3://backups/longhorn' } },
  backups: { s3: { endpoint: 'nas.home.example:9000', 'access-key': { env: 'S3' }, 'secret-key': { env: 'S3' } } },
  nfs: [share],
  'cert-manager': { 'recursive-nameservers': ['10.77.0.1'] },
  'letsencrypt-email': 'me@example.org',
  'cloudflare-api-token': { env: 'CLOUDFLARE' },
  'load-balancer-pool': '10.77.0.50-10.77.0.59',
  'ingress-vip': '10.77.0.49',
  'tun-device': true,
  flux: { url: 'https://example.org/me/apps.git', path: 'clusters/home', token: { env: 'GIT' } },
  secrets: [{ name: 'sops-age', namespace: 'flux-system', data: { 'age.agekey': { env: 'AGE' } } }],
  charts: [
    {
      ...hello,
      values: { message: 'one', service: { type: 'LoadBalancer', annotations: { password: { env: 'WORD' } } } },
    },
  ] as object[],
  manifests: [manifests],
};
const ADD_ONS =
  'cilium longhorn local-path nfs cert-manager ingress load-balancer tun-device secrets flux hello manifests'.split(
    ' ',
  );

const run = (more = {}) => up({ ...settings, ...more }, env);
const fails = (status: number, more: object) => expectExit(status, 'up', { ...settings, ...more }, env);
const get = (address: string) =>
  eventually(() => execute('curl', ['--silent', '--fail', '--max-time', '2', `http://${address}`]));
const withMessage = (message: string) =>
  (settings.charts = [{ ...hello, values: { message, service: { type: 'LoadBalancer' } } }]);

async function revisions() {
  const releases = JSON.parse(await helm('list --all --all-namespaces --output json'));
  return Object.fromEntries(
    releases.map(({ name, revision, status }: Record<string, string>) => [name, `${revision} ${status}`]),
  );
}

async function defaultClasses() {
  return (await kubectl('get storageclasses')).match(/^\S+(?= \(default\))/gm);
}

function expectNoSecretIn(text: string) {
  expect(Object.values(env).filter((secret) => text.includes(secret) || text.includes(btoa(secret)))).toEqual([]);
}

beforeAll(async () => {
  await wipeEverything();
  writeFileSync(
    `${manifests}/a.yaml`,
    'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: mine, namespace: apps}\ndata: {a: b}\n',
  );
  writeFileSync(`${manifests}/b.yaml`, 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: passing}\n');
  writeFileSync(`${manifests}/middleware.yaml`, MIDDLEWARE);
  writeFileSync(`${manifests}/z.yaml`, 'apiVersion: v1\nkind: Namespace\nmetadata: {name: apps}\n');
});

test('one up installs every add-on that preview has shown', async () => {
  const installs = ADD_ONS.map((name) => `install ${name}`);
  expect((await expectExit(0, 'preview', settings, env)).steps).toEqual(
    expect.arrayContaining([...installs, 'prepare h4']),
  );

  const { report, steps, log, json } = await run();
  expect(steps).toEqual(expect.arrayContaining(installs));
  expect(report.addOns.map(({ name, health }: Record<string, string>) => `${name} ${health}`)).toEqual(
    ADD_ONS.map((name) => `${name} healthy`),
  );
  expect(report.addOns).toContainEqual({ name: 'longhorn', version: '1.12.1', health: 'healthy' });
  expect(await readyNodes()).toEqual(HOSTS);
  expectNoSecretIn(log + json + contentsOf(STATE));

  expect(await defaultClasses()).toEqual(['longhorn']);
  expect((await kubeObject('storageclass/longhorn')).parameters.numberOfReplicas).toBe('2');
  expect(await kubeObject('storageclass/nas')).toMatchObject({
    reclaimPolicy: 'Retain',
    allowVolumeExpansion: true,
    mountOptions: ['nfsvers=4.1'],
  });
  expect((await kubeObject('clusterissuer/letsencrypt-staging')).spec.acme.solvers[0].dns01.cloudflare).toBeDefined();
  expect(
    await on('h4', 'command -v iscsiadm mount.nfs; systemctl is-enabled iscsid; cat /etc/multipath/conf.d/*'),
  ).toMatch(/iscsiadm[^]*enabled[^]*blacklist/);
});

test('a Service answers on its pool address, and Traefik on the one that no other can take', async () => {
  expect(await get('10.77.0.50')).toBe('one');
  expect(await get('10.77.0.49')).toContain('Traefik');
  await expect(
    kubectl('annotate --namespace web service/hello --overwrite kube-vip.io/loadbalancerIPs=10.77.0.49'),
  ).rejects.toThrow('only Traefik may have');
  await expect(
    kubectl('annotate --namespace kube-system service/traefik --overwrite kube-vip.io/loadbalancerIPs=10.77.0.55'),
  ).rejects.toThrow("Traefik's address is ingress-vip");
});

test('a second up changes nothing', async () => {
  const before = [await revisions(), await touches(HOSTS)];
  const { report, findings } = await run();
  expect(report).toMatchObject({ changed: false, steps: [] });
  expect([await revisions(), await touches(HOSTS)]).toEqual(before);
  expect(findings).toMatch(/h4: iscsid is not running/);
});

test('untouched, it shows no drift, also after a reboot, or where a controller has taken a field over', async () => {
  await expectNoDrift(settings, env);
  await lab(['power-off', ...HOSTS]);
  await lab(['power-on', ...HOSTS]);
  const autoscale = (count: number) =>
    kubectl(
      `patch --namespace web deployment/hello --field-manager kube-controller-manager --patch {"spec":{"replicas":${count}}}`,
    );
  await eventually(() => autoscale(2));
  await eventually(() => expectNoDrift(settings, env));
  await autoscale(1);
});

test('drift names what was done to the add-ons by hand, also inside a release, and up repairs it', async () => {
  const edits = [
    'scale --namespace cert-manager deployment/cert-manager-webhook --replicas 0',
    'set image --namespace flux-system deployment/source-controller *=localhost/missing:lab',
    'delete --namespace web service/hello',
    'delete --namespace kube-system daemonset/tun-device-plugin',
    'patch --namespace flux-system secret/sops-age --patch {"stringData":{"age.agekey":"by-hand"}}',
    'patch clusterissuer/letsencrypt-prod --type merge --patch {"spec":{"acme":{"email":"you@example.org"}}}',
    'patch --namespace apps configmap/mine --patch {"data":{"extra":"by-hand"}}',
  ];
  for (const edit of edits) await kubectl(edit);
  await helm('uninstall csi-driver-nfs --namespace kube-system');
  await helm('rollback local-path-provisioner 1 --namespace local-path-storage');
  await on('h4', 'dpkg --purge nfs-common');
  // After the reboot, a controller may take a while to notice that its watch is dead.
  await kubectl('wait clusterissuer/letsencrypt-prod --for condition=Ready --timeout 90s --request-timeout 0');

  const added = /^add-ons manual manifests: ConfigMap apps\/mine has gained data.extra/;
  const { log, json } = await expectDrift(settings, env, [
    /^hosts up h4: an add-on needs this done: install Longhorn's packages/,
    /^add-ons up cert-manager: Deployment cert-manager\/cert-manager-webhook differs in spec.replicas$/,
    /^add-ons up flux: Deployment flux-system\/source-controller differs in spec.template.spec.containers\[\S+\].image$/,
    /^add-ons manual flux: the pod flux-system\/source-controller-\S+ is not ready/,
    /^add-ons up hello: Service web\/hello was deleted/,
    /^add-ons up tun-device: DaemonSet kube-system\/tun-device-plugin was deleted/,
    /^add-ons up secrets: Secret flux-system\/sops-age differs in data.age.agekey$/,
    /^add-ons up cert-manager: ClusterIssuer letsencrypt-prod differs in spec.acme.email$/,
    /^add-ons up nfs: Release kube-system\/csi-driver-nfs was uninstalled by hand/,
    /^add-ons up local-path: Release \S+ was changed by hand/,
    added,
  ]);
  expectNoSecretIn(log + json);
  expect(log + json).not.toContain('by-hand');

  expectNoSecretIn((await run()).log);
  await eventually(() => expectDrift(settings, env, [added]));
  await kubectl('patch --namespace apps configmap/mine --patch {"data":{"extra":null}}');
  await expectNoDrift(settings, env);
});

test('add-ons whose pods run but that do not work fail up and drift, until their settings are corrected', async () => {
  const agents = () => kubectl('get pods --namespace kube-system --selector k8s-app=cilium --output name');
  const broken = {
    ...settings,
    longhorn: { backups: { to: 'nfs://nas.invalid:/backups' } },
    'letsencrypt-email': 'me@example.invalid',
    timeout: '15s',
  };
  const expired = { ...env, GIT: 'expired-4711' };
  const { errors } = await expectExit(1, 'up', broken, expired);
  expect(errors).toMatch(/^longhorn: update failed: its backup target is not available\n.*no such host/m);
  expect(errors).toMatch(
    /^cert-manager: update failed: ClusterIssuer letsencrypt-prod is not ready.*\n.*invalidContact/m,
  );
  expect(errors).toMatch(/^flux: update failed: GitRepository \S+ is not ready.*\n.*authentication required/m);
  expect((await expectExit(2, 'drift', broken, expired)).findings).toContain('authentication required');

  // The same run shows that a change of Cilium's values replaces every agent.
  const before = (await agents()).split('\n');
  Object.assign(settings.cilium, { values: { encryption: { enabled: true, type: 'wireguard' } } });
  await run();
  expect((await agents()).split('\n').filter((agent) => before.includes(agent))).toEqual([]);
});

test('situation 36: with the state lost, the add-ons are taken over again, and no pod restarts', async () => {
  const pods = () =>
    kubectl(
      'get pods --all-namespaces --field-selector status.phase=Running --output jsonpath={.items[*].metadata.uid}',
    );
  const before = await pods();
  loseState();
  await run();
  expect(await pods()).toBe(before);
  expectNoSecretIn(contentsOf(STATE));
  expect((await run()).steps).toEqual([]);
});

test('a changed value upgrades that release alone; a changed class is replaced; a manifest is pruned or repaired', async () => {
  const before = await revisions();
  const volume = {
    capacity: { storage: '1Gi' },
    accessModes: ['ReadWriteMany'],
    storageClassName: 'nas',
    csi: { driver: 'nfs.csi.k8s.io', volumeHandle: 'a' },
  };
  const claim = {
    accessModes: ['ReadWriteMany'],
    storageClassName: 'nas',
    resources: { requests: { storage: '1Gi' } },
  };
  const items = [
    { apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: 'photos' }, spec: volume },
    { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'photos', namespace: 'web' }, spec: claim },
  ];
  await kubectl('create --filename -', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  await kubectl('patch --namespace apps configmap/mine --patch {"data":{"a":"edited"}}');
  rmSync(`${manifests}/b.yaml`);
  withMessage('two');
  settings.nfs = [{ ...share, path: '/mnt/tank/moved' }];
  Object.assign(settings, { 'local-path': { values: { storageClass: { reclaimPolicy: 'Retain' } } } });

  expect((await run()).steps).toEqual([
    'remove manifests',
    'update local-path',
    'update nfs',
    'update hello',
    'update manifests',
  ]);
  const upgraded = ['hello', 'local-path-provisioner'].map((name) => [name, `${parseInt(before[name]) + 1} deployed`]);
  expect(await revisions()).toEqual({ ...before, ...Object.fromEntries(upgraded) });
  expect((await kubeObject('storageclass/local-path')).reclaimPolicy).toBe('Retain');
  await eventually(async () => expect(await get('10.77.0.50')).toBe('two'));
  expect((await kubeObject('storageclass/nas')).parameters.share).toBe('/mnt/tank/moved');
  expect((await kubeObject('--namespace web pvc/photos')).status.phase).toBe('Bound');
  expect((await kubeObject('--namespace apps configmap/mine')).data.a).toBe('b');
  expect(await kubectl('get configmap/passing --ignore-not-found')).toBe('');
});

test('a release left pending by a killed run, and then failing, names its pod and wedges nothing', async () => {
  const second = { name: 'second', chart: 'hello', repository: 'https://charts.example.org', version: '1.0.0' };
  const broken = { charts: [...settings.charts, { ...second, values: { image: 'localhost/missing:lab' } }] };
  const killed = begin('up', { ...settings, ...broken }, env);
  await eventually(() => kubectl('get deployment/second'));
  killed.killGroup();
  await killed.ended;
  expect((await revisions()).second).toBe('1 pending-install');

  const traefik = { values: { nodeSelector: { disk: 'not a label' } } };
  const traefikUid = async () => (await kubeObject('--namespace kube-system deployment/traefik')).metadata.uid;
  const running = await traefikUid();
  const { errors, report } = await fails(1, { ...broken, traefik, timeout: '15s' });
  expect(errors).toMatch(/^ingress: update failed: .*helm-install-traefik.*\n.*not a label/m);
  expect(await traefikUid()).toBe(running);
  expect(errors).toMatch(
    /^second: update failed: [^]*the pod default\/second-\S+ is not ready[^]*localhost\/missing:lab/m,
  );
  expect(report.endpoint).toBe('https://10.77.0.10:6443');

  settings.charts.push(second);
  Object.assign(settings, { traefik: true });
  expect((await run()).steps).toEqual(['update ingress', 'update second']);
  expect((await revisions()).second).toBe('3 deployed');
});

test("somebody else's release is taken over only with consent", async () => {
  await helm(`install theirs ${process.env.LAB_MIRROR_FOLDER}/charts.example.org/hello-1.0.0.tgz`);
  settings.charts.push({ ...hello, name: 'theirs', namespace: 'default' });
  expect((await fails(3, {})).errors).toMatch(
    /^theirs: would take over .* Release theirs\.\nconfirm: .*confirm: theirs$/,
  );
  expect((await up(settings, { ...env, HOMELAB_K8S_CONFIRM: 'theirs' })).steps).toEqual(['take-over theirs']);
});

test('situation 30: absent is not off, even with consent', async () => {
  const absent = { ...settings, longhorn: undefined, 'cloudflare-api-token': undefined };
  const { errors } = await expectExit(3, 'up', absent, { ...env, HOMELAB_K8S_CONFIRM: 'longhorn' });
  expect(errors).toMatch(/^longhorn: is absent or empty.*\ncloudflare-api-token: is absent or empty[^\n]*$/);
});

test('a node is not drained while it holds the last healthy replica of a Longhorn volume', async () => {
  const longhorn = (kind: string, name: string, spec: object) => ({
    apiVersion: 'longhorn.io/v1beta2',
    kind,
    metadata: { name, namespace: 'longhorn-system' },
    spec,
  });
  const items = [
    longhorn('Volume', 'films', { numberOfReplicas: 2 }),
    longhorn('Replica', 'films-1', { volumeName: 'films', nodeID: 'h4', healthyAt: '2026-01-01T00:00:00Z' }),
    longhorn('Node', 'h4', { allowScheduling: true }),
  ];
  await kubectl('create --filename -', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  const without = { ...settings, workers: [], timeout: '12s' };
  expect((await expectExit(3, 'up', without, env)).errors).toMatch(/^h4: [^]*the Longhorn volume films/);

  const blocked = begin('up', without, { ...env, HOMELAB_K8S_CONFIRM: 'h4' });
  const longhornNode = async () => (await kubeObject('--namespace longhorn-system nodes.longhorn.io/h4')).spec;
  await blocked.says('h4: drain:');
  await eventually(async () =>
    expect(await longhornNode()).toEqual({ allowScheduling: false, evictionRequested: true }),
  );
  const { errors, steps } = await blocked.ended;
  expect(errors).toMatch(/^h4: drain failed: .*films has 0 of the 1 healthy replicas/);
  expect(steps).toContain('wipe h4 (skipped)');
  expect(await longhornNode()).toEqual({ allowScheduling: true, evictionRequested: false });
  expect(await readyNodes()).toEqual(HOSTS);
});

test("Longhorn's data-path cannot change while a node has its disk at the old one", async () => {
  await kubectl(
    'patch --namespace longhorn-system nodes.longhorn.io/h4 --type merge --patch {"spec":{"disks":{"default":{"path":"/var/lib/longhorn/"}}}}',
  );
  const { errors } = await fails(3, { longhorn: { ...settings.longhorn, 'data-path': '/mnt/ssd' } });
  expect(errors).toMatch(/^longhorn: data-path is \/mnt\/ssd, but the replicas of h4 are in \/var\/lib\/longhorn/);
});

test('turning each off removes it, without state too; storage needs consent, after a list of its claims', async () => {
  const keys =
    'longhorn nfs cert-manager load-balancer-pool ingress-vip tun-device flux secrets charts manifests'.split(' ');
  const off = {
    ...cluster,
    cilium: settings.cilium,
    traefik: true,
    ...Object.fromEntries(keys.map((key) => [key, false])),
  };
  const { errors } = await expectExit(3, 'up', off);
  expect(errors).toMatch(
    /manifests: this would be lost:\nNamespace apps\nnfs: [^]*PersistentVolumeClaim web\/photos\nlonghorn: [^]*confirm: manifests,nfs,longhorn$/,
  );

  loseState();
  const { report } = await up(off, { HOMELAB_K8S_CONFIRM: 'manifests,nfs,longhorn' });
  expect(report.addOns).toMatchObject([{ name: 'cilium', health: 'healthy' }]);
  expect(Object.keys(await revisions())).toEqual(['cilium', 'traefik', 'traefik-crd']);
  await eventually(async () =>
    expect(await kubectl('get storageclasses --no-headers')).toMatch(/^local-path \(default\)[^\n]*$/),
  );
  expect(await kubectl('get daemonsets,deployments,clusterissuers,secrets --all-namespaces')).not.toMatch(
    /vip-(services|cloud)|tun-|longhorn|letsencrypt|cloudflare|sops/,
  );
  expect(await kubectl('get crds')).toContain('certificates.cert-manager.io');
  expect(await kubectl('get pv/photos')).toContain('Bound');
});

ingressChapters({ ...cluster, cilium: settings.cilium });

onEmptyHosts(
  'cni: none ends without waiting for Ready, and ingress-vip needs no pool and goes with destroy',
  async () => {
    const [bare, served] = await Promise.all([
      up({ 'cluster-name': 'bare', 'control-planes': [addressOf('h2')], cni: 'none' }),
      up({ 'control-planes': [addressOf('h1')], 'ingress-vip': '10.77.0.48', 'local-path': false, timeout: '3m' }),
    ]);
    expect(bare.report.nodes).toMatchObject([{ name: 'h2', ready: false }]);
    expect(served.report.addOns.map(({ name }: { name: string }) => name)).toEqual(['ingress', 'load-balancer']);
    expect(await get('10.77.0.48')).toContain('Traefik');
    expect(await on('h1', 'k3s kubectl get storageclasses --output name')).toBe('');

    await expectExit(0, 'destroy', { 'control-planes': [addressOf('h1')] }, { HOMELAB_K8S_CONFIRM: 'homelab' });
    expect(await on('h1', 'ip -o address show to 10.77.0.48')).toBe('');
  },
);

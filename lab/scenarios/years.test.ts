// One cluster through the years: it is made, upgraded, reshaped and rebuilt, by runs that keep being killed.
import { expect } from '@jest/globals';
import {
  addressOf,
  CONTROL_PLANES,
  etcdMembers,
  eventually,
  expectUntouched,
  HOSTS,
  lab,
  on,
  onEach,
  touches,
  wipeEverything,
} from './support/lab.ts';
import {
  begin,
  clusterId,
  confirming,
  expectExit,
  killAt,
  kubectl,
  kubeObject,
  readyNodes,
  up,
  usual,
} from './support/product.ts';
import { BOOTSTRAP_STACK, pulumi } from './support/pulumi.ts';
import { story } from './support/story.ts';
import { whileWriting } from './support/writer.ts';

const SERVER = '/var/lib/rancher/k3s/server';
const BINARY_NOTE = '/etc/rancher/k3s/homelab-k8s/binary';
const at = (version: string) => ({ HOMELAB_K8S_K3S_VERSION: version });
const [OLD, NEW] = [at('1.32.3'), at('1.33.4')];
const chapter = story();

const shape = (controlPlanes: string[], workers: string[]) => ({
  ...usual,
  'control-planes': controlPlanes.map(addressOf),
  workers: workers.map(addressOf),
});
const until = (host: string, condition: string) => () => on(host, `until ${condition}; do sleep 0.1; done`);
const nodeNames = async () => (await kubectl('get nodes --output jsonpath={.items[*].metadata.name}')).split(' ');
const memberNodes = async (host: string) => (await etcdMembers(host)).map((name: string) => name.split('-')[0]);
const cordoned = () => kubectl('get nodes --field-selector spec.unschedulable=true --output name');

chapter('situation 4: a first install that is killed five times is finished, with the same token and CA', async () => {
  await wipeEverything();
  const identity = () => on('h1', `cat ${SERVER}/token ${SERVER}/tls/server-ca.crt`);
  await killAt('h1: install:', begin('up', usual, OLD));
  await killAt('h1: found:', begin('up', usual, OLD), until('h1', `[ -s ${SERVER}/token ]`));
  const founded = await identity();
  expect(await pulumi(`stack export --show-secrets --stack ${BOOTSTRAP_STACK}`)).toContain(
    founded.split('\n')[0].split(':').at(-1),
  );

  // In another order, so that the founder is no longer first.
  const reordered = { ...usual, 'control-planes': usual['control-planes'].toReversed() };
  const third = await killAt(
    'h3: join:',
    begin('up', reordered, OLD),
    until('h3', `[ -d ${SERVER}/db/etcd/member/wal ]`),
  );
  expect(third.log).toMatch(/lock: clearing the lock of .*, which has died/);
  await killAt('h2: join:', begin('up', reordered, OLD));
  await killAt('h4: join:', begin('up', reordered, OLD), until('h4', 'systemctl is-active --quiet k3s-agent'));

  await up(reordered, OLD);
  expect(await identity()).toBe(founded);
  expect(await readyNodes()).toEqual(HOSTS);
  expect(await memberNodes('h2')).toEqual(CONTROL_PLANES);
  expect(Object.values(await onEach(CONTROL_PLANES, 'grep -rl cluster-init /etc/rancher || true')).join('')).toBe('');
  expect(
    JSON.parse(await pulumi(`stack export --stack ${BOOTSTRAP_STACK}`)).deployment.pending_operations ?? [],
  ).toEqual([]);
});

chapter('situations 33 to 35: an upgrade that is killed five times is finished, while a client writes', async () => {
  expect((await expectExit(3, 'up')).errors).toMatch(/would skip a minor version\. Upgrade to the newest v1\.33 first/);
  await kubectl('create deployment web --image localhost/busybox:lab --replicas 3');
  await kubectl('patch deployment web --patch {"spec":{"template":{"spec":{"terminationGracePeriodSeconds":1}}}}');
  await kubectl('cordon h5');

  const first = await whileWriting(async () => {
    const hasNewBinary = `grep -q v1.33 ${BINARY_NOTE}`;
    const isStarting = `${hasNewBinary} && [ /run/homelab-k8s.started-with -nt ${BINARY_NOTE} ]`;
    const killed = await killAt('h1: drain done', begin('up', usual, NEW));
    expect(await cordoned()).toContain('node/h1');
    await killAt('h1: upgrade:', begin('up', usual, NEW), until('h1', hasNewBinary));
    await killAt('h2: upgrade:', begin('up', usual, NEW), until('h2', isStarting));
    await killAt('h3: upgrade done', begin('up', usual, NEW));
    await killAt('h4: upgrade:', begin('up', usual, NEW));
    const { report } = await up(usual, NEW);
    expect(report.nodes.map(({ version }: { version: string }) => version)).toEqual(HOSTS.map(() => 'v1.33.4+k3s1'));
    return killed;
  });
  expect(first.log).toMatch(/homelab: wrote \S+-before-upgrade\.backup[^]*h1: drain:/);
  expect(await cordoned()).toBe('node/h5');
  await kubectl('uncordon h5');
  expect((await expectExit(3, 'up')).errors).toMatch(/etcd is 3\.5\.\d+, .* only 3\.5\.26 or later/);
});

chapter('situations 26 and 32: a node is removed with consent, but not while a budget blocks its drain', async () => {
  const smaller = shape(CONTROL_PLANES, ['h4']);
  const onH5 = {
    nodeSelectorTerms: [{ matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: ['h5'] }] }],
  };
  const volume = {
    capacity: { storage: '1Gi' },
    accessModes: ['ReadWriteOnce'],
    hostPath: { path: '/srv' },
    nodeAffinity: { required: onH5 },
    claimRef: { namespace: 'default', name: 'photos' },
  };
  await kubectl(
    'create --filename -',
    JSON.stringify({ apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: 'photos' }, spec: volume }),
  );
  await kubectl(
    'run stubborn --image localhost/busybox:lab --overrides {"spec":{"nodeName":"h5","terminationGracePeriodSeconds":1}}',
  );
  await kubectl('create poddisruptionbudget guard --selector run=stubborn --min-available 1');

  const before = await touches();
  expect((await expectExit(3, 'up', smaller, confirming('homelab', NEW))).errors).toMatch(
    /^h5: it is no longer listed[^]*the local volume of default\/photos\nconfirm: .*confirm: h5$/,
  );
  await kubectl('wait --for condition=Ready pod/stubborn');
  const blocked = await expectExit(1, 'up', { ...smaller, timeout: '12s' }, confirming('h5', NEW));
  expect(blocked.errors).toMatch(/^h5: drain failed[^]*default\/stubborn: .*disruption budget guard/);
  expect([await cordoned(), await touches()]).toEqual(['', before]);

  await kubectl('delete poddisruptionbudget guard');
  const { steps } = await up(smaller, confirming('h5', NEW));
  expect(steps).toEqual(['backup homelab', 'drain h5', 'retire h5', 'wipe h5', 'forget h5']);
  expect(await nodeNames()).toEqual(['h1', 'h2', 'h3', 'h4']);
  await expectUntouched(['h5']);
});

chapter('situation 28: a control plane is swapped for another, while a client writes', async () => {
  const { steps } = await whileWriting(() => up(shape(['h5', 'h2', 'h3'], ['h4']), confirming('h1', NEW)));
  expect(steps.filter((step: string) => /join|retire|wipe/.test(step))).toEqual(['join h5', 'retire h1', 'wipe h1']);
  expect(await memberNodes('h2')).toEqual(['h2', 'h3', 'h5']);
  await expectUntouched(['h1']);
});

chapter('rebuild wipes and joins nodes one by one while a client writes, and accepts a new host key', async () => {
  const settings = shape(['h5', 'h2', 'h3'], ['h4']);
  const rebuilding = { ...NEW, HOMELAB_K8S_NODES: 'h2,h3,h4' };
  const [id, members] = [await clusterId(), await etcdMembers('h5')];
  await lab(['wipe', 'h4']);
  expect((await expectExit(3, 'rebuild', settings, rebuilding)).errors).toMatch(/confirm: h2,h3,h4$/);

  const { steps } = await whileWriting(() => expectExit(0, 'rebuild', settings, confirming('h2,h3,h4', rebuilding)));
  expect(steps.filter((step: string) => /join|wipe/.test(step))).toEqual([
    'join h4',
    'wipe h2',
    'join h2',
    'wipe h3',
    'join h3',
  ]);
  expect((await etcdMembers('h5')).map((name: string) => members.includes(name))).toEqual([false, false, true]);
  expect([await clusterId(), await readyNodes()]).toEqual([id, ['h2', 'h3', 'h4', 'h5']]);
  await eventually(async () => expect((await kubeObject('deployment/web')).status.readyReplicas).toBe(3));
  expect((await expectExit(0, 'preview', settings, NEW)).steps).toEqual([]);
});

chapter('situations 27 and 47: dead nodes are removed, and one that comes back is removed again', async () => {
  const two = shape(['h5', 'h2'], []);
  await lab(['power-off', 'h3', 'h4']);
  // h3 may have been etcd's leader.
  await eventually(() => onEach(['h2', 'h5'], 'k3s kubectl get nodes && k3s kubectl get --raw /readyz'));
  const { steps, findings } = await up(two, confirming('h3,h4', NEW));
  expect(steps.filter((step: string) => !step.startsWith('update'))).toEqual([
    'backup homelab',
    'forget h3',
    'forget h4',
  ]);
  expect(findings).toMatch(/h3: cannot be wiped .* may still hold the cluster's secrets/);
  expect([await memberNodes('h2'), await nodeNames()]).toEqual([
    ['h2', 'h5'],
    ['h2', 'h5'],
  ]);

  await lab(['power-on', 'h4']);
  await eventually(async () => expect(await readyNodes()).toContain('h4'));
  expect((await expectExit(1, 'preview', two, NEW)).errors).toMatch(/^h4: it has registered again.*confirm: h4$/);
});

chapter('situations 29 and 47: one of two control planes becomes a worker with a new name', async () => {
  const settings = { ...shape(['h5'], []), workers: [`shed=${addressOf('h2')}`] };
  await up(settings, confirming('h2,h4', NEW));
  expect([await memberNodes('h5'), await readyNodes()]).toEqual([['h5'], ['h5', 'shed']]);
  await expectUntouched(['h4']);
});

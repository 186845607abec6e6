import { describe, expect, test } from '@jest/globals';
import { healthProblemsOf } from '../../src/cluster/platform/health.ts';
import { apiWith } from './fake-api.ts';
import { addOnFor } from './platform.ts';

const LONGHORN = '/apis/longhorn.io/v1beta2/namespaces/longhorn-system';
const SOURCE = '/apis/source.toolkit.fluxcd.io/v1/namespaces/flux-system/gitrepositories/flux-system';
const APPS = '/apis/kustomize.toolkit.fluxcd.io/v1/namespaces/flux-system/kustomizations/flux-system';

async function problemOf(settings: object, name: string, objects: Record<string, unknown>) {
  return (await healthProblemsOf(apiWith(objects), [addOnFor(settings, name)])).get(name);
}

describe('a rollout', () => {
  const annotations = { 'meta.helm.sh/release-namespace': 'kube-system', 'meta.helm.sh/release-name': 'cilium' };
  const pod = (nodeName: string, ready: boolean, metadata = {}) => ({
    metadata: { name: `web-${nodeName}`, ...metadata },
    spec: { nodeName },
    status: { phase: 'Running', conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }] },
  });
  const dead = { metadata: { name: 'dead' }, status: { conditions: [{ type: 'Ready', status: 'Unknown' }] } };
  const problem = (kind: string, spec: object, status: object, pods: object[] = []) =>
    problemOf({ cni: 'cilium' }, 'cilium', {
      [`/apis/apps/v1/${kind.toLowerCase()}s`]: [
        {
          metadata: { namespace: 'kube-system', name: 'web', generation: 2, annotations },
          spec: { selector: {}, ...spec },
          status: { observedGeneration: 2, ...status },
        },
      ],
      '/api/v1/namespaces/kube-system/pods': pods,
      '/api/v1/nodes': [dead],
    });
  const daemons = (updatedNumberScheduled: number, numberReady = 3) => ({
    desiredNumberScheduled: 3,
    numberReady,
    updatedNumberScheduled,
  });
  const replicas = (updatedReplicas: number, all = 3) => ({ replicas: all, readyReplicas: 3, updatedReplicas });
  const three = (updateStrategy?: object) => ({ replicas: 3, updateStrategy });
  const from = (partition: number) => three({ type: 'RollingUpdate', rollingUpdate: { partition } });

  test.each([
    ['DaemonSet', 'no pod is updated', {}, daemons(0)],
    ['DaemonSet', 'one pod is still old', {}, daemons(2)],
    ['StatefulSet', 'no pod is updated', from(0), replicas(0)],
    ['StatefulSet', 'a pod above the partition is old', from(1), replicas(1)],
    ['Deployment', 'an old pod still runs', three(), replicas(3, 4)],
  ])('of a %s is unfinished while %s, although all are ready', async (kind, _while, spec, status) => {
    expect(await problem(kind, spec, status)).toBe(`${kind} kube-system/web has not finished its rollout`);
  });

  test.each([
    ['DaemonSet', 'all pods are updated', {}, daemons(3)],
    ['DaemonSet', 'pods are updated on deletion', { updateStrategy: { type: 'OnDelete' } }, daemons(0)],
    ['StatefulSet', 'pods are updated on deletion', three({ type: 'OnDelete' }), replicas(0)],
    ['StatefulSet', 'the pods above the partition are updated', from(1), replicas(2)],
    ['Deployment', 'all pods are updated', three(), replicas(3)],
  ])('of a %s is done when %s', async (kind, _when, spec, status) => {
    expect(await problem(kind, spec, status)).toBeUndefined();
  });

  test('is unfinished until its controller has seen the change', async () => {
    expect(await problem('DaemonSet', {}, { ...daemons(3), observedGeneration: 1 })).toMatch('has not begun');
  });

  test('names the pod that blocks it', async () => {
    expect(await problem('DaemonSet', {}, daemons(1, 1), [pod('dead', false), pod('a', false)])).toBe(
      'the pod kube-system/web-a is not ready (Running)',
    );
  });

  test('waits for every node but one that is down', async () => {
    const pods = [pod('a', true), pod('b', true), pod('dead', false, { deletionTimestamp: '2026-01-01T00:00:00Z' })];
    expect(await problem('DaemonSet', {}, daemons(1, 2), pods)).toMatch('has not finished');
    expect(await problem('DaemonSet', {}, daemons(2, 2), pods)).toBeUndefined();
  });
});

describe('Longhorn', () => {
  const PLUGIN = '/apis/apps/v1/namespaces/longhorn-system/daemonsets/longhorn-csi-plugin';
  const TARGET = `${LONGHORN}/backuptargets/default`;
  const daemonSet = (name: string, numberReady: number) => ({
    metadata: { namespace: 'longhorn-system', name, generation: 1 },
    spec: { selector: {} },
    status: { observedGeneration: 1, desiredNumberScheduled: 1, updatedNumberScheduled: 1, numberReady },
  });
  const volume = (robustness: string) => ({
    metadata: { name: 'pvc-1' },
    status: { robustness, kubernetesStatus: { namespace: 'web', pvcName: 'photos' } },
  });
  const unavailable = {
    status: { available: false, conditions: [{ type: 'Unavailable', status: 'True', message: 'access\ndenied' }] },
  };
  const problem = (changes: object, longhorn: unknown = { backups: { to: 'nfs://nas:/backups' } }) =>
    problemOf({ longhorn }, 'longhorn', {
      '/apis/storage.k8s.io/v1/storageclasses/longhorn': {},
      [PLUGIN]: daemonSet('longhorn-csi-plugin', 1),
      [TARGET]: { status: { available: true } },
      [`${LONGHORN}/volumes`]: ['healthy', 'degraded', 'unknown'].map(volume),
      ...changes,
    });

  test('is healthy with volumes that are detached or rebuilding, and needs no backup target without backups', async () => {
    expect([await problem({}), await problem({ [TARGET]: unavailable }, true)]).toEqual([undefined, undefined]);
  });

  test.each([
    [{ [PLUGIN]: undefined }, 'DaemonSet longhorn-system/longhorn-csi-plugin does not exist'],
    [{ [PLUGIN]: daemonSet('longhorn-csi-plugin', 0) }, 'DaemonSet longhorn-system/longhorn-csi-plugin lacks pods'],
    [
      { '/apis/apps/v1/daemonsets': [daemonSet('engine-image', 0)] },
      'DaemonSet longhorn-system/engine-image lacks pods',
    ],
    [{ [`${LONGHORN}/volumes`]: [volume('faulted')] }, 'the Longhorn volume of web/photos is faulted'],
    [{ [TARGET]: unavailable }, 'its backup target is not available\n  access denied'],
    [{ [TARGET]: {} }, 'its backup target is not available'],
  ])('is unhealthy in case %#', async (changes, message) => {
    expect(await problem(changes)).toBe(message);
  });
});

/** An object at generation 2. */
function reconciled(ready: object, status = {}, metadata = {}) {
  const conditions = [{ type: 'Ready', observedGeneration: 2, ...ready }];
  return { metadata: { generation: 2, ...metadata }, spec: {}, status: { conditions, ...status } };
}
const READY = reconciled({ status: 'True' });

describe('Flux', () => {
  const settings = { flux: { url: 'https://example.org/apps.git' } };
  const problem = (changes: object) => problemOf(settings, 'flux', { [SOURCE]: READY, [APPS]: READY, ...changes });
  const failed = reconciled({ status: 'False', reason: 'BuildFailed', message: 'no kind' }, { observedGeneration: 2 });

  test.each([
    ['it has applied the repository', READY],
    ['it is applying it once more', reconciled({ status: 'Unknown' }, { observedGeneration: 2 })],
    ['somebody has suspended it', { ...failed, spec: { suspend: true } }],
  ])('is healthy when %s', async (_when, apps) => {
    expect(await problem({ [APPS]: apps })).toBeUndefined();
  });

  test.each([
    ['it has not seen the object yet', { metadata: { generation: 1 }, spec: {}, status: { observedGeneration: -1 } }],
    ['its first run is under way', reconciled({ status: 'Unknown' }, { observedGeneration: -1 })],
    [
      'it has applied only the old path',
      reconciled({ status: 'True', observedGeneration: 1 }, { observedGeneration: 1 }),
    ],
  ])('is waited for when %s', async (_when, apps) => {
    expect(await problem({ [APPS]: apps })).toBe('Kustomization flux-system/flux-system has not been reconciled yet');
  });

  test("says why it failed, the source's cause first", async () => {
    expect(await problem({ [APPS]: failed })).toBe(
      'Kustomization flux-system/flux-system is not ready (BuildFailed)\n  no kind',
    );
    expect(await problem({ [SOURCE]: failed, [APPS]: failed })).toMatch(/^GitRepository/);
  });

  test('is asked to fetch after a change, and an answer from before that does not count', async () => {
    let metadata = { annotations: {} as Record<string, string> };
    const patch = async (_path: string, change: { metadata: typeof metadata }) => ({ metadata } = change);
    await addOnFor(settings, 'flux').afterChange?.({ patch } as never);
    const lastHandledReconcileAt = metadata.annotations['reconcile.fluxcd.io/requestedAt'];
    expect(await problem({ [SOURCE]: reconciled({ status: 'True' }, {}, metadata) })).toMatch('not been reconciled');
    expect(
      await problem({ [SOURCE]: reconciled({ status: 'True' }, { lastHandledReconcileAt }, metadata) }),
    ).toBeUndefined();
  });
});

describe('cert-manager', () => {
  const issuers = (prod: object) => ({
    '/apis/cert-manager.io/v1/clusterissuers/letsencrypt-prod': prod,
    '/apis/cert-manager.io/v1/clusterissuers/letsencrypt-staging': READY,
  });
  const settings = { 'letsencrypt-email': 'me@example.org' };

  test('is healthy once its issuers are ready, or where it has none', async () => {
    expect(await problemOf(settings, 'cert-manager', issuers(READY))).toBeUndefined();
    expect(await problemOf({ 'cert-manager': true }, 'cert-manager', {})).toBeUndefined();
  });

  test('says why an account cannot be registered', async () => {
    const refused = reconciled({ status: 'False', reason: 'ErrRegisterACMEAccount', message: 'invalidContact' });
    expect(await problemOf(settings, 'cert-manager', issuers(refused))).toBe(
      'ClusterIssuer letsencrypt-prod is not ready (ErrRegisterACMEAccount)\n  invalidContact',
    );
  });

  test('reports a Certificate that was never issued, after a day', async () => {
    const created = (name: string, hoursAgo: number) => ({
      metadata: {
        namespace: 'web',
        name,
        creationTimestamp: new Date(Date.now() - hoursAgo * 3_600_000).toISOString(),
      },
    });
    const api = apiWith({ '/apis/cert-manager.io/v1/certificates': [created('new', 1), created('old', 25)] });
    expect(await addOnFor(settings, 'cert-manager').overdue?.(api)).toEqual([
      'the Certificate web/old has not been issued',
    ]);
  });
});

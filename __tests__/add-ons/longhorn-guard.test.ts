import { describe, expect, test } from '@jest/globals';
import { longhornGuard as guard } from '../../src/addons/longhorn-guard.ts';
import { assertDisksKnown } from '../../src/addons/longhorn-replicas.ts';

const OBJECTS = '/apis/longhorn.io/v1beta2/namespaces/longhorn-system/';
const PHOTOS = 'the Longhorn volume of web/photos';

const is = (type: string, holds: boolean) => ({ type, status: holds ? 'True' : 'False' });

function node(
  name: string,
  { ready = true, allowScheduling = true, cordoned = false, diskReady = true, disk = name } = {},
) {
  return {
    metadata: { name, annotations: {} as Record<string, string> },
    spec: { allowScheduling, evictionRequested: false },
    status: {
      conditions: [is('Ready', ready), is('Schedulable', !cordoned)],
      diskStatus: { default: { diskUUID: `disk-${disk}`, conditions: [is('Ready', ready && diskReady)] } },
    },
  };
}

function replica(nodeID: string, spec = {}, metadata = {}) {
  const healthy = { healthyAt: '2026-01-01T00:00:00Z', failedAt: '' };
  return { metadata, spec: { volumeName: 'pvc-1', nodeID, diskID: `disk-${nodeID}`, ...healthy, ...spec } };
}

type Node = ReturnType<typeof node>;
type Replica = ReturnType<typeof replica>;

/** An API with one volume. A name stands for a node, or a replica, in good health. */
function longhorn(
  wanted: number,
  on: (string | Replica)[],
  among: (string | Node)[] = ['a', 'b', 'c'],
  state = 'attached',
  kubernetesNodes: object[] = [],
) {
  const nodes = among.map((given) => (typeof given === 'string' ? node(given) : given));
  const status = { state, kubernetesStatus: { namespace: 'web', pvcName: 'photos' } };
  const objects: Record<string, unknown> = {
    volumes: { items: [{ metadata: { name: 'pvc-1' }, spec: { numberOfReplicas: wanted }, status }] },
    replicas: { items: on.map((given) => (typeof given === 'string' ? replica(given) : given)) },
    nodes: { items: nodes },
    '/api/v1/nodes': { items: kubernetesNodes },
    ...Object.fromEntries(nodes.map((item) => [`nodes/${item.metadata.name}`, item])),
  };
  const find = async (path: string) => objects[path.replace(OBJECTS, '')];
  async function patch(path: string, change: Node) {
    const { metadata, spec } = (await find(path)) as Node;
    Object.assign(spec, change.spec);
    if (spec.allowScheduling && spec.evictionRequested) throw new Error("Longhorn's webhook refuses that");
    const annotations = Object.entries({ ...metadata.annotations, ...change.metadata.annotations });
    metadata.annotations = Object.fromEntries(annotations.filter(([, value]) => value !== null));
  }
  return { find, patch } as never;
}

const objection = (api: never, leaving: boolean) =>
  guard.assertSpare(api, 'a', leaving).then(
    () => '',
    ({ message }: Error) => message.replace(`${PHOTOS} `, ''),
  );

test('without Longhorn, the guard reports nothing and changes nothing', async () => {
  const api = { find: async () => undefined } as never;
  await Promise.all([guard.evacuate(api, 'a'), guard.readmit(api, 'a')]);
  expect([await guard.soleCopies(api), await objection(api, true)]).toEqual([[], '']);
});

test('an API error blocks the drain', async () => {
  expect(await objection({ find: () => Promise.reject(new Error('no answer')) } as never, true)).toBe('no answer');
});

describe("a node holds a volume's last healthy replica", () => {
  test.each([
    ['it is the only one', longhorn(1, ['a'])],
    ['the other has failed', longhorn(2, ['a', replica('b', { failedAt: '2026-01-02T00:00:00Z' })])],
    ['the other is still being built', longhorn(2, ['a', replica('b', { healthyAt: '' })])],
    ['the other is being deleted', longhorn(2, ['a', replica('b', {}, { deletionTimestamp: '2026-01-02T00:00:00Z' })])],
    ["the other is another volume's", longhorn(2, ['a', replica('b', { volumeName: 'pvc-2' })])],
    ['the other is on the same node', longhorn(2, ['a', 'a'])],
    ["the other's node is down", longhorn(2, ['a', 'b'], ['a', node('b', { ready: false })])],
    ["the other's disk was wiped", longhorn(2, ['a', 'b'], ['a', node('b', { diskReady: false })], 'detached')],
    ["the other's disk was replaced", longhorn(2, ['a', 'b'], ['a', node('b', { disk: 'new' })], 'detached')],
  ])('when %s', async (_when, api) => {
    expect(await guard.soleCopies(api)).toMatchObject([
      { node: 'a', what: expect.stringContaining(PHOTOS), movable: true },
    ]);
    expect(await objection(api, false)).toBe('has its last healthy replica here; give it a second');
    expect(await objection(api, true)).toMatch(/^has 0 of the \d healthy replicas/);
  });

  test('also while it is down itself', async () => {
    expect(await guard.soleCopies(longhorn(1, ['a'], [node('a', { ready: false }), 'b']))).toMatchObject([
      { node: 'a' },
    ]);
  });

  test('but not if another node has a healthy one', async () => {
    expect(await guard.soleCopies(longhorn(2, ['a', 'b']))).toEqual([]);
  });
});

test.each([
  ['it has no replica', longhorn(1, ['b']), '', ''],
  ['every node has one', longhorn(3, ['a', 'b', 'c']), '', ''],
  ['one is yet to be rebuilt', longhorn(3, ['a', 'b']), '1 of the 2', '1 of the 2'],
  ['one is missing from a detached volume', longhorn(3, ['a', 'b'], undefined, 'detached'), '', '1 of the 2'],
  ['its replica has somewhere to go', longhorn(2, ['a', 'b']), '', '1 of the 2'],
  ['its replica has been copied', longhorn(2, ['a', 'b', 'c']), '', ''],
  ['the free node is cordoned', longhorn(2, ['a', 'b'], ['a', 'b', node('c', { cordoned: true })]), '', ''],
  ['the free node takes none', longhorn(2, ['a', 'b'], ['a', 'b', node('c', { allowScheduling: false })]), '', ''],
  [
    'the other holder takes no more',
    longhorn(2, ['a', 'b'], ['a', node('b', { allowScheduling: false }), 'c']),
    '',
    '1 of the 2',
  ],
])('what blocks the restart and the removal of a node when %s', async (_when, api, forRestart, forRemoval) => {
  const objections = [await objection(api, false), await objection(api, true)];
  expect(objections.map((text) => text.replace(/^has (.*) healthy replicas .*/, '$1'))).toEqual([
    forRestart,
    forRemoval,
  ]);
});

test('the storage nodes are those that take replicas or have one, also while they are down', async () => {
  const closed = { allowScheduling: false };
  const among = ['a', node('b', { ready: false }), node('c', closed), node('d', closed)];
  const api = longhorn(2, ['a', replica('c', { healthyAt: '' })], among);
  expect(await guard.soleCopies(api)).toMatchObject([{ node: 'a', storageNodes: ['a', 'b', 'c'] }]);
});

test.each([true, false])(
  'an evacuation can be repeated, and reverted to allowScheduling: %s',
  async (allowScheduling) => {
    const leaving = node('a', { allowScheduling });
    const api = longhorn(1, ['a'], [leaving]);
    await guard.evacuate(api, 'a');
    await guard.evacuate(api, 'a');
    expect(leaving.spec).toEqual({ allowScheduling: false, evictionRequested: true });
    await guard.readmit(api, 'a');
    expect(leaving).toEqual(node('a', { allowScheduling }));
  },
);

test("somebody else's eviction is not reverted", async () => {
  const theirs = { ...node('a'), spec: { allowScheduling: false, evictionRequested: true } };
  await guard.readmit(longhorn(1, ['a'], [theirs]), 'a');
  expect(theirs.spec).toEqual({ allowScheduling: false, evictionRequested: true });
});

const joined = (minutesAgo: number, spec = {}) => ({
  metadata: { name: 'c', creationTimestamp: new Date(Date.now() - minutesAgo * 60_000).toISOString() },
  spec,
});

test.each([
  ['has just joined', ['a', 'b'], joined(1), true],
  ['is back, and Longhorn has not noticed', ['a', 'b', node('c', { ready: false })], joined(600), true],
  ['is kept free of pods', ['a', 'b'], joined(1, { taints: [{ key: 'dedicated' }] }), false],
  ['has had no Longhorn for hours', ['a', 'b'], joined(600), false],
])('whether the next drain waits for a replica on a node that %s', async (_node, among, third, waits) => {
  expect((await objection(longhorn(3, ['a', 'b'], among, 'attached', [third]), true)) !== '').toBe(waits);
});

test('a disk that was replaced without Longhorn knowing is named, with the fix', async () => {
  const reinstalled = node('b');
  await assertDisksKnown(longhorn(1, ['a'], ['a', reinstalled]));
  Object.assign(reinstalled.status.diskStatus.default.conditions[0], {
    status: 'False',
    reason: 'DiskFilesystemChanged',
  });
  await expect(assertDisksKnown(longhorn(1, ['a'], ['a', reinstalled]))).rejects.toThrow(/disk of b .* add it again/);
});

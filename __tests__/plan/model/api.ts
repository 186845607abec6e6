// One control plane's side of the Kubernetes API.
import { ApiError, type KubernetesApi } from '../../../src/cluster/api/kubernetes.ts';
import type { KubeObject } from '../../../src/cluster/api/objects.ts';
import type { World } from '../world.ts';
import { copyOf, merge, type Datastore } from './datastore.ts';
import { removeMember } from './etcd.ts';
import type { Host } from './host.ts';
import { createObject, deleteObject, patchObject, readObject, type List } from './objects.ts';

const NODE = /^\/api\/v1\/nodes\/(.+)/;
const LEASES = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases';

export function apiOn(world: World, host: Host) {
  const reach = () => {
    world.assertReaches(host);
    if (!host.etcd || !world.engine.votes(host) || host.broken === 'api') throw new Error('connection refused');
    return host.etcd.store;
  };
  const find = async (path: string) => {
    const found = read(reach(), path);
    return found && copyOf(found);
  };
  const get = async (path: string) => (await find(path)) ?? Promise.reject(new ApiError(404, 'not found'));
  const overlay = async (path: string, change: object, { dryRun = false } = {}) => {
    if (!dryRun) patch(world, reach(), path, change);
    const object = await get(path);
    merge(object, change);
    return object;
  };
  return world.extendApi({
    assertReady: async () => void reach(),
    get,
    overlay,
    listMetadata: async (path: string) => ((await get(path)) as List).items.map(({ metadata }) => metadata),
    createIfMissing: async (path: string, object: KubeObject) =>
      (await find(`${path}/${object.metadata.name}`)) ?? create(world, reach(), path, object),
    find,
    create: async (path: string, object: object) => create(world, reach(), path, object),
    patch: async (path: string, change: object) => patch(world, reach(), path, change),
    delete: async (path: string) => remove(world, reach(), path),
  } as unknown as KubernetesApi);
}

function read({ contents, lease }: Datastore, path: string) {
  const last = path.split(/\/|%3D/).at(-1) ?? '';
  if (path === '/api/v1/nodes') return { items: Object.values(contents.nodes) };
  if (NODE.test(path)) return contents.nodes[last];
  if (path === '/api/v1/namespaces/kube-system') {
    return { metadata: { uid: contents.clusterId, creationTimestamp: contents.foundedAt } };
  }
  if (path.includes('/kube-node-lease/')) return { spec: { renewTime: new Date(contents.heartbeats[last] ?? 0) } };
  if (path.startsWith(LEASES)) return lease;
  if (path === '/api/v1/persistentvolumes') return { items: contents.volumes.map(volumeObject) };
  if (path.startsWith('/api/v1/pods?')) {
    return { items: contents.pods.filter(({ node }) => node === last).map(podObject) };
  }
  return readObject(contents, path);
}

function create(world: World, store: Datastore, path: string, object: object) {
  if (path === LEASES) return void (store.lease = object);
  const { contents } = store;
  if (!path.endsWith('/eviction')) return createObject(world, contents, path, object as KubeObject);
  const pod = contents.pods.find(({ name }) => path.endsWith(`/pods/${name}/eviction`));
  if (!pod) throw new ApiError(404, 'not found');
  if (pod.budget) throw new ApiError(429, `The disruption budget ${pod.budget} needs 1 healthy pods`);
  world.act(`evict ${pod.name}`, () => (contents.pods = contents.pods.filter((other) => other !== pod)));
}

function patch(world: World, store: Datastore, path: string, change: { spec?: { unschedulable?: boolean } }) {
  if (path.startsWith(LEASES)) return merge(store.lease ?? {}, change);
  if (!NODE.test(path)) return patchObject(world, store.contents, path, change);
  const [, name = ''] = NODE.exec(path) ?? [];
  const node = store.contents.nodes[name];
  if (!node) throw new ApiError(404, 'not found');
  const verb = 'taints' in (change.spec ?? {}) ? 'label' : change.spec?.unschedulable ? 'cordon' : 'uncordon';
  world.act(`${verb} ${name}`, () => merge(node, copyOf(change)));
}

/** k3s takes a Node's etcd member and its password along with it. */
function remove(world: World, store: Datastore, path: string) {
  if (path.startsWith(LEASES)) return void (store.lease = undefined);
  const { nodes, passwords } = store.contents;
  deleteObject(world, store.contents, path);
  const [, owner] = /secrets\/(.+)\.node-password\.k3s$/.exec(path) ?? [];
  if (owner && passwords[owner]) world.act(`delete-password ${owner}`, () => Reflect.deleteProperty(passwords, owner));

  const [, name] = NODE.exec(path) ?? [];
  if (!name || !nodes[name]) return;
  world.act(`delete-node ${name}`, () => {
    world.safety.noteNodeDeletion(store, name);
    const own = world.distribution === 'k3s' ? store.members.filter(({ node }) => node === name) : [];
    for (const { id } of own) removeMember(world, store, id);
    for (const table of [nodes, passwords]) Reflect.deleteProperty(table, name);
  });
}

function volumeObject({ claim, node }: { claim: string; node: string }) {
  const nodeSelectorTerms = [{ matchExpressions: [{ key: 'kubernetes.io/hostname', values: [node] }] }];
  const claimRef = { namespace: 'default', name: claim };
  return {
    metadata: { name: claim },
    spec: { claimRef, local: {}, nodeAffinity: { required: { nodeSelectorTerms } } },
  };
}

function podObject({ name }: { name: string }) {
  const metadata = { namespace: 'default', name, uid: name, ownerReferences: [{ kind: 'ReplicaSet' }] };
  return { metadata, status: { phase: 'Running' } };
}

// One member's side of etcd's API.
import type { Etcd } from '../../../src/cluster/api/etcd.ts';
import type { World } from '../world.ts';
import { copyOf, type Datastore } from './datastore.ts';
import type { Host } from './host.ts';

export function removeMember({ engine, safety }: World, store: Datastore, id: string) {
  safety.noteEtcdLoss(engine.hostOf(store, id), 'lost its member');
  store.members = store.members.filter((member) => member.id !== id);
  for (const { etcd } of engine.voters(store).up) if (etcd) etcd.members = copyOf(store.members);
}

export function etcdOn(world: World, host: Host): Etcd {
  const { engine } = world;
  const reach = () => {
    world.assertReaches(host);
    const { etcd, broken } = host;
    if (!etcd || etcd.store.lone || !engine.runsEtcd(host) || broken === 'etcd') throw new Error('connection refused');
    return etcd;
  };
  const reachLeader = () => {
    const { store } = reach();
    if (!engine.votes(host)) throw new Error('etcdserver: no leader');
    return store;
  };
  return {
    async status() {
      const { store, memberId } = reach();
      return {
        etcdClusterId: store.etcdClusterId,
        memberId,
        etcdVersion: world.etcdVersion,
        voting: engine.votes(host),
      };
    },
    members: async () => copyOf(engine.votes(host) ? reach().store.members : reach().members),
    async remove({ id, node }) {
      const store = reachLeader();
      world.act(`remove-member ${node}`, () => removeMember(world, store, id));
    },
    alarms: async () => reachLeader().alarms ?? [],
    has: async () => true,
    snapshot: async () => Buffer.from(JSON.stringify(reachLeader().contents)),
  };
}

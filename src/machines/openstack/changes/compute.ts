// Nova's key pairs and server group.
import { nova } from '../api.ts';
import type { Inventory } from '../inventory.ts';
import { keyPairName, keyPairPrefix, serverGroupName } from '../markers.ts';
import type { Named } from '../resources.ts';
import { provide, release, when, type SharedResource } from './change.ts';

export const keyPairs: SharedResource = {
  subject: 'openstack.key-pairs',
  layer: 1,
  collections: ['keyPairs'],

  /** Unlisted key pairs stay. Deleting one revokes no access, and runners with different keys would undo each other. */
  reconcile: (inventory) =>
    [...wantedKeyPairs(inventory)].flatMap(([name, public_key]) => {
      const call = nova('POST', '/os-keypairs', { keypair: { name, public_key } });
      const isMissing = !inventory.keyPairs.includes(name);
      return when(isMissing, provide(`the key pair ${name} is missing`, call, { quota: 'key_pair' }));
    }),

  removal: (inventory) =>
    ownedKeyPairs(inventory).map((name) =>
      release(`the key pair ${name} is not needed`, nova('DELETE', `/os-keypairs/${encodeURIComponent(name)}`)),
    ),
};

/** The public keys by their names, the runner's first. */
export function wantedKeyPairs({ options, project, publicKeys }: Inventory): Map<string, string> {
  return new Map(publicKeys.map((key) => [keyPairName(options.cluster, project, key), key]));
}

export function ownedKeyPairs({ keyPairs: names, options, project }: Inventory): string[] {
  return names.filter((name) => name.startsWith(keyPairPrefix(options.cluster, project)));
}

export const serverGroup: SharedResource = {
  subject: 'openstack.server-group',
  layer: 1,
  collections: ['serverGroups'],

  reconcile(inventory) {
    if (ownedServerGroups(inventory).length > 0) return [];
    const group = { name: serverGroupName(inventory.options.cluster), policies: ['soft-anti-affinity'] };
    const call = nova('POST', '/os-server-groups', { server_group: group });
    return [provide("the control planes' server group is missing", call, { quota: 'server_group' })];
  },

  removal: (inventory) =>
    ownedServerGroups(inventory).map(({ id }) =>
      release("the control planes' server group is not needed", nova('DELETE', `/os-server-groups/${id}`)),
    ),
};

export function ownedServerGroups({ serverGroups, options }: Inventory): Named[] {
  return serverGroups.filter(({ name }) => name === serverGroupName(options.cluster));
}

// What Nova keeps beside the servers.
import type { Estate } from '../estate.ts';
import { keyPairName, keyPairPrefix, serverGroupName } from '../marks.ts';
import type { Named } from '../resources.ts';
import { chore, type Chore, type SharedResource } from './chore.ts';

export const keyPairs: SharedResource = {
  subject: 'openstack.key-pairs',
  tier: 1,
  collections: ['keyPairs'],

  /** None is deleted: that would not lock its holder out, and each runner with a key of its own would undo the others. */
  upkeep(estate) {
    return [...wantedKeyPairs(estate)]
      .filter(([name]) => !estate.keyPairs.includes(name))
      .map(([name, public_key]): Chore => {
        const body = { keypair: { name, public_key } };
        const call = { service: 'Nova', method: 'POST', path: '/os-keypairs', body } as const;
        return { verb: 'provide', what: `the key pair ${name} is missing`, call, takes: 'key_pair' };
      });
  },

  removal: (estate) => ourKeyPairs(estate).map(keyPairRemoval),
};

/** The public keys by their names, the runner's first. */
export function wantedKeyPairs({ options, project, publicKeys }: Estate): Map<string, string> {
  return new Map(publicKeys.map((key) => [keyPairName(options.cluster, project, key), key]));
}

export function ourKeyPairs({ keyPairs: names, options, project }: Estate): string[] {
  return names.filter((name) => name.startsWith(keyPairPrefix(options.cluster, project)));
}

function keyPairRemoval(name: string): Chore {
  const call = { service: 'Nova', method: 'DELETE', path: `/os-keypairs/${encodeURIComponent(name)}` } as const;
  return { verb: 'release', what: `the key pair ${name} is not needed`, call };
}

export const serverGroup: SharedResource = {
  subject: 'openstack.server-group',
  tier: 1,
  collections: ['serverGroups'],

  upkeep(estate) {
    const body = { server_group: { name: serverGroupName(estate.options.cluster), policies: ['soft-anti-affinity'] } };
    return chore(ourServerGroups(estate).length === 0, {
      ...{ verb: 'provide', what: "the control planes' server group is missing", takes: 'server_group' },
      call: { service: 'Nova', method: 'POST', path: '/os-server-groups', body },
    });
  },

  removal: (estate) =>
    ourServerGroups(estate).map(({ id }) => ({
      ...{ verb: 'release', what: "the control planes' server group is not needed" },
      call: { service: 'Nova', method: 'DELETE', path: `/os-server-groups/${id}` },
    })),
};

export function ourServerGroups({ serverGroups, options }: Estate): Named[] {
  return serverGroups.filter(({ name }) => name === serverGroupName(options.cluster));
}

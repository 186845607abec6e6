// The request that makes a server. Pure.
import { stringify } from 'yaml';
import { ownedServerGroups, wantedKeyPairs } from './changes/compute.ts';
import { owned, type Inventory } from './inventory.ts';
import { metadataFor, tagOf } from './markers.ts';
import { flavorOf } from './servers.ts';
import { ADMIN_HOST, type VmSpec } from './vm-spec.ts';

export function serverRequest(inventory: Inventory, spec: VmSpec, imageId: string): object {
  const { cluster, systemPort } = inventory.options;
  const { key, role, volume } = spec;
  const [[keyName], [group]] = [wantedKeyPairs(inventory).keys(), ownedServerGroups(inventory)];
  const bootVolume = {
    boot_index: 0,
    source_type: 'image',
    uuid: imageId,
    destination_type: 'volume',
    volume_size: volume,
    delete_on_termination: true,
  };
  return {
    server: {
      name: role === ADMIN_HOST ? `${cluster}-admin` : key,
      flavorRef: flavorOf(inventory, spec)?.id,
      ...(volume === undefined ? { imageRef: imageId } : { block_device_mapping_v2: [bootVolume] }),
      networks: [{ port: owned(inventory, 'ports', key)?.id }],
      metadata: metadataFor(cluster, spec, imageId),
      tags: [tagOf(cluster)],
      // Without user data, Talos waits in maintenance mode, so its secrets never reach the metadata service.
      ...(systemPort === undefined && { key_name: keyName, user_data: userData(spec, inventory.publicKeys) }),
    },
    ...(role === 'control-plane' && group && { 'os:scheduler_hints': { group: group.id } }),
  };
}

/** Images differ in their default user, so cloud-init creates the user in the settings. */
function userData({ user }: VmSpec, keys: readonly string[]): string {
  const account = { name: user, shell: '/bin/bash', sudo: 'ALL=(ALL) NOPASSWD:ALL', ssh_authorized_keys: keys };
  const config = user === 'root' ? { disable_root: false, ssh_authorized_keys: keys } : { users: [account] };
  // cloud-init reads YAML 1.1, in which a user named "no" would be false.
  return Buffer.from(`#cloud-config\n${stringify(config, { version: '1.1', lineWidth: 0 })}`).toString('base64');
}

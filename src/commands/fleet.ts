// Where the machines come from.
import type { Distribution } from '../cluster/distribution.ts';
import { Fleet, type MachineRecords } from '../cluster/machines/fleet.ts';
import type { DiskImage } from '../cluster/machines/source.ts';
import { TALOS_PORT } from '../distributions/talos/talosctl.ts';
import { Proxmox } from '../machines/proxmox/proxmox.ts';
import { publicKeysOf } from '../system/ssh/public-keys.ts';
import type { SshPool } from '../system/ssh/pool.ts';
import type { Context } from './context.ts';

export async function fleetOf(
  context: Context,
  ssh: SshPool,
  distribution: Distribution,
  records: MachineRecords,
): Promise<Fleet | undefined> {
  const { run, spec, proxmox, talos, settings } = context;
  if (!proxmox) return undefined;
  const { identity, hostKeys } = ssh.options;
  const diskImageFor = async (key: string): Promise<DiskImage | undefined> => {
    const node = spec.nodes.find(({ machine }) => machine === key);
    return node && distribution.diskImageFor?.(node);
  };
  const source = new Proxmox(run, {
    ...proxmox,
    cluster: spec.name,
    mirror: settings.mirror,
    ...(distribution.diskImageFor ? { runnerKeys: [], diskImageFor } : { runnerKeys: await publicKeysOf(identity) }),
  });
  const doorway = {
    pinOf: hostKeys.pinOf.bind(hostKeys),
    setPin: hostKeys.setPin.bind(hostKeys),
    knock: ssh.knock.bind(ssh),
    systemPort: talos && TALOS_PORT,
  };
  return new Fleet(source, doorway, records);
}

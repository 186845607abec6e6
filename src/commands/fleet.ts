// Where the machines come from.
import { Fleet, type MachineRecords } from '../cluster/machines/fleet.ts';
import { Proxmox } from '../machines/proxmox/proxmox.ts';
import { publicKeysOf } from '../system/ssh/public-keys.ts';
import type { SshPool } from '../system/ssh/pool.ts';
import type { Context } from './context.ts';

export async function fleetOf(context: Context, ssh: SshPool, records: MachineRecords): Promise<Fleet | undefined> {
  const { run, spec, proxmox, settings } = context;
  if (!proxmox) return undefined;
  const { identity, hostKeys } = ssh.options;
  const source = new Proxmox(run, {
    ...proxmox,
    cluster: spec.name,
    mirror: settings.mirror,
    runnerKeys: await publicKeysOf(identity),
  });
  const doorway = {
    pinOf: hostKeys.pinOf.bind(hostKeys),
    setPin: hostKeys.setPin.bind(hostKeys),
    knock: ssh.knock.bind(ssh),
  };
  return new Fleet(source, doorway, records);
}

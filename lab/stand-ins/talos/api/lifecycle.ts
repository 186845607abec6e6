import { failsAs, notImplemented } from '../../shared/log.ts';
import { requireSafeUpgrade } from '../etcd/cluster.ts';
import type { EtcdMember } from '../etcd/member.ts';
import { drain } from '../kubernetes/drain.ts';
import { install, wipeAtNextBoot, type Partition } from '../machine/disk.ts';
import { pullInstaller } from '../machine/installer.ts';
import type { Machine } from '../machine/machine.ts';
import { startSequence } from '../machine/sequences.ts';
import type { Handlers } from './server.ts';

interface ResetOptions {
  graceful: boolean;
  reboot: boolean;
  partitions: { label: string; wipe: boolean }[];
  userDisks: string[];
  mode: 'ALL' | 'SYSTEM_DISK' | 'USER_DISKS';
}

function partitionsToWipe({ partitions, userDisks, mode }: ResetOptions): Partition[] {
  if (userDisks.length > 0 || mode === 'USER_DISKS') throw notImplemented('wiping user disks');
  if (partitions.length === 0) return ['BOOT', 'META', 'STATE', 'EPHEMERAL'];
  return partitions.flatMap(({ label, wipe }) => {
    if (label === 'META' || label === 'STATE' || label === 'EPHEMERAL') return wipe ? [label] : [];
    throw new Error(`failed to get volume status with label "${label}": the resource doesn't exist`);
  });
}

export const lifecycleCalls = (machine: Machine, etcd: EtcdMember): Handlers => ({
  Reboot: () => ({ actor: startSequence(machine, 'reboot') }),

  Shutdown({ force }: { force: boolean }) {
    const before = force ? {} : { cordonAndDrainNode: () => drain(machine) };
    return { actor: startSequence(machine, 'shutdown', { before, powersOff: true }) };
  },

  Reset(options: ResetOptions) {
    const partitions = partitionsToWipe(options);
    const graceful = {
      // A drain that fails does not stop a reset.
      cordonAndDrainNode: () => drain(machine).catch(() => undefined),
      leaveEtcd: () => (etcd.hasData ? etcd.leave() : undefined),
    };
    const before = { ...(options.graceful && graceful), sendResetSignal: () => machine.discovery.withdraw() };
    const after = { resetSystemDisk: () => wipeAtNextBoot(partitions) };
    return { actor: startSequence(machine, 'reset', { before, after, powersOff: !options.reboot }) };
  },

  async Upgrade({ image, stage, force }: { image: string; stage: boolean; force: boolean }) {
    const next = await pullInstaller(image, machine.image).catch(
      failsAs(`error validating installer image "${image}"`),
    );
    if (machine.isControlPlane && !force) {
      await requireSafeUpgrade(machine).catch(failsAs('error validating etcd for upgrade'));
    }
    const before = stage ? {} : { cordonAndDrainNode: () => drain(machine) };
    const after = { upgrade: () => install(next, machine.systemDisk ?? '') };
    return { ack: 'Upgrade request received', actor: startSequence(machine, 'upgrade', { before, after }) };
  },
});

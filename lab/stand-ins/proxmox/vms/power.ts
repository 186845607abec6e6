import { setTimeout as sleep } from 'node:timers/promises';
import { findVolume, storageOf, type Cluster } from '../cluster.ts';
import { fail } from '../errors.ts';
import { imaginaryMachine } from '../machines.ts';
import { drivesOf, isNetKey, parseNet } from '../schema/devices.ts';
import type { Values } from '../schema/parameters.ts';
import { now, type Task } from '../tasks.ts';
import { guestOf } from './guest.ts';
import { applyPending } from './pending.ts';
import type { Vm } from './vm.ts';

/** Proxmox stores a bridge or a number of cores that the node lacks, and refuses them only when the VM starts. */
function checkHardware({ vnets }: Cluster, { node, config, status }: Vm, task: Task): void {
  if (Number(status.cpus) > node.cpus) fail(`MAX ${node.cpus} vcpus allowed per VM on this node`);
  for (const [, value] of Object.entries(config).filter(([key]) => isNetKey(key))) {
    const { bridge } = parseNet(value);
    if (!bridge || node.bridges.includes(bridge) || vnets.has(bridge)) continue;
    task.log.push(`bridge '${bridge}' does not exist`);
    fail('start failed: QEMU exited with code 1');
  }
  for (const [key, { file, iothread }] of drivesOf(config).filter(([, drive]) => drive.file.includes(':'))) {
    const { content } = findVolume(node, file) ?? fail(`volume '${file}' does not exist`);
    const { id, settings } = storageOf(node, file);
    if (!settings.content.includes(content)) fail(`storage '${id}' does not support content-type '${content}'`);
    if (iothread === '1' && key.startsWith('scsi') && config.scsihw !== 'virtio-scsi-single') {
      task.warn('iothread is only valid with virtio disk or virtio-scsi-single controller, ignoring');
    }
  }
  if (config.bios === 'ovmf' && !config.efidisk0) task.warn('no efidisk configured! Using temporary efivars disk.');
}

export async function start(cluster: Cluster, vm: Vm, task: Task, options: Values = {}): Promise<void> {
  if (vm.isTemplate) fail("you can't start a vm if it's a template");
  vm.checkUnlocked(options);
  if (vm.running) fail(`VM ${vm.id} already running`);
  await applyPending(cluster, vm);
  checkHardware(cluster, vm, task);
  const guest = guestOf(vm);
  if (guest?.cloudInit) task.log.push('generating cloud-init ISO');
  vm.process = { guest, machine: guest ? await cluster.machines.boot(guest) : imaginaryMachine(), started: now() };
}

export async function stop(cluster: Cluster, vm: Vm, options: Values = {}): Promise<void> {
  if (!vm.running) return;
  vm.checkUnlocked(options);
  await vm.process?.machine.pullPlug();
  await applyPending(cluster, vm);
}

export async function shutDown(cluster: Cluster, vm: Vm, options: Values): Promise<void> {
  if (!vm.running) return;
  vm.checkUnlocked(options);
  if (vm.process?.guest) await vm.process.machine.shutDown();
  else {
    // A VM without an operating system ignores the power button.
    await sleep(cluster.timing.lockTimeout);
    if (options.forceStop !== '1') fail('VM quit/powerdown failed - got timeout');
    await vm.process?.machine.pullPlug();
  }
  await applyPending(cluster, vm);
}

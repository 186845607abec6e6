import { storageOf, type Node } from '../cluster.ts';
import { badParameters, fail, messageOf } from '../errors.ts';
import { drivesOf, isCdrom, printDrive } from '../schema/devices.ts';
import { nodeName } from '../schema/formats.ts';
import { each, flag, forRoot, integer, missing, required, text } from '../schema/parameters.ts';
import type { Task } from '../tasks.ts';
import type { Vm } from '../vms/vm.ts';
import { startVmTask, vmOf, vmPath, type Call, type Route } from './route.ts';

function checkRemovable(vm: Vm): void {
  vm.checkUnprotected(`can't remove VM ${vm.id}`);
  if (vm.running) fail(`VM ${vm.id} is running - destroy failed`);
}

async function destroy({ cluster, node, parameters }: Call, vm: Vm, task: Task): Promise<void> {
  checkRemovable(vm);
  vm.checkUnlocked(parameters);
  const everywhere = parameters['destroy-unreferenced-disks'] === '1';
  const candidates = everywhere ? node.storages.flatMap((storage) => [...storage.volumes]) : vm.volumes;
  for (const volume of candidates.filter(({ vmid }) => vmid === vm.id)) {
    // A busy storage does not fail the task: the VM is deleted, and its disk stays.
    await cluster.free(node, volume).catch((error: unknown) => {
      task.warn(`Could not remove disk '${volume.volid}', check manually: ${messageOf(error)}`);
    });
  }
  cluster.vms.delete(vm.id);
  // The access control entries on its path are deleted too, so a new VM with the same ID has none.
  for (const token of cluster.tokens) token.grants = token.grants.filter(({ path }) => path !== `/vms/${vm.id}`);
}

function checkConvertible(vm: Vm): void {
  vm.checkUnlocked();
  if (vm.isTemplate) fail("you can't convert a template to a template");
  if (vm.running) fail("you can't convert a VM to template if VM is running");
}

function convertToTemplate(vm: Vm): void {
  checkConvertible(vm);
  vm.config.template = '1';
  for (const [key, drive] of drivesOf(vm.config).filter(([, found]) => !isCdrom(found))) {
    const storage = storageOf(vm.node, drive.file);
    const volume = storage.find(drive.file);
    if (!volume || storage.settings.type === 'lvm') continue;
    volume.volid = volume.volid.replace(/([:/])vm-/, '$1base-');
    vm.config[key] = printDrive({ ...drive, file: volume.volid });
  }
}

function move({ parameters }: Call, vm: Vm, target: Node, task: Task): void {
  const local = vm.volumes.filter(({ volid }) => !storageOf(vm.node, volid).settings.shared);
  if (vm.running && local.length > 0 && parameters['with-local-disks'] !== '1') {
    task.log.push("can't live migrate attached local disks without with-local-disks option");
    fail('migration aborted');
  }
  for (const volume of local) {
    storageOf(vm.node, volume.volid).volumes.delete(volume);
    storageOf(target, volume.volid).volumes.add(volume);
  }
  vm.node = target;
}

function migrate(call: Call): string {
  const { target: name = '', online } = call.parameters;
  if (name === call.node.name) throw badParameters({ target: 'target is local node.' });
  call.cluster.checkQuorum();
  const target = call.cluster.nodes.find((node) => node.name === name) ?? fail(`no such cluster node '${name}'`);
  if (target.state === 'off') fail(`target node '${name}' is offline`);
  vmOf(call).checkUnlocked();
  if (vmOf(call).running && online !== '1') fail("can't migrate running VM without --online");
  return startVmTask(call, 'qmigrate', (vm, task) => move(call, vm, target, task));
}

export const vmRoutes: Route[] = [
  {
    method: 'GET',
    path: '/nodes/{node}/qemu',
    parameters: { full: flag },
    answer: ({ cluster, node, user }) =>
      cluster
        .vmsOn(node)
        .filter((vm) => user.may(`/vms/${vm.id}`, 'VM.Audit'))
        .map((vm) => vm.status),
  },
  {
    method: 'DELETE',
    path: vmPath,
    needs: ['/vms/{vmid}', 'VM.Allocate'],
    parameters: { ...each('purge destroy-unreferenced-disks', flag), skiplock: forRoot(flag) },
    answer: (call) => {
      checkRemovable(vmOf(call));
      return startVmTask(call, 'qmdestroy', (vm, task) => destroy(call, vm, task));
    },
  },
  {
    method: 'POST',
    path: `${vmPath}/template`,
    needs: ['/vms/{vmid}', 'VM.Allocate'],
    answer: (call) => {
      checkConvertible(vmOf(call));
      return startVmTask(call, 'qmtemplate', convertToTemplate);
    },
  },
  {
    method: 'POST',
    path: `${vmPath}/migrate`,
    needs: ['/vms/{vmid}', 'VM.Migrate'],
    parameters: {
      target: required(nodeName),
      ...each('online with-local-disks with-conntrack-state', flag),
      bwlimit: integer(0),
      targetstorage: missing(text),
    },
    answer: migrate,
  },
];

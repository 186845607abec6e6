import { storageOf } from '../cluster.ts';
import { badParameters, fail } from '../errors.ts';
import { configLock } from '../locks.ts';
import { drivesOf, isCdrom, isDriveKey, parseDrive, printDrive } from '../schema/devices.ts';
import { configId, listOf, parseSize, printSize, splitList, storageId } from '../schema/formats.ts';
import { flag, forRoot, integer, matching, missing, oneOf, required, text, type Values } from '../schema/parameters.ts';
import { parseProperties } from '../schema/property-strings.ts';
import { vmKeys } from '../schema/vm-keys.ts';
import { DiskMaker } from '../vms/disks.ts';
import { applyPending } from '../vms/pending.ts';
import { checkDevices, checkDriveChange, checkDrives, checkKeys, checkTags } from '../vms/permissions.ts';
import { settingsAmong, shown } from '../vms/settings.ts';
import type { Vm } from '../vms/vm.ts';
import { startVmTask, vmOf, vmPath, type Call, type Route } from './route.ts';

const guards = { digest: { ...text, maxLength: 40 }, skiplock: forRoot(flag) };
const changes = {
  ...vmKeys,
  ...guards,
  delete: listOf(configId),
  revert: listOf(configId),
  force: { ...flag, requires: 'delete' },
};
const anyConfigPrivilege = ['Disk', 'CDROM', 'CPU', 'Memory', 'Network', 'HWType', 'Options', 'Cloudinit'].map(
  (part) => `VM.Config.${part}`,
);

function keysIn(parameters: Values, list: 'delete' | 'revert'): string[] {
  const keys = splitList(parameters[list]);
  for (const key of keys) {
    if (!(key in vmKeys)) throw badParameters({ [list]: `unknown option '${key}'` });
    if (key in parameters) {
      throw badParameters({ delete: `you can't use '-${key}' and -${list} ${key}' at the same time` });
    }
  }
  return keys;
}

function checkChangeable(vm: Vm, parameters: Values): void {
  vm.checkDigest(parameters);
  vm.checkUnlocked(parameters);
}

/** Makes the checks that come before the lock, and returns the work that needs it. */
function prepareUpdate(call: Call): (vm: Vm, log?: string[]) => Promise<void> {
  const { cluster, user, vmid, parameters } = call;
  const settings = settingsAmong(parameters);
  const [deleted, reverted] = [keysIn(parameters, 'delete'), keysIn(parameters, 'revert')];
  if (Object.keys(settings).length + deleted.length + reverted.length === 0) fail('no options specified');
  const doomed = Object.fromEntries(Object.entries(vmOf(call).nextConfig).filter(([key]) => deleted.includes(key)));
  checkKeys(call, vmid, { ...doomed, ...settings });
  checkDrives(call, vmid, settings);
  checkChangeable(vmOf(call), parameters);

  return async (vm, log) => {
    checkChangeable(vm, parameters);
    cluster.checkQuorum();
    checkDevices(user, { ...doomed, ...settings });
    if ('tags' in { ...doomed, ...settings }) checkTags(call, vm.config.tags, settings.tags);
    for (const [, drive] of drivesOf({ ...doomed, ...settings })) checkDriveChange(user, vmid, drive);
    for (const [key] of drivesOf(doomed)) vm.checkUnprotected(`can't remove drive '${key}'`);
    for (const device of splitList(parseProperties(settings.boot ?? '', 'legacy').order)) {
      if (!(device in { ...vm.nextConfig, ...settings })) fail(`invalid bootorder: device '${device}' does not exist'`);
    }
    const drives = await new DiskMaker(call, vmid).provide(settings, log, { ...vm.config, ...vm.nextConfig });
    for (const key of reverted) vm.pending.delete(key);
    for (const key of deleted) vm.pending.set(key, undefined);
    for (const [key, value] of Object.entries({ ...settings, ...drives })) vm.pending.set(key, value);
    await applyPending(cluster, vm, parameters.force === '1');
  };
}

function resize({ node, user, parameters }: Call, vm: Vm): void {
  const { disk = '', size = '' } = parameters;
  checkChangeable(vm, parameters);
  const drive = parseDrive(vm.config[disk] ?? fail(`disk '${disk}' does not exist`));
  if (isCdrom(drive)) fail("you can't resize a cdrom");
  const storage = storageOf(node, drive.file);
  user.check(`/storage/${storage.id}`, 'Datastore.AllocateSpace');
  const volume = storage.find(drive.file) ?? fail(`Could not determine current size of volume '${drive.file}'`);
  const wanted = parseSize(size) + (size.startsWith('+') ? volume.size : 0);
  if (wanted < volume.size) fail('shrinking disks is not supported');
  storage.grow(volume, wanted);
  vm.config[disk] = printDrive({ ...drive, size: printSize(wanted) });
}

export const configRoutes: Route[] = [
  {
    method: 'GET',
    path: `${vmPath}/config`,
    needs: ['/vms/{vmid}', 'VM.Audit'],
    parameters: { current: flag, snapshot: missing({ ...configId, maxLength: 40 }) },
    answer: (call) => {
      const vm = vmOf(call);
      const config = { ...(call.parameters.current === '1' ? vm.config : vm.nextConfig), digest: vm.digest };
      return Object.fromEntries(Object.entries(config).map(([key, value]) => [key, shown(key, value)]));
    },
  },
  {
    method: 'GET',
    path: `${vmPath}/pending`,
    needs: ['/vms/{vmid}', 'VM.Audit'],
    answer: (call) => {
      const { config, pending, digest } = vmOf(call);
      const entries = [...new Set([...Object.keys(config), ...pending.keys()])].map((key) => ({
        key,
        value: shown(key, config[key]),
        pending: shown(key, pending.get(key)),
        delete: pending.has(key) && pending.get(key) === undefined ? 1 : undefined,
      }));
      return [...entries, { key: 'digest', value: digest }];
    },
  },
  {
    method: 'PUT',
    path: `${vmPath}/config`,
    needs: ['/vms/{vmid}', ...anyConfigPrivilege],
    parameters: changes,
    answer: (call) => {
      const update = prepareUpdate(call);
      return call.cluster.locks.holding(configLock(call.node.name, call.vmid), () => update(vmOf(call)));
    },
  },
  {
    method: 'POST',
    path: `${vmPath}/config`,
    needs: ['/vms/{vmid}', ...anyConfigPrivilege],
    parameters: { ...changes, background_delay: missing(integer(1, 30)), 'import-working-storage': storageId },
    answer: (call) => {
      const update = prepareUpdate(call);
      return startVmTask(call, 'qmconfig', (vm, task) => update(vm, task.log));
    },
  },
  {
    method: 'PUT',
    path: `${vmPath}/resize`,
    needs: ['/vms/{vmid}', 'VM.Config.Disk'],
    parameters: {
      ...guards,
      disk: required(oneOf(Object.keys(vmKeys).filter(isDriveKey).join(' '))),
      size: required(matching(/\+?\d+(\.\d+)?[KMGT]?/)),
    },
    answer: (call) => startVmTask(call, 'resize', (vm) => resize(call, vm)),
  },
];

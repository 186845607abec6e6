import { randomUUID } from 'node:crypto';
import { storageOf, storageOn } from '../cluster.ts';
import { badParameters, fail } from '../errors.ts';
import { configLock } from '../locks.ts';
import { drivesOf, isCdrom, isCloudInit, isNetKey, parseNet, printDrive, printNet } from '../schema/devices.ts';
import { configId, dnsName, nodeName, storageId, vmId } from '../schema/formats.ts';
import { flag, missing, oneOf, required, text, without, type Values } from '../schema/parameters.ts';
import { parseProperties, printProperties } from '../schema/property-strings.ts';
import { checkBridges, checkMappings } from '../vms/permissions.ts';
import { randomMac } from '../vms/settings.ts';
import type { Vm } from '../vms/vm.ts';
import { checkAllocation, firstStorage, placing, startMaking, type Making } from './new-vm.ts';
import { vmOf, vmPath, type Call, type Route } from './route.ts';

/** Everything is copied, tags and protection included, except what must differ between two machines. */
function clonedConfig({ id, config }: Vm, { name, description }: Values): Values {
  const copy = without(config, 'template', ...Object.keys(config).filter((key) => key.startsWith('unused')));
  for (const key of Object.keys(copy).filter(isNetKey)) {
    copy[key] = printNet({ ...parseNet(copy[key] ?? ''), macaddr: randomMac() });
  }
  return {
    ...copy,
    name: name ?? `Copy-of-VM-${config.name ?? id}`,
    smbios1: printProperties({ ...parseProperties(config.smbios1 ?? ''), uuid: randomUUID() }),
    ...(config.vmgenid && { vmgenid: randomUUID() }),
    ...(description && { description: description.trimEnd() }),
  };
}

function clone(call: Call): string {
  const { cluster, node, user, parameters } = call;
  const { storage, target = node.name } = parameters;
  const vmid = Number(parameters.newid);
  checkAllocation(call, vmid);
  const destination = cluster.nodes.find(({ name }) => name === target) ?? fail(`no such cluster node '${target}'`);
  if (storage) {
    const { content, shared } = storageOn(node, storage).settings;
    if (!content.includes('images')) {
      throw badParameters({ storage: `storage '${storage}' does not support vm images` });
    }
    if (destination !== node && !shared) fail(`can't clone to non-shared storage '${storage}'`);
  }
  const source = vmOf(call);
  source.checkUnlocked();
  const full = parameters.full ? parameters.full === '1' : !source.isTemplate;
  for (const name of ['storage', 'format']) {
    if (name in parameters && !full) fail(`parameter '${name}' not allowed for linked clones`);
  }
  const volumes = drivesOf(source.config).filter(([, { file }]) => file.includes(':'));
  if (destination !== node && volumes.some(([, { file }]) => !storageOf(node, file).settings.shared)) {
    fail(`can't clone VM to node '${target}' (VM uses local storage)`);
  }
  const drives = volumes.filter(([, drive]) => isCloudInit(drive) || !isCdrom(drive));
  for (const [key, drive] of drives) {
    const { id, settings } = storageOf(node, drive.file);
    if (isCloudInit(drive)) continue;
    user.check(`/storage/${storage ?? id}`, 'Datastore.AllocateSpace');
    if (!full && (!source.isTemplate || settings.type === 'lvm')) {
      fail(`Linked clone feature is not supported for '${drive.file}' (${key})`);
    }
  }
  checkMappings(user, source.config);
  checkBridges(call, source.config);
  if (cluster.vms.has(vmid)) fail(`unable to create VM ${vmid}: config file already exists`);

  const make: Making['make'] = (vm, disks, task) =>
    cluster.locks.holding({ ...configLock(node.name, source.id), shared: true }, async () => {
      const config = without(clonedConfig(source, parameters), ...drives.map(([key]) => key));
      for (const [key, drive] of drives) {
        task.log.push(`create ${full || isCloudInit(drive) ? 'full' : 'linked'} clone of drive ${key} (${drive.file})`);
        config[key] = printDrive(await disks.clone(drive, parameters, full));
        vm.config = { ...config, lock: 'clone' };
      }
      [vm.config, vm.node] = [config, destination];
    });
  const failure = 'clone failed:';
  return startMaking(call, { type: 'clone', vmid, storage: storage ?? firstStorage(source.config), failure, make });
}

export const cloneRoute: Route = {
  method: 'POST',
  path: `${vmPath}/clone`,
  needs: ['/vms/{vmid}', 'VM.Clone'],
  parameters: {
    ...placing,
    newid: required(vmId),
    name: dnsName,
    description: text,
    full: flag,
    storage: storageId,
    format: oneOf('raw qcow2 vmdk'),
    target: nodeName,
    snapname: missing({ ...configId, maxLength: 40 }),
  },
  answer: clone,
};

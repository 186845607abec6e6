// Until its task ends, a new VM holds its ID and a lock, but neither its name nor its tags.
import { randomUUID } from 'node:crypto';
import { storageOf, storageOn } from '../cluster.ts';
import { badParameters, fail, forbidden, messageOf } from '../errors.ts';
import { configLock, storageLock, type Lock } from '../locks.ts';
import { drivesOf, isCdrom, isCloudInit, isNetKey, parseNet, printDrive, printNet } from '../schema/devices.ts';
import { configId, dnsName, nodeName, storageId, vmId } from '../schema/formats.ts';
import { each, flag, integer, missing, oneOf, required, text, without, type Values } from '../schema/parameters.ts';
import { parseProperties, printProperties } from '../schema/property-strings.ts';
import { vmKeys } from '../schema/vm-keys.ts';
import { now, type Task } from '../tasks.ts';
import { DiskMaker } from '../vms/disks.ts';
import { checkBridges, checkDrives, checkKeys } from '../vms/permissions.ts';
import { randomMac, settingsAmong } from '../vms/settings.ts';
import { defaultBootOrder, Vm } from '../vms/vm.ts';
import { startVm } from './power.ts';
import { startTask, vmOf, vmPath, type Call, type Route } from './route.ts';

interface Making {
  type: 'create' | 'clone';
  vmid: number;
  /** The storage that gets the disks. */
  storage: string | undefined;
  failure: string;
  make: (vm: Vm, disks: DiskMaker, task: Task) => Promise<void>;
}

function startMaking(call: Call, { type, vmid, storage: id, failure, make }: Making): string {
  const { cluster, node } = call;
  const [vm, disks] = [new Vm(vmid, node, { lock: type }), new DiskMaker(call, vmid)];
  const lock = configLock(node.name, vmid);
  const shared = node.storages.find((storage) => storage.id === id)?.settings.shared;
  const contended: Lock = id ? storageLock(node.name, id, shared) : lock;
  cluster.vms.set(vmid, vm);
  return startTask(call, {
    type: `qm${type}`,
    // A clone's task is filed under its source.
    id: String(call.vmid),
    contended: { ...contended, timedOut: `${failure} ${contended.timedOut}` },
    work: (task) =>
      cluster.locks
        .holding(lock, () => make(vm, disks, task))
        .catch((error: unknown) => fail(`${failure} ${messageOf(error)}`)),
    undo: async () => {
      await disks.undo();
      cluster.vms.delete(vmid);
    },
  });
}

function checkAllocation({ cluster, user, parameters }: Call, vmid: number): void {
  cluster.checkQuorum();
  if (parameters.pool) fail(`pool '${parameters.pool}' does not exist`);
  if (!user.may(`/vms/${vmid}`, 'VM.Allocate')) throw forbidden();
}

const firstStorage = (config: Values): string | undefined =>
  drivesOf(config)
    .find(([, drive]) => !isCdrom(drive))?.[1]
    .file.split(':')[0];

function create(call: Call): string {
  const { cluster, user, vmid, parameters } = call;
  const settings = settingsAmong(parameters);
  checkAllocation(call, vmid);
  if (parameters.start === '1') user.check(`/vms/${vmid}`, 'VM.PowerMgmt');
  checkDrives(call, vmid, settings);
  checkKeys(user, vmid, settings);
  const failure = `unable to create VM ${vmid} -`;
  const holder = cluster.vms.get(vmid);
  if (holder) fail(`${failure} VM ${vmid} already exists on node '${holder.node.name}'`);

  const make: Making['make'] = async (vm, disks, task) => {
    const config = { ...settings, ...(await disks.provide(settings, task.log)) };
    const boot = `order=${defaultBootOrder(config).join(';')}`.replace(/^order=$/, ' ');
    vm.config = { boot, smbios1: `uuid=${randomUUID()}`, vmgenid: randomUUID(), meta: `ctime=${now()}`, ...config };
    if (parameters.start === '1') startVm(call);
  };
  return startMaking(call, { type: 'create', vmid, storage: firstStorage(settings), failure, make });
}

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
    if (!content.includes('images'))
      throw badParameters({ storage: `storage '${storage}' does not support vm images` });
    if (destination !== node && !shared) fail(`can't clone to non-shared storage '${storage}'`);
  }
  const source = vmOf(call);
  source.checkUnlocked();
  const full = parameters.full ? parameters.full === '1' : !source.isTemplate;
  for (const name of ['storage', 'format']) {
    if (name in parameters && !full) fail(`parameter '${name}' not allowed for linked clones`);
  }
  const drives = drivesOf(source.config).filter(([, drive]) => isCloudInit(drive) || !isCdrom(drive));
  for (const [key, drive] of drives) {
    const { id, settings } = storageOf(node, drive.file);
    if (destination !== node && !settings.shared) fail(`can't clone VM to node '${target}' (VM uses local storage)`);
    if (isCloudInit(drive)) continue;
    user.check(`/storage/${storage ?? id}`, 'Datastore.AllocateSpace');
    if (!full && (!source.isTemplate || settings.type === 'lvm')) {
      fail(`Linked clone feature is not supported for '${drive.file}' (${key})`);
    }
  }
  checkBridges(user, source.config);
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

const placing = { pool: text, bwlimit: integer(0) };

export const createRoutes: Route[] = [
  {
    method: 'POST',
    path: '/nodes/{node}/qemu',
    parameters: {
      ...vmKeys,
      ...placing,
      ...each('storage import-working-storage', storageId),
      ...each('force ha-managed live-restore unique', missing(flag)),
      archive: missing({ ...text, maxLength: 255 }),
      vmid: required(vmId),
      start: flag,
    },
    answer: create,
  },
  {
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
  },
];

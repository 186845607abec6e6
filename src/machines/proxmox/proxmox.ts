// The machine source for Proxmox.
import { isReplaced, type Machine, type MachineSource, type MachineWork } from '../../cluster/machines/source.ts';
import { mergedByMessage, messageOf, Refusal, type Problem } from '../../system/errors.ts';
import type { Run } from '../../system/run.ts';
import { ProxmoxApi } from './api.ts';
import { changesOf, type Change } from './changes.ts';
import { describeAbsent, describeVm, desiredVmFor, inventoryOf, specOf, traitsOf } from './inventory.ts';
import type { Inventory } from './inventory.ts';
import { preflight } from './preflight.ts';
import { Provisioner, type ProvisionerOptions } from './provisioner.ts';
import { findPveNodes, listVms, readLease, readVm } from './queries.ts';
import { awaitOwnTasks } from './tasks.ts';
import { identityOf, tagOf, titleOf, type Vm } from './vm.ts';
import { profileOf, type VmSpec } from './vm-spec.ts';

export function openProxmox(run: Run, options: Inventory['options'] & ProvisionerOptions): MachineSource {
  const { cluster, hosts, vmSpecs } = options;
  const apis = [...hosts].map(([name, host]) => new ProxmoxApi(run, name, host));
  const provisioner = new Provisioner(run, options);
  let latest: Inventory | undefined;
  const surveyed = (): Inventory => {
    if (!latest) throw new Error('the machines have not been surveyed');
    return latest;
  };

  return {
    async survey(remembered) {
      const ids = [...vmSpecs, ...remembered.values()].flatMap(({ id }) => (id === undefined ? [] : Number(id)));
      const listing = await listVms(apis, tagOf(cluster), { ids, names: vmSpecs.map(({ key }) => key) });
      run.signal.throwIfAborted();
      const seen = inventoryOf(options, listing, remembered);
      const stateIsLost = latest?.stateIsLost ?? (remembered.size === 0 && seen.found.size > 0);
      const inventory = (latest = { ...seen, stateIsLost });
      const found = [...inventory.found].map(([key, vm]) => withLease(inventory, describeVm(inventory, key, vm)));
      const absent = vmSpecs.filter(({ key }) => !inventory.found.has(key));
      return [...(await Promise.all(found)), ...absent.map((spec) => describeAbsent(inventory, spec))];
    },

    async settle() {
      const { pveNodes } = await findPveNodes(apis);
      const own = [...pveNodes.values()].filter(({ name, api }) => name === api.name);
      await Promise.all(own.map(({ api, node }) => awaitOwnTasks(run, api, node)));
    },

    preflight: (work) => preflight(surveyed(), work),

    async prepare(work) {
      const inventory = surveyed();
      const failure = 'its replacement VM could not be created';
      const problemsOf = (spec: VmSpec): Promise<Problem[]> =>
        provisioner.prepareReplacement(inventory, spec, vmOf(inventory, spec.key)).then(
          () => [],
          (error: unknown) => [{ subject: spec.key, message: `${failure}: ${messageOf(error)}` }],
        );
      const replaced = vmSpecs.filter(({ key }) => isReplaced(key, work));
      const problems = (await Promise.all(replaced.map(problemsOf))).flat();
      run.signal.throwIfAborted();
      if (problems.length > 0) throw new Refusal(mergedByMessage(problems));
    },

    async perform(work) {
      const inventory = surveyed();
      const vm = await execute(provisioner, inventory, work);
      if (vm) inventory.found.set(work.key, vm);
      else inventory.found.delete(work.key);
      return vm && describeVm(inventory, work.key, vm);
    },

    leaseOf: (key) => leaseOf(surveyed(), key),
  };
}

async function execute(provisioner: Provisioner, inventory: Inventory, work: MachineWork): Promise<Vm | undefined> {
  const { verb, key } = work;
  const spec = specOf(inventory, key);
  if (verb === 'create' && spec) return provisioner.create(inventory, spec);

  // The VM's ID may have passed to another VM since the survey.
  const before = vmOf(inventory, key);
  const vm = await readVm(before.pve, before.id);
  if (identityOf(vm) !== identityOf(before)) throw new Error(`${titleOf(vm)} is another VM by now, and was left alone`);

  if (verb === 'delete') {
    inventory.remembered.set(key, traitsOf(vm));
    await provisioner.delete(key, vm);
    return undefined;
  }
  const desired = desiredVmFor(inventory, key, vm);
  const changes = (effect: Change['effect']): Change[] =>
    desired ? changesOf(desired, vm).filter((one) => one.effect === effect) : [];
  if (verb === 'resize') return provisioner.resize(key, vm, changes('reboot'));
  if (verb !== 'adjust') return provisioner.powerOn(key, vm, changes('reboot'));
  await provisioner.apply(key, vm, changes('live'));
  return readVm(vm.pve, vm.id);
}

async function withLease(inventory: Inventory, machine: Machine): Promise<Machine> {
  const spec = specOf(inventory, machine.key);
  if (machine.state !== 'on' || machine.address !== undefined || (spec && !spec.node.leased)) return machine;
  try {
    return { ...machine, address: await leaseOf(inventory, machine.key) };
  } catch (error) {
    return { ...machine, cause: `its address cannot be read from its guest agent: ${messageOf(error)}` };
  }
}

function leaseOf(inventory: Inventory, key: string): Promise<string> {
  const spec = specOf(inventory, key);
  const subnet = spec && !spec.vm.existing ? profileOf(inventory.options, spec, spec.host).subnet : undefined;
  return readLease(vmOf(inventory, key), subnet);
}

function vmOf({ found }: Inventory, key: string): Vm {
  const vm = found.get(key);
  if (!vm) throw new Error('its VM was not found');
  return vm;
}

// The modelled hosts as virtual machines that the product makes.
import { MachineManager, type MachineRecords } from '../../../src/cluster/machines/manager.ts';
import {
  isReplaced,
  type Machine,
  type MachineDifference,
  type MachineSource,
  type MachineWork,
} from '../../../src/cluster/machines/source.ts';
import { Refusal, type Problem } from '../../../src/system/errors.ts';
import { ADDRESSES, establish, listed, USUAL, World, type Name } from '../world.ts';

interface Vm {
  identity: string;
  finished: boolean;
  differences: MachineDifference[];
}

export class VmWorld extends World {
  readonly vms = new Map<Name, Vm>();
  /** Those whose address another machine has. */
  readonly squatted: string[] = [];
  /** Those whose replacement could not be made, and the check that finds it out. */
  readonly unmakeable = new Map<string, 'preflight' | 'prepare'>();
  /** What the source's preflight check finds, whatever the work. */
  readonly obstacles: Problem[] = [];
  private serial = 0;

  static empty(names = USUAL) {
    const world = new VmWorld();
    world.listVms(...names);
    for (const host of world.allHosts) host.powered = false;
    return world;
  }

  static running(names = USUAL) {
    const world = VmWorld.empty(names);
    for (const name of names) {
      world.addVm(name);
      world.state.saved.machines[name] = { identity: world.vm(name).identity, traits: {} };
    }
    establish(world);
    return world;
  }

  listVms(...names: Name[]) {
    this.list(...names.map((name) => listed(name, { name, machine: name })));
  }

  addVm(name: Name, finished = true) {
    if (this.vms.has(name)) this.violations.push(`duplicate: ${name}`);
    this.vms.set(name, { identity: `uuid-${++this.serial}`, finished, differences: [] });
    this.hosts[name].powered = finished;
  }

  deleteVms(...names: Name[]) {
    for (const name of names) {
      this.vms.delete(name);
      this.hosts[name] = Object.assign(this.newHost(name), { powered: false });
    }
  }

  differInVm(names: Name[], effect: MachineDifference['effect']) {
    for (const name of names) this.vm(name).differences.push({ what: 'its size differs', effect });
  }

  vm(name: Name) {
    const vm = this.vms.get(name);
    if (!vm) throw new Error(`${name} has no VM`);
    return vm;
  }

  override machineManagerWith(records: MachineRecords) {
    const probePort = async ({ address }: { address: string }) =>
      this.squatted.some((name) => ADDRESSES[name as Name] === address);
    return new MachineManager(
      sourceOf(this),
      { pinOf: () => undefined, setPin: () => undefined, follow: () => undefined, probePort },
      records,
    );
  }
}

function sourceOf(world: VmWorld): MachineSource {
  const problems = (check: string, work: readonly MachineWork[]) =>
    work
      .filter(({ key, verb }) => verb === 'delete' && isReplaced(key, work) && world.unmakeable.get(key) === check)
      .map(({ key }) => ({ subject: key, message: 'it could not be made anew' }));
  return {
    async survey() {
      const keys = new Set([...world.spec.nodes.map(({ machine }) => machine as Name), ...world.vms.keys()]);
      return [...keys].map((key) => describe(world, key));
    },
    settle: async () => undefined,
    preflight: async (work) => [...world.obstacles, ...problems('preflight', work)],
    async prepare(work) {
      if (problems('prepare', work).length > 0) throw new Refusal(problems('prepare', work));
    },
    async perform(work) {
      perform(world, work);
      return work.verb === 'delete' ? undefined : describe(world, work.key as Name);
    },
    leaseOf: async (key) => ADDRESSES[key as Name],
  };
}

function describe({ vms, hosts }: VmWorld, key: Name): Machine {
  const shared = { key, title: `the VM of ${key}`, place: key, owned: true, subnet: '192.0.2.0/24' };
  const vm = vms.get(key);
  if (!vm) return { ...shared, state: 'missing', differences: [] };
  const state = !vm.finished ? 'unfinished' : hosts[key].powered ? 'on' : 'off';
  const { role, address } = listed(key);
  return { ...shared, state, role, address, identity: vm.identity, differences: [...vm.differences] };
}

function perform(world: VmWorld, { verb, key }: MachineWork) {
  const name = key as Name;
  const host = world.hosts[name];
  const act = (action: string, effect: () => unknown) => world.act(`${action} ${name}`, effect);
  const close = (closed: MachineDifference['effect']) =>
    (world.vm(name).differences = world.vm(name).differences.filter(({ effect }) => effect !== closed));

  if (verb === 'adjust') return act('adjust', () => close('live'));
  if (verb === 'delete') {
    return act('delete', () => {
      world.safety.noteWipe(host);
      world.deleteVms(name);
    });
  }
  if (verb === 'create') {
    if (world.vms.get(name)?.finished !== false) act('create', () => world.addVm(name, false));
    world.vm(name).finished = !world.run.signal.aborted;
  }
  if (verb === 'resize') {
    act('shut-down', () => Object.assign(host, { powered: false, service: undefined }));
    close('reboot');
  }
  act('boot', () => {
    host.powered = true;
    if (host.enabled) host.start();
  });
}

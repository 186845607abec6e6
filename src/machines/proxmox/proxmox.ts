import {
  isReplaced,
  type Machine,
  type MachineSource,
  type MachineWork,
  type Traits,
} from '../../cluster/machines/source.ts';
import { isDefined } from '../../system/collections.ts';
import { mergedByMessage, messageOf, Refusal, type Problem } from '../../system/errors.ts';
import type { Run } from '../../system/run.ts';
import { ProxmoxApi } from './api.ts';
import { changesOf, type Change } from './changes.ts';
import { describeAbsent, describeVm, designFor, estateOf, traitsOf, wishOf, type Estate } from './estate.ts';
import { leaseOf } from './guest-agent.ts';
import { reach, readVm, takeInventory } from './inventory.ts';
import { preflight } from './preflight.ts';
import { awaitOwnTasks } from './tasks.ts';
import { identityOf, tagOf, titleOf, type Vm } from './vm.ts';
import { profileOf } from './vm-spec.ts';
import { Workshop, type Supplies } from './workshop.ts';

export class Proxmox implements MachineSource {
  private readonly run: Run;
  private readonly options: Estate['options'];
  private readonly apis: readonly ProxmoxApi[];
  private readonly workshop: Workshop;
  private surveyed: Estate | undefined;

  constructor(run: Run, options: Estate['options'] & Supplies) {
    this.run = run;
    this.options = options;
    this.apis = [...options.hosts].map(([name, host]) => new ProxmoxApi(run, name, host));
    this.workshop = new Workshop(run, options);
  }

  async survey(remembered: ReadonlyMap<string, Traits>): Promise<Machine[]> {
    const { cluster, wishes } = this.options;
    const ids = [
      ...wishes.map(({ id }) => id).filter(isDefined),
      ...[...remembered.values()].map(({ id }) => Number(id)),
    ];
    const inventory = await takeInventory(this.apis, tagOf(cluster), { ids, names: wishes.map(({ key }) => key) });
    this.run.signal.throwIfAborted();
    const seen = estateOf(this.options, inventory, remembered);
    const stateIsLost = this.surveyed?.stateIsLost ?? (remembered.size === 0 && seen.found.size > 0);
    const estate = (this.surveyed = { ...seen, stateIsLost });
    const found = await Promise.all([...estate.found].map(([key, vm]) => this.withLease(describeVm(estate, key, vm))));
    return [
      ...found,
      ...wishes.filter(({ key }) => !estate.found.has(key)).map((wish) => describeAbsent(estate, wish)),
    ];
  }

  async settle(): Promise<void> {
    const { places } = await reach(this.apis);
    const own = [...places.values()].filter(({ name, api }) => name === api.name);
    await Promise.all(own.map(({ api, node }) => awaitOwnTasks(this.run, api, node)));
  }

  preflight(work: readonly MachineWork[]): Promise<Problem[]> {
    return preflight(this.estate, work);
  }

  async prepare(work: readonly MachineWork[]): Promise<void> {
    const { estate } = this;
    const problems: Problem[] = [];
    const replaced = this.options.wishes.filter(({ key }) => isReplaced(key, work));
    await Promise.all(
      replaced.map((wish) =>
        this.workshop.prepareReplacement(estate, wish, this.vmOf(wish.key)).catch((error: unknown) => {
          problems.push({ subject: wish.key, message: `its VM could not be made anew: ${messageOf(error)}` });
        }),
      ),
    );
    this.run.signal.throwIfAborted();
    if (problems.length > 0) throw new Refusal(mergedByMessage(problems));
  }

  async perform(work: MachineWork): Promise<Machine | undefined> {
    const { estate } = this;
    const vm = await this.bringAbout(work);
    if (vm) estate.found.set(work.key, vm);
    else estate.found.delete(work.key);
    return vm && describeVm(estate, work.key, vm);
  }

  leaseOf(key: string): Promise<string> {
    const wish = wishOf(this.estate, key);
    return leaseOf(
      this.vmOf(key),
      wish?.vm.existing ? undefined : wish && profileOf(this.options, wish, wish.host).subnet,
    );
  }

  private async bringAbout({ verb, key }: MachineWork): Promise<Vm | undefined> {
    const { estate, workshop } = this;
    const wish = wishOf(estate, key);
    if (verb === 'create' && wish) return workshop.create(estate, wish);

    const vm = await this.readAgain(key);
    if (verb === 'delete') {
      estate.remembered.set(key, traitsOf(vm));
      await workshop.delete(key, vm);
      return undefined;
    }
    const design = designFor(estate, key, vm);
    const changes = (effect: Change['effect']): Change[] =>
      design ? changesOf(design, vm).filter((one) => one.effect === effect) : [];
    if (verb === 'adjust') {
      await workshop.apply(key, vm, changes('live'));
      return readVm(vm.place, vm.id);
    }
    return verb === 'resize'
      ? workshop.resize(key, vm, changes('reboot'))
      : workshop.powerOn(key, vm, changes('reboot'));
  }

  /** Much time may have passed since the survey, and its ID with it to another VM. */
  private async readAgain(key: string): Promise<Vm> {
    const surveyed = this.vmOf(key);
    const vm = await readVm(surveyed.place, surveyed.id);
    if (identityOf(vm) !== identityOf(surveyed)) {
      throw new Error(`${titleOf(vm)} is another VM by now, and was left alone`);
    }
    return vm;
  }

  private async withLease(machine: Machine): Promise<Machine> {
    const wish = wishOf(this.estate, machine.key);
    if (machine.state !== 'on' || machine.address !== undefined || (wish && !wish.node.leased)) return machine;
    return this.leaseOf(machine.key).then(
      (address) => ({ ...machine, address }),
      (error: unknown) => ({
        ...machine,
        cause: `its address cannot be read from its guest agent: ${messageOf(error)}`,
      }),
    );
  }

  private get estate(): Estate {
    if (!this.surveyed) throw new Error('the machines have not been surveyed');
    return this.surveyed;
  }

  private vmOf(key: string): Vm {
    const vm = this.estate.found.get(key);
    if (!vm) throw new Error('its VM was not found');
    return vm;
  }
}

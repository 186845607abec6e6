import type {
  Assignment,
  ControlPlaneAccess,
  Difference,
  FirstStart,
  NodeHandle,
  RestoreMark,
} from '../../cluster/distribution.ts';
import { messageOf } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import { configChanges, imageDifferences, needsReboot } from './differences.ts';
import { buildFor, configFor, differencesOf, deviceProblems, type ObservedNode } from './desired-state.ts';
import { formatDocuments, textAt } from './config-documents.ts';
import { installerOf } from './image-factory.ts';
import { hasBooted, isControlPlane, readConfigs, readImage, runningServices } from './inspection.ts';
import { formatAnnotation, RESTORE_MARK } from './annotations.ts';
import { FIRST_ADDRESS_ADVICE, hasStaticAddress } from './facts.ts';
import { readVolumeFaults } from './volumes.ts';

/** What a run remembers about a node between surveys. */
export interface NodeRunState {
  mark?: RestoreMark | undefined;
  /** What `restart` must do after the configuration has been written. The default is a reboot. */
  next?: 'nothing' | 'bootstrap' | 'reboot' | undefined;
  /** The node's name, while its static pods may still run the previous configuration. */
  rollingOut?: string | undefined;
}

/** One Talos node. Talos brings its own programs and has no service to stop, so it lacks several operations. */
export class TalosNode implements NodeHandle {
  private isConfigured: boolean;
  private access: ControlPlaneAccess | undefined;

  constructor(
    private readonly observed: ObservedNode,
    private readonly runState: NodeRunState,
  ) {
    this.isConfigured = observed.inspection.configured !== undefined;
  }

  preflight(): string[] {
    return deviceProblems(this.observed);
  }

  compare(assignment: Assignment, target: string): Promise<Difference[]> {
    return differencesOf(this.observed, assignment, target, this.runState.mark);
  }

  async configure(assignment: Assignment, firstStart?: FirstStart): Promise<void> {
    const { observed, runState } = this;
    const config = await configFor(observed, assignment, runState.mark);
    if (this.isConfigured) await this.write(config);
    else await observed.machine.install(config);
    this.isConfigured = true;
    if (firstStart === 'found') runState.next = 'bootstrap';
    else if (firstStart) runState.next ??= 'nothing';
  }

  async revert(): Promise<void> {
    const { configured } = this.observed.inspection;
    this.runState.next = 'nothing';
    if (configured) await this.write(formatDocuments(configured.active));
  }

  /** Talos keeps trying to start its services by itself. */
  async start(): Promise<void> {
    if (this.runState.next === 'reboot') await this.restart();
  }

  async restart(inFull = false): Promise<Date> {
    const { machine } = this.observed;
    const { next = 'reboot' } = this.runState;
    this.runState.next = undefined;
    if (next === 'bootstrap') await machine.bootstrap();
    else if (next === 'reboot' || inFull) await machine.reboot();
    return new Date();
  }

  /** Talos goes back to the old image if the new one does not boot. */
  async reboot(assignment: Assignment): Promise<Date> {
    const { machine } = this.observed;
    const build = await buildFor(this.observed, assignment);
    const differences = async (): Promise<string[]> =>
      imageDifferences(await readImage(machine.api), build).map(({ what }) => what);
    this.runState.next = undefined;
    await ((await differences()).length > 0 ? machine.upgrade(installerOf(build)) : machine.reboot());
    const remaining = await differences();
    if (remaining.length > 0) throw new Error(`the upgrade did not take: ${andList(remaining)}`);
    return new Date();
  }

  async recover(assignment: Assignment): Promise<void> {
    const { observed, runState } = this;
    const config = await configFor(observed, assignment, runState.mark);
    // A node that was only slow may run etcd and pods by now, so it must not be rebooted without a drain.
    if (hasBooted(await runningServices(observed.machine.api))) return;
    // Always staged, so that the next run still finds a difference if this run dies before the reboot.
    await observed.machine.apply(config, 'staged');
    await observed.machine.reboot();
  }

  async assertVolumesMounted(): Promise<void> {
    if (!this.isConfigured) return;
    const { api } = this.observed.machine;
    const faults = await readVolumeFaults(api, (await readConfigs(api)).active);
    if (faults.length > 0) throw new Error(faults.join('; '));
  }

  async assertRunning(): Promise<void> {
    const { machine } = this.observed;
    const { rollingOut } = this.runState;
    await machine.assertKubeletRuns();
    if (rollingOut !== undefined) await machine.assertRolledOut((await this.controlPlane()).api, rollingOut);
    this.runState.rollingOut = undefined;
  }

  journal(): Promise<string> {
    return this.observed.machine.journal();
  }

  async controlPlane(): Promise<ControlPlaneAccess> {
    return (this.access ??= await this.observed.machine.controlPlane());
  }

  async mark(mark: RestoreMark): Promise<void> {
    this.runState.mark = mark;
    if (!this.isConfigured) return;
    await this.patchInPlace({ machine: { nodeAnnotations: { [RESTORE_MARK]: formatAnnotation(mark) } } }, 'no-reboot');
  }

  async setAside(): Promise<undefined> {
    await this.observed.machine.eraseData();
    this.runState.next = undefined;
  }

  async reset(assignment: Assignment, snapshot: Buffer | undefined): Promise<void> {
    const { machine } = this.observed;
    if (snapshot) {
      await this.configure(assignment, 'reset');
      await machine.bootstrap(snapshot);
    } else {
      // Recovery from a snapshot would first erase the only copy of the data. The next `configure` removes this flag.
      await this.patchInPlace({ cluster: { etcd: { extraArgs: { 'force-new-cluster': 'true' } } } }, 'staged');
      await machine.reboot();
      await machine.awaitEtcd();
    }
  }

  async wipe(joinsAgain: boolean): Promise<string[]> {
    const { machine, attachment } = this.observed;
    await machine.reset();
    Object.assign(this.runState, { mark: undefined, next: undefined });
    if (!hasStaticAddress(this.observed, attachment.chosen?.nodeIp)) await machine.awaitMaintenance();
    else if (!joinsAgain) await machine.awaitShutdown();
    else {
      await machine.awaitMaintenance().catch((error: unknown) => {
        const advice = `Its static address was erased with its configuration. ${FIRST_ADDRESS_ADVICE}`;
        throw new Error(`${messageOf(error)}\n${advice}`, { cause: error });
      });
    }
    return [];
  }

  private async write(config: string): Promise<void> {
    const { machine, generator } = this.observed;
    const wanted = generator.parse(config);
    const { active, persistent } = await readConfigs(machine.api);
    const changes = configChanges(active, wanted);
    if (changes.length + configChanges(persistent, wanted).length === 0) return;

    const reboots = needsReboot(changes) || (await machine.wouldReboot(config));
    await machine.apply(config, reboots ? 'staged' : 'no-reboot');
    this.runState.next = reboots ? 'reboot' : 'nothing';
    if (isControlPlane(wanted) && changes.some(({ path }) => path.startsWith('cluster.'))) {
      this.runState.rollingOut = textAt(wanted, 'HostnameConfig', 'hostname');
    }
  }

  private async patchInPlace(keys: object, mode: 'no-reboot' | 'staged'): Promise<void> {
    const { machine, generator, inspection } = this.observed;
    const { active } = await readConfigs(machine.api);
    await machine.apply(await generator.patched(formatDocuments(active), [{ keys }], inspection.image.version), mode);
  }
}

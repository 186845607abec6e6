import type {
  Assignment,
  ControlPlaneAccess,
  Difference,
  FirstStart,
  NodeHandle,
  RestoreMark,
} from '../../cluster/distribution.ts';
import { messageOf } from '../../system/errors.ts';
import type { Run } from '../../system/run.ts';
import { andList } from '../../system/text.ts';
import { accessThrough } from './access.ts';
import { configChanges, imageDifferences, needsBoot } from './compare.ts';
import { buildFor, configFor, differencesOf, unfitness, type Subject } from './design.ts';
import { formatDocuments, parseDocuments, textAt } from './documents.ts';
import { installerOf } from './factory.ts';
import { hasBooted, isControlPlane, readConfigs, readImage, runningServices } from './inspection.ts';
import { formatNote, RESTORE_MARK } from './marker.ts';
import { FIRST_ADDRESS_ADVICE, hasStaticAddress } from './static-address.ts';
import { readVolumeFaults } from './volumes.ts';

/** What a run knows of a node from one look at it to the next. */
export interface Notes {
  mark?: RestoreMark | undefined;
  /** What `restart` has left to do, now that the configuration is written. Without any, it reboots. */
  next?: 'nothing' | 'bootstrap' | 'reboot' | undefined;
  /** Its static pods may still be those of the configuration before. */
  rollsOutAs?: string | undefined;
}

const done = (): Promise<undefined> => Promise.resolve(undefined);

/** One Talos node. It brings its own programs, and has no service to stop: what does not apply to it does nothing. */
export class TalosNode implements NodeHandle {
  readonly download = done;
  readonly prepare = done;
  readonly runHook = done;
  readonly deliver = done;
  readonly hold = done;
  readonly stop = done;
  readonly copyAside = done;

  private readonly run: Run;
  private readonly subject: Subject;
  private readonly notes: Notes;
  private isConfigured: boolean;
  private access: ControlPlaneAccess | undefined;

  constructor(run: Run, subject: Subject, notes: Notes) {
    this.run = run;
    this.subject = subject;
    this.notes = notes;
    this.isConfigured = subject.inspection.configured !== undefined;
  }

  preflight(): string[] {
    return unfitness(this.subject);
  }

  compare(assignment: Assignment, target: string): Promise<Difference[]> {
    return differencesOf(this.subject, assignment, target, this.notes.mark);
  }

  async configure(assignment: Assignment, firstStart?: FirstStart): Promise<void> {
    const { subject, notes } = this;
    const config = await configFor(subject, assignment, notes.mark);
    if (this.isConfigured) await this.write(config);
    else await subject.machine.install(config);
    this.isConfigured = true;
    if (firstStart === 'found') notes.next = 'bootstrap';
    else if (firstStart) notes.next ??= 'nothing';
  }

  async revert(): Promise<void> {
    const { configured } = this.subject.inspection;
    this.notes.next = 'nothing';
    if (configured) await this.write(formatDocuments(configured.active));
  }

  /** Talos keeps trying to start its services by itself. */
  async start(): Promise<void> {
    if (this.notes.next === 'reboot') await this.restart();
  }

  async restart(inFull = false): Promise<Date> {
    const { machine } = this.subject;
    const { next = 'reboot' } = this.notes;
    this.notes.next = undefined;
    if (next === 'bootstrap') await machine.bootstrap();
    else if (next === 'reboot' || inFull) await machine.reboot();
    return new Date();
  }

  /** Talos goes back to the old image if the new one does not boot. */
  async reboot(assignment: Assignment): Promise<Date> {
    const { machine } = this.subject;
    const build = await buildFor(this.subject, assignment);
    const lacking = async (): Promise<string[]> =>
      imageDifferences(await readImage(machine.api), build).map(({ what }) => what);
    this.notes.next = undefined;
    await ((await lacking()).length > 0 ? machine.upgrade(installerOf(build)) : machine.reboot());
    const left = await lacking();
    if (left.length > 0) throw new Error(`the upgrade did not take: ${andList(left)}`);
    return new Date();
  }

  async recover(assignment: Assignment): Promise<void> {
    const { subject, notes } = this;
    const config = await configFor(subject, assignment, notes.mark);
    // One that was only slow may run etcd and pods by now, and must wait for its turn like the others.
    if (hasBooted(await runningServices(subject.machine.api))) return;
    // Staged even if Talos could take it at once, so that a run which dies before the reboot leaves a difference to find.
    await subject.machine.apply(config, 'staged');
    await subject.machine.reboot();
  }

  async assertVolumesMounted(): Promise<void> {
    if (!this.isConfigured) return;
    const { api } = this.subject.machine;
    const faults = await readVolumeFaults(api, (await readConfigs(api)).active);
    if (faults.length > 0) throw new Error(faults.join('; '));
  }

  async assertRunning(): Promise<void> {
    const { subject, notes } = this;
    await subject.machine.assertKubeletRuns();
    if (notes.rollsOutAs !== undefined) {
      await subject.machine.assertRolledOut((await this.controlPlane()).api, notes.rollsOutAs);
    }
    notes.rollsOutAs = undefined;
  }

  journal(): Promise<string> {
    return this.subject.machine.journal();
  }

  async controlPlane(): Promise<ControlPlaneAccess> {
    return (this.access ??= await accessThrough(this.subject.machine.api, this.run));
  }

  async mark(mark: RestoreMark): Promise<void> {
    this.notes.mark = mark;
    if (this.isConfigured) {
      await this.amend({ machine: { nodeAnnotations: { [RESTORE_MARK]: formatNote(mark) } } }, 'no-reboot');
    }
  }

  async setAside(): Promise<undefined> {
    await this.subject.machine.eraseData();
    this.notes.next = undefined;
  }

  async reset(assignment: Assignment, snapshot: Buffer | undefined): Promise<void> {
    const { machine } = this.subject;
    if (snapshot) {
      await this.configure(assignment, 'reset');
      await machine.bootstrap(snapshot);
    } else {
      // In place, since the way through a snapshot would begin by erasing the only copy. The next `configure` undoes it.
      await this.amend({ cluster: { etcd: { extraArgs: { 'force-new-cluster': 'true' } } } }, 'staged');
      await machine.reboot();
      await machine.awaitEtcd();
    }
  }

  async wipe(joinsAgain: boolean): Promise<string[]> {
    const { machine, attachment } = this.subject;
    await machine.reset();
    Object.assign(this.notes, { mark: undefined, next: undefined });
    if (!hasStaticAddress(this.subject, attachment.chosen?.nodeIp)) await machine.awaitMaintenance();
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
    const {
      subject: { machine },
      notes,
    } = this;
    const wanted = parseDocuments(config);
    const { active, persistent } = await readConfigs(machine.api);
    const changes = configChanges(active, wanted);
    if (changes.length + configChanges(persistent, wanted).length === 0) return;

    const reboots = needsBoot(changes) || (await machine.wouldReboot(config));
    await machine.apply(config, reboots ? 'staged' : 'no-reboot');
    notes.next = reboots ? 'reboot' : 'nothing';
    if (isControlPlane(wanted) && changes.some(({ path }) => path.startsWith('cluster.'))) {
      notes.rollsOutAs = textAt(wanted, 'HostnameConfig', 'hostname');
    }
  }

  private async amend(keys: object, mode: 'no-reboot' | 'staged'): Promise<void> {
    const { machine, generator, inspection } = this.subject;
    const { active } = await readConfigs(machine.api);
    await machine.apply(await generator.patched(formatDocuments(active), [{ keys }], inspection.image.version), mode);
  }
}

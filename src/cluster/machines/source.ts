import type { Problem } from '../../system/errors.ts';
import type { Role } from '../spec.ts';
import type { Infrastructure } from './infrastructure.ts';

export type MachineVerb = 'create' | 'power-on' | 'adjust' | 'resize' | 'delete';

/** What a source wants kept of a machine, such as its ID, so that one made in its place can have the same. */
export type Traits = Readonly<Record<string, string>>;

export interface MachineDifference {
  readonly what: string;
  readonly effect: 'live' | 'reboot' | 'impossible';
}

/** A virtual machine, as its source shows it. */
export interface Machine {
  /** The `machine` of its node's spec. For one that this tool makes, that is the node's name. */
  readonly key: string;
  /** Such as "VM 210 on pve". */
  readonly title: string;
  /** What fails together with it, such as its hypervisor. */
  readonly place: string;
  /** This tool makes it. Any other is only ever powered on. */
  readonly owned: boolean;
  /** `unfinished`: a run died while making it, and it has never run. `unknown` has a `cause`. */
  readonly state: 'missing' | 'unfinished' | 'off' | 'on' | 'unknown';
  readonly cause?: string | undefined;
  /** What its source knows to be wrong with it, beyond what any step puts right. */
  readonly fault?: string | undefined;
  /** It was started a moment ago, so silence means nothing yet. */
  readonly booting?: boolean;
  /** Changes when it is made anew. */
  readonly identity?: string | undefined;
  readonly address?: string | undefined;
  /** The address that it holds itself, where `address` may be one that leads there. */
  readonly nodeIp?: string | undefined;
  readonly subnet?: string | undefined;
  /** What it was made for, which matters once it is no longer listed. */
  readonly role?: Role | undefined;
  readonly user?: string | undefined;
  readonly traits?: Traits;
  readonly differences: readonly MachineDifference[];
  /** The state has a machine under its key. */
  readonly remembered?: boolean;
}

/** A system's own disk image, which takes no user and no SSH key. */
export interface DiskImage {
  readonly url: string;
  readonly secureBoot: boolean;
}

export interface MachineWork {
  readonly verb: MachineVerb;
  readonly key: string;
}

/** Finds the cluster's machines, and works on one at a time. When that is safe is for the plan to say. */
export interface MachineSource {
  readonly infrastructure?: Infrastructure;
  /** Those that the settings list, and any other that is tagged as this cluster's. */
  survey(remembered: ReadonlyMap<string, Traits>): Promise<Machine[]>;
  /** Waits for what a killed run has left running on the source. */
  settle(): Promise<void>;
  /** All that would make this work fail, or that on the facilities, found without changing anything. */
  preflight(work: readonly MachineWork[]): Promise<Problem[]>;
  /** For machines that `work` replaces: fetches what the new ones are made from, and refuses if they cannot be made. */
  prepare?(work: readonly MachineWork[]): Promise<void>;
  /** Resolves to the machine as it then is. `create` and `resize` leave it on. */
  perform(work: MachineWork): Promise<Machine | undefined>;
  /** The address that a running machine has been leased. Throws while that is not known. */
  leaseOf(key: string): Promise<string>;
}

/** Whether `work` deletes the machine and makes it anew. */
export function isReplaced(key: string, work: readonly MachineWork[]): boolean {
  const verbs = work.filter((one) => one.key === key).map(({ verb }) => verb);
  return verbs.includes('delete') && verbs.includes('create');
}

export const isUnmade = (machine: Machine | undefined): boolean =>
  machine?.state === 'missing' || machine?.state === 'unfinished';

export const isDeletable = (machine: Machine | undefined): machine is Machine =>
  machine?.owned === true && ['unfinished', 'off', 'on'].includes(machine.state);

import type { Problem } from '../../system/errors.ts';
import type { SubnetRoute } from '../../system/ssh/pool.ts';
import type { Role } from '../spec.ts';
import type { InfrastructureRecord, InfrastructureSurvey, InfrastructureVerb } from './infrastructure.ts';

export type MachineVerb = 'create' | 'power-on' | 'adjust' | 'resize' | 'delete';

/** What the state keeps of a machine for its source, such as the ID, so that a replacement can get the same. */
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
  /** Its failure domain, such as its hypervisor. */
  readonly place: string;
  /** This tool creates the machine. Other machines are only ever powered on. */
  readonly owned: boolean;
  /** `unfinished`: a run died while making it, and it has never run. `unknown` has a `cause`. */
  readonly state: 'missing' | 'unfinished' | 'off' | 'on' | 'unknown';
  readonly cause?: string | undefined;
  /** A problem that the source knows of, and that no step repairs. */
  readonly fault?: string | undefined;
  /** The machine was started a moment ago, so it is not expected to answer yet. */
  readonly booting?: boolean;
  /** Changes when the machine is recreated. */
  readonly identity?: string | undefined;
  readonly address?: string | undefined;
  /** The machine's own address, where `address` may be a floating IP. */
  readonly nodeIp?: string | undefined;
  readonly subnet?: string | undefined;
  /** The role and user that the machine was created with, which matter once it is no longer listed. */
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

/** The fields reflect the source's latest survey, and the work done since. */
export interface Infrastructure {
  readonly route: SubnetRoute;
  /** The machine that is the route's gateway. */
  readonly gateway: Machine | undefined;
  /** Undefined once all infrastructure is deleted. */
  readonly record: InfrastructureRecord | undefined;
  /** After the source's survey: compares with the settings, or with having none. `perform` then works towards that. */
  survey(wanted: 'as listed' | 'none'): Promise<InfrastructureSurvey>;
  perform(verb: InfrastructureVerb, subject: string): Promise<void>;
}

/** Finds the cluster's machines, and works on one at a time. The plan decides when that is safe. */
export interface MachineSource {
  readonly infrastructure?: Infrastructure;
  /** The machines that the settings list, and any other that is tagged as this cluster's. */
  survey(remembered: ReadonlyMap<string, Traits>): Promise<Machine[]>;
  /** Waits for what a killed run has left running on the source. */
  settle(): Promise<void>;
  /** Finds what would make this work or the infrastructure's changes fail. It changes nothing. */
  preflight(work: readonly MachineWork[]): Promise<Problem[]>;
  /** For machines that `work` replaces: fetches what the new ones are made from, and refuses if they cannot be made. */
  prepare?(work: readonly MachineWork[]): Promise<void>;
  /** Resolves to the machine as it then is. `create` and `resize` leave it on. */
  perform(work: MachineWork): Promise<Machine | undefined>;
  /** The address that a running machine has been leased. Throws while that is not known. */
  leaseOf(key: string): Promise<string>;
}

/** Whether `work` deletes the machine and creates it again. */
export function isReplaced(key: string, work: readonly MachineWork[]): boolean {
  const verbs = work.filter((one) => one.key === key).map(({ verb }) => verb);
  return verbs.includes('delete') && verbs.includes('create');
}

export const isUncreated = (machine: Machine | undefined): boolean =>
  machine?.state === 'missing' || machine?.state === 'unfinished';

export const isDeletable = (machine: Machine | undefined): machine is Machine =>
  machine?.owned === true && ['unfinished', 'off', 'on'].includes(machine.state);

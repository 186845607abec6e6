import type { Finding, Problem } from '../../system/errors.ts';
import type { BackupTrigger } from '../backup.ts';
import type { ConfirmKind } from '../confirm.ts';
import type { RestoreMark } from '../distribution.ts';
import type { InfrastructureVerb } from '../machines/infrastructure.ts';
import type { MachineVerb } from '../machines/source.ts';

/** What is done on a node, which must answer. */
export type NodeVerb =
  | ('prepare' | 'run-hook' | 'install' | 'found' | 'join' | 'label')
  | ('start' | 'wake' | 'await' | 'restart' | 'reboot' | 'recover' | 'update' | 'upgrade' | 'adopt' | 'migrate')
  | ('retire' | 'wipe' | 'mark' | 'stop' | 'set-aside' | 'restore');

/** What is done through the APIs of the cluster and of its machines. */
export type ClusterVerb =
  'backup' | 'drain' | 'uncordon' | 'forget' | 'expel' | 'refresh' | MachineVerb | InfrastructureVerb;

export type Verb = NodeVerb | ClusterVerb;

/** A step as the user sees it, for a node or an add-on. */
export interface ReportedStep {
  readonly subject: string;
  readonly verb: string;
  readonly reason: string;
  readonly disturbs: Step['disturbs'] | 'add-on';
  /** What it takes consent to lose. */
  readonly loses?: readonly string[] | undefined;
}

/** What only some verbs need. */
interface Details {
  readonly hook?: string;
  /** The node's own, when it is not the survey's. */
  readonly version?: string | undefined;
  readonly trigger?: BackupTrigger;
  /** For `drain`: the node is not coming back with its data. */
  readonly leaving?: boolean;
  readonly memberId?: string;
  /** Left on the node once the step is done. */
  readonly mark?: RestoreMark;
}

export interface Step extends Details {
  /** The node's name, the cluster's, or a facility's. */
  readonly subject: string;
  readonly verb: Verb;
  readonly reason: string;
  /**
   * A step that disturbs the control plane has its stage to itself among such steps, and needs the others healthy.
   * One that disturbs the cluster takes all of it down, on purpose.
   */
  readonly disturbs: 'nothing' | 'worker' | 'control-plane' | 'cluster';
  readonly loses?: readonly string[];
}

/** Steps that run together. */
export type Stage = readonly Step[];

/** Something that a run may lose only if `confirm` names it. */
export interface Loss extends Problem {
  readonly kind: ConfirmKind;
}

export interface Plan {
  /** If there is any, there are no stages. */
  readonly refusals: readonly Problem[];
  /** The refusals may go away by themselves, as hosts finish booting. */
  readonly worthWaiting: boolean;
  /** What takes consent, each under the name that `confirm` must have. With any, only consent can be lacking. */
  readonly losses: readonly Loss[];
  readonly stages: readonly Stage[];
  /** The rest can be planned only once these stages are done, as when they bring the API back. */
  readonly provisional: boolean;
  /** What a provisional plan expects to follow. It is shown, and never carried out. */
  readonly foreseen: readonly Stage[];
  /** What the stages cannot put right. The run does the rest, and fails. */
  readonly errors: readonly Problem[];
  readonly findings: readonly Finding[];
}

export function planOf({ stages = [], ...parts }: Partial<Plan>): Plan {
  const blank = {
    refusals: [],
    worthWaiting: false,
    losses: [],
    provisional: false,
    foreseen: [],
    errors: [],
    findings: [],
  };
  return { ...blank, ...parts, stages: stages.filter((stage) => stage.length > 0) };
}

export function step(
  { name }: { readonly name: string },
  verb: Verb,
  reason: string,
  disturbs: Step['disturbs'] = 'nothing',
): Step {
  return { subject: name, verb, reason, disturbs };
}

export function stepsOf({ stages, foreseen }: Plan): Step[] {
  return [...stages, ...foreseen].flat();
}

export function singly(steps: readonly Step[]): Stage[] {
  return steps.map((one) => [one]);
}

export function reported({ subject, verb, reason, disturbs, loses }: ReportedStep): ReportedStep {
  return { subject, verb, reason, disturbs, loses };
}

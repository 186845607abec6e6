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

/** A step as the user sees it, for a node or an add-on. It is part of the library's types. */
export interface ReportedStep {
  /** The name of a node, of the cluster, of an add-on, or of a piece of infrastructure. */
  readonly subject: string;
  readonly verb: string;
  readonly reason: string;
  readonly disturbs: 'nothing' | 'worker' | 'control-plane' | 'cluster' | 'add-on';
  /** The losses that need consent. */
  readonly loses?: readonly string[];
}

export interface Step extends ReportedStep {
  readonly verb: Verb;
  /**
   * A stage has at most one step that disturbs a control plane, and that step needs the other control planes healthy.
   * A step that disturbs the cluster takes all of it down, on purpose.
   */
  readonly disturbs: Exclude<ReportedStep['disturbs'], 'add-on'>;

  // Only some verbs have the fields below.
  readonly hook?: string;
  /** The node's own version, when that is not the survey's. */
  readonly version?: string | undefined;
  readonly trigger?: BackupTrigger;
  /** For `drain`: the node is not coming back with its data. */
  readonly leaving?: boolean;
  readonly memberId?: string;
  /** Written on the node once the step is done. */
  readonly mark?: RestoreMark;
}

/** Steps that run together. */
export type Stage = readonly Step[];

/** Something that a run may lose only if `confirm` names it. */
export interface Loss extends Problem {
  readonly kind: ConfirmKind;
}

export interface Plan {
  /** A plan with refusals has no stages. */
  readonly refusals: readonly Problem[];
  /** The refusals may go away by themselves, as hosts finish booting. */
  readonly isRefusalTemporary: boolean;
  /** Each has the name that `confirm` must give. If a plan lists losses, it can only be refused for missing consent. */
  readonly losses: readonly Loss[];
  readonly stages: readonly Stage[];
  /** The rest can be planned only once these stages are done, as when they bring the API back. */
  readonly provisional: boolean;
  /** The stages that a provisional plan expects to follow. They are shown, and never carried out. */
  readonly foreseen: readonly Stage[];
  /** What the stages cannot repair. The run carries them out anyway, and then fails. */
  readonly errors: readonly Problem[];
  readonly findings: readonly Finding[];
}

export function planOf({ stages = [], ...parts }: Partial<Plan>): Plan {
  const emptyLists = { refusals: [], losses: [], foreseen: [], errors: [], findings: [] };
  return {
    ...emptyLists,
    isRefusalTemporary: false,
    provisional: false,
    ...parts,
    stages: stages.filter((stage) => stage.length > 0),
  };
}

export function step(
  { name }: { readonly name: string },
  verb: Verb,
  reason: string,
  disturbs: Step['disturbs'] = 'nothing',
): Step {
  return { subject: name, verb, reason, disturbs };
}

/** One step for all the reasons, or none if there is no reason. */
export function stepFor(node: { name: string }, verb: Verb, reasons: string[], disturbs?: Step['disturbs']): Step[] {
  return reasons.length > 0 ? [step(node, verb, reasons.join('; '), disturbs)] : [];
}

export function stepsOf({ stages, foreseen }: Plan): Step[] {
  return [...stages, ...foreseen].flat();
}

export function oneAtATime(steps: readonly Step[]): Stage[] {
  return steps.map((one) => [one]);
}

export function reported({ subject, verb, reason, disturbs, loses }: ReportedStep): ReportedStep {
  return { subject, verb, reason, disturbs, loses };
}

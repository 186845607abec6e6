import type { Finding, Problem } from '../../system/errors.ts';

export type Verb =
  'prepare' | 'run-hook' | 'install' | 'found' | 'forget' | 'join' | 'start' | 'await' | 'restart' | 'update' | 'label';

/** A step as the user sees it, for a node or an add-on. */
export interface ReportedStep {
  readonly subject: string;
  readonly verb: string;
  readonly reason: string;
  readonly disturbs: Step['disturbs'] | 'add-on';
  /** What it takes consent to lose. */
  readonly loses?: readonly string[];
}

export interface Step {
  /** The node's name. */
  readonly subject: string;
  readonly verb: Verb;
  readonly reason: string;
  /** A step that disturbs the control plane has its stage to itself among such steps, and needs the others healthy. */
  readonly disturbs: 'nothing' | 'worker' | 'control-plane';
  /** Which hook a `run-hook` step runs. */
  readonly hook?: string;
}

/** Steps that run together. */
export type Stage = readonly Step[];

export interface Plan {
  /** If there is any, there are no stages. */
  readonly refusals: readonly Problem[];
  /** The refusals may go away by themselves, as hosts finish booting. */
  readonly worthWaiting: boolean;
  readonly stages: readonly Stage[];
  /** The API is down, so these stages only bring it back, and the rest is planned then. */
  readonly provisional: boolean;
  /** What the stages cannot put right. The run does the rest, and fails. */
  readonly errors: readonly Problem[];
  readonly findings: readonly Finding[];
}

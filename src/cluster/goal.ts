import type { Backup } from './backup.ts';

/** What a restore brings back: a backup, or without one, the data of the control plane of that name. */
export interface RestoreSource {
  readonly name: string;
  readonly backup?: Backup;
  /** The user named no snapshot, so the run may only resume an unfinished restore from this source. */
  readonly resumeOnly?: boolean;
}

export interface RestoreGoal {
  readonly kind: 'restore';
  readonly source: RestoreSource;
  /** When the run began, as an ISO time. It distinguishes this restore's marks from those of an earlier one. */
  readonly at: string;
}

/** What a run is to bring about. `clear` wipes the hosts for a cluster that is then made afresh. */
export type Goal =
  | { readonly kind: 'up' | 'destroy' | 'clear' }
  | { readonly kind: 'rebuild'; readonly nodes: readonly string[] }
  | RestoreGoal;

/** A `rebuild` of all nodes keeps the infrastructure, and so the cluster's addresses. */
export function infrastructureFor({ kind }: Goal): 'as listed' | 'none' {
  return kind === 'destroy' ? 'none' : 'as listed';
}

/** Whether the goal names the node for rebuilding, by any of these names or addresses. */
export function isToRebuild(goal: Goal, ...names: (string | undefined)[]): boolean {
  return goal.kind === 'rebuild' && goal.nodes.some((wanted) => names.includes(wanted));
}

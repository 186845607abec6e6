import type { Goal, RestoreSource } from '../cluster/goal.ts';

/** What distinguishes one changing command from the others. `run` carries it out. */
export interface Operation {
  readonly goal: Goal;
  /** The name of the phase that changes the nodes. */
  readonly phase: string;
  /** `all nodes` is for a goal whose later steps can be planned only after its first ones are done. */
  readonly downloadsFor: 'planned steps' | 'all nodes' | 'no node';
  /** `prepare` checks and downloads the add-ons for the operation that comes next. */
  readonly addOns: 'apply' | 'prepare' | 'ignore';
  /** No cluster is left afterwards, so there is no health to check, and the state forgets the cluster. */
  readonly endsCluster: boolean;
}

export const UP: Operation = {
  goal: { kind: 'up' },
  phase: 'Apply',
  downloadsFor: 'planned steps',
  addOns: 'apply',
  endsCluster: false,
};

export const DESTROY: Operation = {
  goal: { kind: 'destroy' },
  phase: 'Wipe',
  downloadsFor: 'no node',
  addOns: 'ignore',
  endsCluster: true,
};

/** Wipes every node for an `up` that follows. */
export const WIPE_ALL: Operation = {
  ...DESTROY,
  goal: { kind: 'clear' },
  downloadsFor: 'all nodes',
  addOns: 'prepare',
};

export function rebuildOperation(nodes: readonly string[]): Operation {
  return { ...UP, goal: { kind: 'rebuild', nodes } };
}

/** The add-ons come back with the data. */
export function restoreOperation(source: RestoreSource): Operation {
  return {
    goal: { kind: 'restore', source, at: new Date().toISOString() },
    phase: 'Restore',
    downloadsFor: 'all nodes',
    addOns: 'ignore',
    endsCluster: false,
  };
}

// What is remembered between runs. It is never trusted to say what is running.
import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../cluster/api/objects.ts';
import type { Secrets } from '../cluster/distribution.ts';
import type { InfrastructureRecord } from '../cluster/machines/infrastructure.ts';
import type { MachineRecords } from '../cluster/machines/manager.ts';
import type { ClusterRecord } from '../cluster/record.ts';
import type { Pins } from '../system/ssh/host-keys.ts';

/** The part of the state that is saved before any node is changed. */
export interface CredentialState {
  readonly secrets?: Secrets | undefined;
  readonly hostKeys: Pins;
  /** The certificates of a cluster that was wiped, kept for the one that replaces it. */
  readonly preservedSecrets: readonly KubeObject[];
}

/** The part of the state that is saved after the nodes have been changed. */
export interface ClusterState {
  readonly record?: ClusterRecord | undefined;
  readonly machines: MachineRecords;
  readonly infrastructure?: InfrastructureRecord | undefined;
  /** The bootstrap stack's outputs, which users' own stacks read. */
  readonly outputs: Readonly<Record<string, unknown>>;
}

export type State = CredentialState & ClusterState;

export const EMPTY_STATE: State = { hostKeys: {}, preservedSecrets: [], machines: {}, outputs: {} };

/** Compares the states as they would be stored, so a field that is undefined equals one that is missing. */
export function isSameState(one: State, other: State): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify(one)), JSON.parse(JSON.stringify(other)));
}

export interface StateStore {
  /** Takes no lock. A backend that cannot be read is a Refusal, and never an empty state. */
  read(): Promise<State>;
  /** Holds the lock while `work` runs. What `work` does not save stays as it was, also when it throws. */
  transact<T>(work: (transaction: Transaction) => Promise<T>): Promise<T>;
  /** Deletes the state, with that of the add-ons. Resolves to whether there was any. */
  remove(): Promise<boolean>;
  /** Breaks the locks of this state and of the add-ons' state. */
  unlock(): Promise<void>;
}

export interface Transaction {
  /** The state as it was read under the lock. */
  readonly state: State;
  /** Each may be called once, in this order. When it resolves, the backend has the data. */
  saveCredentials(credentials: CredentialState): Promise<void>;
  saveCluster(cluster: ClusterState): Promise<void>;
}

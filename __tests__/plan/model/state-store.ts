// The state, in memory. It throws when the engine breaks the contract of src/engine/state.ts.
import type { State, StateStore, Transaction } from '../../../src/engine/state.ts';
import { refuse } from '../../../src/system/errors.ts';
import type { World } from '../world.ts';
import { copyOf } from './datastore.ts';

type Call = 'read' | 'lock' | 'save credentials' | 'save cluster' | 'remove' | 'unlock';

const empty = (): State => ({ hostKeys: {}, preservedSecrets: [], machines: {}, outputs: {} });

export class MemoryStateStore implements StateStore {
  saved = empty();
  /** A test sets it to stand for another run. The lock of a killed run is gone, as the real store breaks it. */
  isLocked = false;
  /** Those of the last command. */
  calls: Call[] = [];
  /** It may throw, to fail the call. */
  beforeCall: (call: Call) => unknown = () => undefined;
  private wasSaved = false;

  constructor(private readonly world: World) {}

  async read() {
    this.note('read');
    return copyOf(this.saved);
  }

  async transact<T>(work: (transaction: Transaction) => Promise<T>) {
    this.note('lock');
    if (this.isLocked) refuse('lock', 'another run holds the state.');
    const allowed: Call[] = ['save credentials', 'save cluster'];
    const save = (call: Call, part: Partial<State>) => {
      if (!allowed.includes(call)) throw new TypeError(`${call} came twice, out of order or after the transaction`);
      allowed.splice(0, allowed.indexOf(call) + 1);
      this.note(call);
      this.wasSaved = true;
      this.saved = copyOf({ ...this.saved, ...part });
    };
    this.isLocked = true;
    try {
      return await work({
        state: copyOf(this.saved),
        saveCredentials: async ({ secrets, hostKeys, preservedSecrets }) =>
          save('save credentials', { secrets, hostKeys, preservedSecrets }),
        saveCluster: async ({ record, machines, infrastructure, outputs }) =>
          save('save cluster', { record, machines, infrastructure, outputs }),
      });
    } finally {
      allowed.length = 0;
      this.isLocked = false;
    }
  }

  async remove() {
    this.note('remove');
    const existed = this.wasSaved || JSON.stringify(this.saved) !== JSON.stringify(empty());
    this.lose();
    return existed;
  }

  async unlock() {
    this.note('unlock');
    this.isLocked = false;
  }

  lose() {
    this.saved = empty();
    this.wasSaved = false;
  }

  private note(call: Call) {
    this.world.process.assertAlive();
    this.beforeCall(call);
    this.calls.push(call);
  }
}

// A transaction is one update of the bootstrap stack, with the caller's work as its inline program. Pulumi holds the
// stack's lock while the program runs, and writes the state each time that the program declares a resource.
import type { Stack } from '@pulumi/pulumi/automation/index.js';
import { all, CustomResource, secret } from '@pulumi/pulumi';
import { EMPTY_STATE, isSameState, type State, type Transaction } from '../engine/state.ts';
import { launcherPath } from '../system/child-process.ts';
import type { Redactor } from '../system/redaction.ts';
import { isMarkedSecret, outputsOf, stackExport, type StackExport } from './stack-export.ts';
import { pulumiErrorIn, type StackRef } from './workspace.ts';
import { StackUpdater } from './stack-updater.ts';
import { contentOf, RESOURCES, refuseState, STATE_FORMAT, stateFrom, type Field } from './state-format.ts';

const FIELDS = Object.keys(RESOURCES) as Field[];
const SECRET_OUTPUTS = ['kubeconfig', 'talosconfig', 'talos-secrets'];

export async function transact<T>(
  ref: StackRef,
  work: (transaction: Transaction, stored: StackExport) => Promise<T>,
): Promise<T> {
  const { run, workspace } = ref;
  await workspace.addPlugin({ name: 'homelab', version: '1.0.0' }, [process.execPath, launcherPath('state-provider')]);
  const updater = new StackUpdater(ref, run.timeoutMs);
  const refuse = (error: unknown): never => refuseState(ref, error);
  let program: BootstrapProgram | undefined;
  let working: Promise<T> | undefined;

  const readAndWork = async (stack: Stack): Promise<T> => {
    const opened = (program = await open(stack).catch(refuse));
    const save = async (changes: Partial<State>): Promise<void> => {
      updater.watchdog.restart();
      // A failed write ends the update, and leaves the resources' IDs unresolved.
      await Promise.race([opened.save(changes), updating]);
      updater.watchdog.pause();
    };
    const transaction: Transaction = {
      state: opened.state,
      // If a later write is truncated, the state falls back to the copy, which holds the secrets.
      saveCredentials: ({ secrets, hostKeys, preservedSecrets }) =>
        save({ secrets, hostKeys, preservedSecrets })
          .then(() => updater.file.keepCopy())
          .catch(refuse),
      saveCluster: ({ record, machines, infrastructure, outputs }) =>
        save({ record, machines, infrastructure, outputs }).catch(throwNotSaved),
    };
    // The work has time limits of its own.
    updater.watchdog.pause();
    return work(transaction, opened.stored);
  };
  const updating = updater.run(async (stack) => {
    const inlineProgram = async (): Promise<Record<string, unknown>> => {
      working = readAndWork(stack);
      await Promise.allSettled([working]);
      updater.watchdog.restart();
      // A program that fails deletes nothing.
      if (!program) throw new Error('the state could not be read');
      return program.finish(run.redactor);
    };
    await stack.up({ program: inlineProgram, showSecrets: false });
    // The state is saved by now, so a failure here is ignored. It usually means that another run has taken the lock.
    if (program) await cleanUp(stack, program, updater.hasCreatedStack).catch(() => undefined);
  });

  await updating.catch(async (error: unknown) => {
    if (!working) refuse(error);
    // Pulumi has ended, but the work on the nodes has to end in order. The work's own error comes first.
    await working;
    throwNotSaved(error);
  });
  return working ?? throwNotSaved('Pulumi did not run the program');
}

async function open(stack: Stack): Promise<BootstrapProgram> {
  return new BootstrapProgram(stackExport.parse(await stack.exportStack()));
}

async function cleanUp(stack: Stack, program: BootstrapProgram, isNewStack: boolean): Promise<void> {
  // An empty stack would keep the passphrase of a refused first run, even a mistyped one. The lock is free by now, so
  // the stack is read again to see whether another run has saved something.
  if (isNewStack && program.isEmpty() && (await open(stack)).isEmpty()) {
    await stack.workspace.removeStack(stack.name, { force: true });
  } else if (program.stored.deployment.pending_operations.length > 0) {
    await stack.refresh({ clearPendingCreates: true, showSecrets: false });
  }
}

function throwNotSaved(cause: unknown): never {
  throw new Error(`the state could not be saved: ${pulumiErrorIn(cause)}. The next \`up\` saves it.`, { cause });
}

class StateResource extends CustomResource {
  constructor(field: Field, content: string) {
    super(RESOURCES[field].type, RESOURCES[field].name, { format: STATE_FORMAT, content: secret(content) });
  }
}

class BootstrapProgram {
  readonly state: State;
  private readonly saved: Partial<State> = {};

  constructor(readonly stored: StackExport) {
    this.state = stateFrom(stored);
  }

  /** Pulumi resolves a resource's ID after it has written the resource to the backend. */
  save(changes: Partial<State>): Promise<void> {
    Object.assign(this.saved, changes);
    const fields = FIELDS.filter((field) => field in changes);
    const ids = fields.map((field) => new StateResource(field, JSON.stringify(changes[field] ?? null)).id);
    return new Promise((resolve) => all(ids).apply(() => resolve()));
  }

  /** Declares the unsaved fields unchanged, since Pulumi would delete them. Returns the stack's outputs. */
  finish(redactor: Redactor): Record<string, unknown> {
    for (const field of FIELDS) {
      const content = contentOf(this.stored, field);
      if (!(field in this.saved) && content !== undefined) new StateResource(field, content);
    }
    const isSecret = (key: string, value: unknown): boolean =>
      this.saved.outputs
        ? SECRET_OUTPUTS.includes(key) || redactor.foundIn(JSON.stringify(value)).length > 0
        : isMarkedSecret(outputsOf(this.stored)?.[key]);
    const outputs = Object.entries(this.saved.outputs ?? this.state.outputs).filter(([, value]) => value !== undefined);
    return Object.fromEntries(outputs.map(([key, value]) => [key, isSecret(key, value) ? secret(value) : value]));
  }

  isEmpty(): boolean {
    return isSameState({ ...this.state, ...this.saved }, EMPTY_STATE);
  }
}

// Keeps the engine's state in the bootstrap stack. The add-ons have a stack of their own, the platform stack.
import { EMPTY_STATE, type State, type StateStore, type Transaction } from '../engine/state.ts';
import type { Run } from '../system/run.ts';
import { exportStack, type StackExport } from './stack-export.ts';
import { breakLock, removeStack } from './lock.ts';
import type { Location, Pulumi, StackRef } from './workspace.ts';
import { refuseState, stateFrom } from './state-format.ts';

const PROJECTS = ['platform', 'bootstrap'] as const;
type Project = (typeof PROJECTS)[number];

export interface Stacks {
  readonly run: Run;
  readonly pulumi: Pulumi;
  readonly location: Location;
  /** Both stacks have the cluster's name. */
  readonly name: string;
}

export async function stackIn({ run, pulumi, location, name }: Stacks, project: Project): Promise<StackRef> {
  return { run, name, workspace: await pulumi.workspace(`homelab-k8s-${project}`, location) };
}

export class PulumiStateStore implements StateStore {
  private hasLogged = false;

  constructor(private readonly stacks: Stacks) {}

  async read(): Promise<State> {
    const stack = await stackIn(this.stacks, 'bootstrap');
    try {
      const stored = await exportStack(stack, '--show-secrets');
      this.logOnce(stored);
      return stored ? stateFrom(stored) : EMPTY_STATE;
    } catch (error) {
      refuseState(stack, error);
    }
  }

  async transact<T>(work: (transaction: Transaction) => Promise<T>): Promise<T> {
    const [stack, { transact }] = await Promise.all([stackIn(this.stacks, 'bootstrap'), import('./transaction.ts')]);
    return transact(stack, (transaction, stored) => {
      this.logOnce(stored);
      return work(transaction);
    });
  }

  async remove(): Promise<boolean> {
    return (await this.forEachStack(removeStack)) > 0;
  }

  async unlock(): Promise<void> {
    await this.forEachStack(breakLock);
  }

  /** Resolves to the number of stacks that exist. */
  private async forEachStack(action: (stack: StackRef) => Promise<void>): Promise<number> {
    const done = PROJECTS.map(async (project) => {
      const stack = await stackIn(this.stacks, project);
      const stored = await exportStack(stack).catch((error: unknown) => refuseState(stack, error));
      if (stored) await action(stack);
      return stored;
    });
    return (await Promise.all(done)).filter(Boolean).length;
  }

  private logOnce(stored: StackExport | undefined): void {
    const { run, name, location } = this.stacks;
    const found = stored?.deployment.resources.some(({ custom }) => custom) ? 'found' : 'there is none yet';
    if (!this.hasLogged) run.progress.say('state', `${found} for ${name} in ${location.backend}`);
    this.hasLogged = true;
  }
}

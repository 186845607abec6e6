// Runs operations of Pulumi's Automation API on one stack. It waits for the lock, stops Pulumi if the backend stalls,
// and undoes a write that a full disk has truncated.
import type { ChildProcess } from 'node:child_process';
import { mkdir } from 'node:fs/promises';
import { LocalWorkspace, PulumiCommand, Stack, StackNotFoundError } from '@pulumi/pulumi/automation/index.js';
import { watchProcesses } from '../system/child-process.ts';
import { Watchdog } from '../system/wait.ts';
import { whenUnlocked } from './lock.ts';
import type { StackRef } from './workspace.ts';
import { StateFile } from './state-file.ts';

// Starting Pulumi takes a while on a small runner, however short the user's time-out is.
const SHORTEST_LIMIT_MS = 60_000;
// On a full disk Pulumi retries each write for over a minute, and the state can be repaired only after Pulumi has ended.
const SHORTEST_LIMIT_IN_FOLDER_MS = 300_000;

export class StackUpdater {
  readonly file: StateFile;
  readonly watchdog: Watchdog;
  hasCreatedStack = false;

  constructor(
    private readonly ref: StackRef,
    timeoutMs: number,
  ) {
    this.file = new StateFile(ref);
    const shortestMs = ref.workspace.stateFolder ? SHORTEST_LIMIT_IN_FOLDER_MS : SHORTEST_LIMIT_MS;
    this.watchdog = new Watchdog(Math.max(timeoutMs, shortestMs));
  }

  /** Creates the stack if there is none. `operation` is repeated for as long as it finds the stack locked. */
  async run(operation: (stack: Stack) => Promise<unknown>, variables: Record<string, string> = {}): Promise<void> {
    const { folder, stateFolder, environment, cli } = this.ref.workspace;
    if (stateFolder !== undefined) await mkdir(stateFolder, { recursive: true, mode: 0o700 });
    await this.file.readComplete();
    const workspace = await LocalWorkspace.create({
      workDir: folder,
      envVars: { ...environment, ...variables },
      pulumiCommand: await PulumiCommand.get({ root: folder }),
      secretsProvider: 'passphrase',
      // Each update brings its own program. Without one here, a refresh would look for a language host.
      program: () => Promise.resolve(),
    });
    const attempt = async (): Promise<unknown> => {
      const stack = await Stack.select(this.ref.name, workspace).catch(async (error: unknown) => {
        if (!(error instanceof StackNotFoundError)) throw error;
        const created = await Stack.create(this.ref.name, workspace);
        this.hasCreatedStack = true;
        return created;
      });
      return this.file.protect(() => operation(stack));
    };
    const processes: ChildProcess[] = [];
    const kill = (): void => processes.forEach((child) => child.kill('SIGKILL'));
    const watched = (): Promise<unknown> => this.watchdog.watch(attempt, kill);
    await whenUnlocked(this.ref, () => watchProcesses(cli, (child) => processes.push(child), watched));
  }
}

// Runs operations of Pulumi's Automation API on one stack. It waits for the lock, stops Pulumi if the backend stalls,
// and undoes a write that a full disk has truncated.
import type { ChildProcess } from 'node:child_process';
import { mkdir } from 'node:fs/promises';
import {
  LocalWorkspace,
  PulumiCommand,
  Stack,
  StackAlreadyExistsError,
  StackNotFoundError,
} from '@pulumi/pulumi/automation/index.js';
import { watchProcesses } from '../system/child-process.ts';
import { formatSeconds } from '../system/text.ts';
import { whenUnlocked } from './lock.ts';
import type { StackRef } from './pulumi.ts';
import { StateFile } from './state-file.ts';

// Starting Pulumi takes a while on a small runner, however short the user's time-out is.
const SHORTEST_LIMIT_MS = 60_000;
// On a full disk Pulumi retries each write for over a minute, and the state can be repaired only after Pulumi has ended.
const SHORTEST_LIMIT_IN_FOLDER_MS = 300_000;

export class StackUpdater {
  readonly file: StateFile;
  hasCreatedStack = false;
  private readonly ref: StackRef;
  private readonly limitMs: number;
  private readonly processes: ChildProcess[] = [];
  private watchdog: NodeJS.Timeout | undefined;
  private stall: Error | undefined;
  private isRunning = false;

  constructor(ref: StackRef, timeoutMs: number) {
    this.ref = ref;
    this.file = new StateFile(ref.workspace, ref.name);
    this.limitMs = Math.max(timeoutMs, ref.workspace.stateFolder ? SHORTEST_LIMIT_IN_FOLDER_MS : SHORTEST_LIMIT_MS);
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
    const attempt = async (): Promise<void> => {
      this.isRunning = true;
      this.restartWatchdog();
      try {
        const stack = await this.selectOrCreate(workspace);
        await this.file.protect(() => operation(stack));
      } catch (error) {
        throw this.stall ?? error;
      } finally {
        this.isRunning = false;
        this.stopWatchdog();
      }
    };
    await whenUnlocked(this.ref, () => watchProcesses(cli, (child) => this.processes.push(child), attempt));
  }

  /** Pulumi is killed unless the watchdog is restarted or stopped within the limit. */
  restartWatchdog(): void {
    this.stopWatchdog();
    if (!this.isRunning) return;
    this.watchdog = setTimeout(() => {
      this.stall = new Error(`no answer within ${formatSeconds(this.limitMs / 1000)}`);
      for (const child of this.processes) child.kill('SIGKILL');
    }, this.limitMs);
  }

  stopWatchdog(): void {
    clearTimeout(this.watchdog);
  }

  private async selectOrCreate(workspace: LocalWorkspace): Promise<Stack> {
    try {
      return await Stack.select(this.ref.name, workspace);
    } catch (error) {
      if (!(error instanceof StackNotFoundError)) throw error;
    }
    try {
      const stack = await Stack.create(this.ref.name, workspace);
      this.hasCreatedStack = true;
      return stack;
    } catch (error) {
      // Another run has created the stack in the meantime.
      if (error instanceof StackAlreadyExistsError) return Stack.select(this.ref.name, workspace);
      throw error;
    }
  }
}

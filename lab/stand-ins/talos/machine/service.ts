import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { unixTime } from '../../shared/files.ts';
import { log, messageOf } from '../../shared/log.ts';
import { environment, runtimeFolder } from '../../shared/programs.ts';

type State = 'Waiting' | 'Preparing' | 'Running' | 'Stopping' | 'Finished' | 'Failed';

export const logFile = (id: string): string => `/run/talos/log/${id}.log`;

const pauseAfterFailure = 2000;
// Long enough for a watch to see that the service was gone.
const pauseInRestart = 250;

/** One of Talos's services, and the program behind it if it has one. */
export class Service {
  readonly id: string;
  readonly changes: { message: string; state: State; time: { seconds: number } }[] = [];
  state: State = 'Waiting';
  /** Undefined until the first health check. */
  healthy: boolean | undefined;
  healthError = '';
  #child: ChildProcess | undefined;
  #startedWith = '';
  #notBefore = 0;
  #disabled = false;

  constructor(id: string) {
    this.id = id;
  }

  get isRunning(): boolean {
    return this.#child !== undefined;
  }

  enter(state: State, message: string): void {
    if (this.state === state && this.changes.at(-1)?.message === message) return;
    this.state = state;
    if (state !== 'Running') this.healthy = undefined;
    this.changes.push({ message, state, time: { seconds: unixTime() } });
    log('info', `service[${this.id}](${state}): ${message}`);
  }

  /** For a service without a program of its own. */
  markUp(): void {
    this.#report(undefined);
  }

  #report(healthError: string | undefined): void {
    this.healthy = healthError === undefined;
    this.healthError = healthError ?? '';
    this.enter('Running', this.healthy ? 'Health check successful' : `Health check failed: ${this.healthError}`);
  }

  async check(probe: () => Promise<unknown>): Promise<void> {
    const child = this.#child;
    if (!child) return;
    const healthError = await probe().then(() => undefined, messageOf);
    if (child !== this.#child || this.state !== 'Running') return;
    this.#report(healthError?.split('\n')[0]);
  }

  /** Starts the program unless it runs, and restarts it when its command or `inputs` have changed. */
  async keepRunning(command: string[], inputs?: unknown): Promise<void> {
    const wanted = JSON.stringify([command, inputs]);
    if (this.#child && this.#startedWith !== wanted) await this.stop();
    if (this.#child || this.#disabled || Date.now() < this.#notBefore) return;
    const output = openSync(logFile(this.id), 'a');
    const env = { ...environment, PATH: `${runtimeFolder}/bin:${process.env.PATH ?? ''}` };
    const child = spawn('setpriv', ['--pdeathsig', 'KILL', ...command], { env, stdio: ['ignore', output, output] });
    closeSync(output);
    this.#child = child;
    this.#startedWith = wanted;
    this.enter('Running', `Started task ${this.id} (PID ${String(child.pid)})`);
    child.on('exit', (status, signal) => {
      const wasAsked = this.state === 'Stopping';
      this.#child = undefined;
      this.#notBefore = Date.now() + (wasAsked ? pauseInRestart : pauseAfterFailure);
      if (wasAsked) this.enter('Finished', 'Service finished successfully');
      else {
        this.enter('Waiting', `Error running ${this.id}, going to restart forever: exit ${signal ?? String(status)}`);
      }
    });
  }

  /** An API server would wait a minute for its watches, so the grace period is short. */
  async stop(graceMs = 500): Promise<void> {
    const child = this.#child;
    if (!child) return;
    this.enter('Stopping', `Sending SIGTERM to task ${this.id}`);
    const ended = once(child, 'exit');
    child.kill('SIGTERM');
    await Promise.race([ended, sleep(graceMs)]);
    child.kill('SIGKILL');
    await ended;
  }

  /** Stops the service for the rest of this boot. */
  async stopUntilReboot(graceMs?: number): Promise<void> {
    this.#disabled = true;
    await this.stop(graceMs);
  }
}

// Runs talosctl. Secrets are passed only as files, in a private folder that lasts for one call.
import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { isRecord } from '../../system/collections.ts';
import { messageOf } from '../../system/errors.ts';
import { structured } from '../../system/fields.ts';
import type { Run } from '../../system/run.ts';
import { noAnswer } from '../../system/wait.ts';

export const TALOS_PORT = 50000;
export const CALL_TIMEOUT_MS = 20_000;

export interface Call {
  /** Files to put into talosctl's working folder, by name. */
  readonly files?: Readonly<Record<string, string | Buffer>>;
  /** A file that talosctl writes. Its content replaces standard output in the result. */
  readonly writes?: string;
  readonly timeoutMs?: number;
}

export interface Result {
  readonly output: Buffer;
  /** May hold secrets of a machine configuration. */
  readonly stderr: string;
}

export class Talosctl {
  constructor(
    readonly run: Run,
    private readonly program: string,
  ) {}

  async text(args: readonly string[], call?: Call): Promise<string> {
    return (await this.call(args, call)).output.toString();
  }

  async call(args: readonly string[], { files = {}, writes, timeoutMs = CALL_TIMEOUT_MS }: Call = {}): Promise<Result> {
    const { signal } = this.run;
    const cwd = await mkdtemp(join(tmpdir(), 'homelab-k8s-'));
    try {
      for (const [name, content] of Object.entries(files)) await writeFile(join(cwd, name), content, { mode: 0o600 });
      const { stdout, stderr } = await promisify(execFile)(this.program, args, {
        cwd,
        // The user's own contexts and proxy settings must not apply.
        env: { HOME: cwd, TALOSCONFIG: 'talosconfig' },
        signal,
        timeout: timeoutMs,
        killSignal: 'SIGKILL',
        maxBuffer: 2 ** 26,
        encoding: 'buffer',
      });
      return { output: writes ? await readFile(join(cwd, writes)) : stdout, stderr: stderr.toString() };
    } catch (error) {
      signal.throwIfAborted();
      if (isRecord(error) && error.killed === true) throw noAnswer(timeoutMs);
      // The original error holds all of talosctl's output, secrets included.
      // eslint-disable-next-line preserve-caught-error
      throw new Error(errorMessageOf(error));
    } finally {
      await rm(cwd, { recursive: true, force: true });
    }
  }
}

/** Talos quotes the configuration in its errors, as a diff or as the unknown keys. This keeps keys and drops values. */
function errorMessageOf(error: unknown): string {
  const stderr = isRecord(error) && Buffer.isBuffer(error.stderr) ? error.stderr.toString() : '';
  const [message = '', unknownKeys] = (stderr.split(/^\s*diff:|^Usage:/m)[0] ?? '').split(
    /(?<=unknown keys found during decoding:)/,
  );
  const keys = firstPathIn(structured(unknownKeys));
  const lines = message
    .replace(/rpc error: code = (\w+) desc =/g, '$1:')
    .replace(/\d+ errors? occurred:/g, '')
    .replace(/`[^]*?`(?= into)|`[^`]*`/g, 'a value')
    .replace(/\/\/[^\s/]*@/g, '//…@')
    .split('\n')
    .map((line) => line.replace(/^\s*\* /, '').trim())
    .filter((line) => line !== '' && !line.startsWith('WARNING'));
  return [...lines, keys.join('.')].join(' ').trim().slice(0, 600) || (messageOf(error).split('\n')[0] ?? '');
}

/** The path to the first unknown key, or to a key inside its value. */
function firstPathIn(value: unknown): string[] {
  if (Array.isArray(value)) return firstPathIn(value[0]);
  const [entry] = isRecord(value) ? Object.entries(value) : [];
  return entry ? [entry[0], ...firstPathIn(entry[1])] : [];
}

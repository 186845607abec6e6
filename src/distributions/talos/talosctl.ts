// The real talosctl. It takes secrets only as files, which live in a private folder for the length of one call.
import { execFile } from 'node:child_process';
import { lookup } from 'node:dns/promises';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { promisify } from 'node:util';
import { hostPort } from '../../system/address.ts';
import { isRecord } from '../../system/collections.ts';
import { messageOf } from '../../system/errors.ts';
import { structured } from '../../system/fields.ts';
import type { Run } from '../../system/run.ts';
import { formatSeconds } from '../../system/text.ts';

export const TALOS_PORT = 50000;
const CALL_TIMEOUT_MS = 20_000;
const CLOCK_TOLERANCE_MS = 10_000;

export interface Call {
  /** By their names in the folder where it runs. */
  readonly files?: Readonly<Record<string, string | Buffer>>;
  /** The file that it writes, which is then its result. */
  readonly writes?: string;
  readonly timeoutMs?: number;
}

export interface Result {
  readonly output: Buffer;
  /** Its standard error, which may hold a configuration's secrets. */
  readonly remarks: string;
}

export class Talosctl {
  private readonly run: Run;
  private readonly program: string;

  constructor(run: Run, program: string) {
    this.run = run;
    this.program = program;
  }

  async text(words: readonly string[], call?: Call): Promise<string> {
    return (await this.call(words, call)).output.toString();
  }

  async call(
    words: readonly string[],
    { files = {}, writes, timeoutMs = CALL_TIMEOUT_MS }: Call = {},
  ): Promise<Result> {
    const { signal } = this.run;
    const cwd = await mkdtemp(join(tmpdir(), 'homelab-k8s-'));
    try {
      await Promise.all(
        Object.entries(files).map(([name, content]) => writeFile(join(cwd, name), content, { mode: 0o600 })),
      );
      // Neither the user's own contexts nor a proxy have a say.
      const env = { HOME: cwd, TALOSCONFIG: 'talosconfig' };
      const options = {
        cwd,
        env,
        signal,
        timeout: timeoutMs,
        killSignal: 'SIGKILL',
        maxBuffer: 2 ** 26,
        encoding: 'buffer',
      } as const;
      const { stdout, stderr } = await promisify(execFile)(this.program, words, options);
      return { output: writes ? await readFile(join(cwd, writes)) : stdout, remarks: stderr.toString() };
    } catch (error) {
      signal.throwIfAborted();
      const timedOut = isRecord(error) && error.killed === true;
      // The cause would carry all that it printed.
      // eslint-disable-next-line preserve-caught-error
      throw new Error(timedOut ? `no answer within ${formatSeconds(timeoutMs / 1000)}` : complaintIn(error));
    } finally {
      await rm(cwd, { recursive: true, force: true });
    }
  }
}

/** Talos quotes a configuration after its complaint, as a diff or as the keys that it does not know. Only keys are kept. */
function complaintIn(error: unknown): string {
  const said = isRecord(error) && Buffer.isBuffer(error.stderr) ? error.stderr.toString() : '';
  const [complaint = '', unknownKeys] = (said.split(/^\s*diff:|^Usage:/m)[0] ?? '').split(
    /(?<=unknown keys found during decoding:)/,
  );
  const keys = firstPathIn(structured(unknownKeys));
  const lines = complaint
    .replace(/rpc error: code = (\w+) desc =/g, '$1:')
    .replace(/\d+ errors? occurred:/g, '')
    .replace(/`[^]*?`(?= into)|`[^`]*`/g, 'a value')
    .replace(/\/\/[^\s/]*@/g, '//…@')
    .split('\n')
    .map((line) => line.replace(/^\s*\* /, '').trim())
    .filter((line) => line !== '' && !line.startsWith('WARNING'));
  return [...lines, keys.join('.')].join(' ').trim().slice(0, 600) || (messageOf(error).split('\n')[0] ?? '');
}

/** Ends at the first unknown key, or at a key inside its value. */
function firstPathIn(value: unknown): string[] {
  if (Array.isArray(value)) return firstPathIn(value[0]);
  const [entry] = isRecord(value) ? Object.entries(value) : [];
  return entry ? [entry[0], ...firstPathIn(entry[1])] : [];
}

export interface Resource<Spec> {
  readonly id: string;
  readonly version: string;
  readonly spec: Spec;
}

/** One node's API: with the cluster's talosconfig, or without one in maintenance mode. */
export class NodeApi {
  readonly address: string;
  private readonly talosctl: Talosctl;
  private readonly talosconfig: string | undefined;
  private readonly ownAddress: string | undefined;

  /** `ownAddress`: the one that the node holds, if that is another. */
  constructor(talosctl: Talosctl, address: string, talosconfig: string | undefined, ownAddress?: string) {
    this.talosctl = talosctl;
    this.ownAddress = ownAddress;
    this.address = address;
    this.talosconfig = talosconfig;
  }

  async call(words: readonly string[], call: Call = {}): Promise<Result> {
    const { talosconfig } = this;
    // A worker refuses a call to any name but its own host name, which it would have to forward.
    const { address } = await lookup(this.address, { order: 'ipv4first' });
    if (talosconfig === undefined) return this.talosctl.call([...words, '--insecure', '--nodes', address], call);
    const target = ['--endpoints', hostPort({ address, port: TALOS_PORT }), '--nodes', this.ownAddress ?? address];
    // The run's certificate is valid from the second in which it was made, by the runner's clock.
    const deadline = Date.now() + CLOCK_TOLERANCE_MS;
    for (;;) {
      try {
        return await this.talosctl.call([...words, ...target], { ...call, files: { ...call.files, talosconfig } });
      } catch (error) {
        if (!messageOf(error).includes('tls: expired certificate')) throw error;
        if (Date.now() > deadline) {
          throw new Error("it finds a new certificate out of date; compare its clock with the runner's", {
            cause: error,
          });
        }
      }
      await pause(500);
    }
  }

  async text(words: readonly string[], call?: Call): Promise<string> {
    return (await this.call(words, call)).output.toString();
  }

  /** talosctl prints one object after another. */
  async list<Spec>(type: string, ...flags: string[]): Promise<Resource<Spec>[]> {
    const output = await this.text(['get', type, ...flags, '--output', 'json']);
    const objects = JSON.parse(`[${output.replace(/^\}\s*^\{/gm, '},{')}]`) as {
      metadata: { id: unknown; version: unknown };
      spec: Spec;
    }[];
    return objects.map(({ metadata, spec }) => ({ id: String(metadata.id), version: String(metadata.version), spec }));
  }

  async one<Spec>(type: string): Promise<Spec | undefined> {
    return (await this.list<Spec>(type))[0]?.spec;
  }

  /** Each row by its headings. A cell may be empty or hold spaces, so columns are told by where they begin. */
  async table(words: readonly string[], call?: Call): Promise<Record<string, string | undefined>[]> {
    const [heading = '', ...rows] = (await this.text(words, call)).split('\n').filter((line) => line.trim() !== '');
    const columns = [...heading.matchAll(/\S+(?: \S+)*/g)];
    return rows.map((row) =>
      Object.fromEntries(
        columns.map((column, index) => [column[0], row.slice(column.index, columns[index + 1]?.index).trim()]),
      ),
    );
  }
}

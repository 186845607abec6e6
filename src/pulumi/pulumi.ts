// The Pulumi CLI, set up to run apart from whatever else the user does with Pulumi.
import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import semver from 'semver';
import type { Downloads } from '../system/downloads/downloads.ts';
import { install, PULUMI_VERSION, pulumiCli } from '../system/downloads/tools.ts';
import { messageOf } from '../system/errors.ts';
import type { Run } from '../system/run.ts';
import { formatSeconds } from '../system/text.ts';
import { withShortTimeout } from '../system/wait.ts';
import { folderOf } from './export.ts';

const execute = promisify(execFile);
const QUIET = { PULUMI_SKIP_UPDATE_CHECK: 'true', PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: 'true' };
// A state in a folder is checked and copied as plain JSON.
const UNCOMPRESSED = { PULUMI_DIY_BACKEND_GZIP: 'false', PULUMI_DIY_BACKEND_ZSTD: 'false' };

/** Where a project's stacks are kept. */
export interface Location {
  readonly project: string;
  readonly backend: string;
  readonly passphrase: string;
}

/** A folder and an environment in which the CLI works on one project. */
export interface Workspace {
  readonly project: string;
  /** Set if the backend is a folder. */
  readonly stateFolder: string | undefined;
  readonly folder: string;
  readonly environment: Readonly<Record<string, string>>;
  /** The downloaded CLI's folder. Without one, the CLI is on PATH. */
  readonly bin: string | undefined;
  /** Runs a command that only waits for the backend, and resolves to what it prints. */
  ask(...words: string[]): Promise<string>;
}

export class Pulumi {
  private readonly run: Run;
  private readonly downloads: Downloads;
  private readonly folders: string[] = [];
  private bin: Promise<string | undefined> | undefined;

  constructor(run: Run, downloads: Downloads) {
    this.run = run;
    this.downloads = downloads;
  }

  async workspace({ project, backend, passphrase }: Location): Promise<Workspace> {
    const bin = await (this.bin ??= this.findOrInstall());
    const folder = await mkdtemp(join(tmpdir(), 'homelab-k8s-'));
    this.folders.push(folder);
    await writeFile(join(folder, 'Pulumi.yaml'), JSON.stringify({ name: project, runtime: 'nodejs' }));
    const stateFolder = folderOf(backend);
    const environment = {
      ...QUIET,
      ...(stateFolder && UNCOMPRESSED),
      PULUMI_HOME: join(folder, 'home'),
      PULUMI_BACKEND_URL: backend,
      PULUMI_CONFIG_PASSPHRASE: passphrase,
      // The folder is new on each run, so only the state knows how its secrets are encrypted.
      PULUMI_FALLBACK_TO_STATE_SECRETS_MANAGER: 'true',
    };
    const workspace = { project, stateFolder, folder, environment, bin };
    return { ...workspace, ask: (...words) => this.ask(workspace, words) };
  }

  async close(): Promise<void> {
    await Promise.all(this.folders.splice(0).map((folder) => rm(folder, { recursive: true, force: true })));
  }

  private async findOrInstall(): Promise<string | undefined> {
    const found = await execute('pulumi', ['version'], { env: { ...process.env, ...QUIET }, timeout: 10_000 }).catch(
      () => undefined,
    );
    if (found && semver.satisfies(found.stdout.trim(), `^${PULUMI_VERSION}`)) return undefined;
    return install(this.downloads, pulumiCli(process));
  }

  private async ask({ folder, environment, bin }: Omit<Workspace, 'ask'>, words: readonly string[]): Promise<string> {
    const { signal, timeoutMs: timeout } = withShortTimeout(this.run);
    const options = { cwd: folder, env: { ...process.env, ...environment }, maxBuffer: 2 ** 28, signal, timeout };
    try {
      return (await execute(join(bin ?? '', 'pulumi'), [...words, '--non-interactive'], options)).stdout;
    } catch (error) {
      signal.throwIfAborted();
      const timedOut = error instanceof Object && 'killed' in error && error.killed === true;
      throw new Error(timedOut ? `no answer within ${formatSeconds(timeout / 1000)}` : complaintIn(error), {
        cause: error,
      });
    }
  }
}

const COMPLAINT = /^\s*(?:stderr: )?error: (.+(?:\n +\S+: created by .+|\n +\d+\) .+)*)$/gm;

/** What the CLI said was wrong, without the transcript around it, but with a lock's holders or a list of causes. */
export function complaintIn(error: unknown): string {
  const complaints = [...messageOf(error).matchAll(COMPLAINT)].flatMap(([, text = '']) =>
    text.split(/\n +\d+\) /).map((cause) => cause.replace(/\d+ errors? occurred:$/, '').trim()),
  );
  return [...new Set(complaints.filter(Boolean))].join('; ') || messageOf(error).trim();
}

// Sets up the Pulumi CLI, apart from whatever else the user does with Pulumi.
import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import semver from 'semver';
import { installScript, supervised } from '../system/child-process.ts';
import { unique } from '../system/collections.ts';
import type { Downloads } from '../system/downloads/downloads.ts';
import { install, PULUMI_VERSION, pulumiCli, type Plugin } from '../system/downloads/tools.ts';
import { messageOf } from '../system/errors.ts';
import { makeLink } from '../system/files.ts';
import type { Run } from '../system/run.ts';
import { sh } from '../system/shell.ts';
import { noAnswer, withShortTimeout } from '../system/wait.ts';

const execute = promisify(execFile);
const OFFLINE = { PULUMI_SKIP_UPDATE_CHECK: 'true', PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: 'true' };
// A state in a folder is checked and copied as plain JSON.
const UNCOMPRESSED = { PULUMI_DIY_BACKEND_GZIP: 'false', PULUMI_DIY_BACKEND_ZSTD: 'false' };

/** Where stacks are kept. */
export interface Location {
  readonly backend: string;
  readonly passphrase: string;
}

/** A temporary folder and an environment in which the CLI works on one project. */
export interface Workspace {
  readonly project: string;
  /** Set if the backend is a folder. */
  readonly stateFolder: string | undefined;
  readonly folder: string;
  readonly environment: Readonly<Record<string, string>>;
  /** `bin/pulumi` in the folder, where the Automation API looks for the CLI. */
  readonly cli: string;
  /** Runs a short command of the CLI, and resolves to what it prints. */
  exec(...args: string[]): Promise<string>;
  addPlugin(plugin: Plugin, command: readonly string[]): Promise<void>;
}

export interface StackRef {
  readonly run: Run;
  readonly workspace: Workspace;
  readonly name: string;
}

export class Pulumi {
  private readonly folders: string[] = [];
  private script: Promise<string> | undefined;

  constructor(
    private readonly run: Run,
    private readonly downloads: Downloads,
  ) {}

  async workspace(project: string, { backend, passphrase }: Location): Promise<Workspace> {
    const script = await (this.script ??= this.installCli());
    const folder = await mkdtemp(join(tmpdir(), 'homelab-k8s-'));
    this.folders.push(folder);
    const cli = join(folder, 'bin', 'pulumi');
    await makeLink(script, cli);
    await writeFile(join(folder, 'Pulumi.yaml'), JSON.stringify({ name: project, runtime: 'nodejs' }));
    const stateFolder = folderOf(backend);
    const environment = {
      ...OFFLINE,
      ...(stateFolder && UNCOMPRESSED),
      PULUMI_HOME: join(folder, 'home'),
      PULUMI_BACKEND_URL: backend,
      PULUMI_CONFIG_PASSPHRASE: passphrase,
      // The folder is new on each run, so only the state knows how its secrets are encrypted.
      PULUMI_FALLBACK_TO_STATE_SECRETS_MANAGER: 'true',
    };
    const addPlugin = async ({ name, version }: Plugin, command: readonly string[]): Promise<void> => {
      const path = join(environment.PULUMI_HOME, 'plugins', `resource-${name}-v${version}`, `pulumi-resource-${name}`);
      await makeLink(await this.installScript(sh`exec ${supervised(command)} "$@"`), path);
    };
    const workspace = { project, stateFolder, folder, environment, cli, addPlugin };
    return { ...workspace, exec: (...args) => this.exec(workspace, args) };
  }

  async close(): Promise<void> {
    await Promise.all(this.folders.splice(0).map((folder) => rm(folder, { recursive: true, force: true })));
  }

  /** Resolves to a script that starts the CLI on PATH if its version fits, and otherwise a downloaded one. */
  private async installCli(): Promise<string> {
    const options = { env: { ...process.env, ...OFFLINE }, timeout: 10_000 };
    const found = await execute('pulumi', ['version'], options).catch(() => undefined);
    const fits = found && semver.satisfies(found.stdout.trim(), `^${PULUMI_VERSION}`);
    const program = fits ? 'pulumi' : join(await install(this.downloads, pulumiCli(process)), 'pulumi');
    // The Automation API puts the script's own folder first on PATH, where it would hide the real CLI.
    const restorePath = 'PATH=${PATH#"${0%/*}":}';
    // In a session of its own, Pulumi does not get a terminal's Ctrl-C, and can still save the cancelled run's state.
    const start = sh`exec $(command -v setsid) ${supervised([program])} "$@"`;
    return this.installScript(`${restorePath}\n${start}`);
  }

  /** Scripts are kept in the tool cache, because the temporary folder may be mounted noexec. */
  private installScript(body: string): Promise<string> {
    return installScript(join(this.downloads.folderOf(pulumiCli(process)), 'scripts'), body);
  }

  private async exec({ cli, folder, environment }: Omit<Workspace, 'exec'>, args: readonly string[]): Promise<string> {
    const { signal, timeoutMs: timeout } = withShortTimeout(this.run);
    const options = { cwd: folder, env: { ...process.env, ...environment }, maxBuffer: 2 ** 28, signal, timeout };
    try {
      return (await execute(cli, [...args, '--non-interactive'], options)).stdout;
    } catch (error) {
      signal.throwIfAborted();
      const timedOut = error instanceof Object && 'killed' in error && error.killed === true;
      throw timedOut ? noAnswer(timeout) : new Error(pulumiErrorIn(error), { cause: error });
    }
  }
}

export function folderOf(backend: string): string | undefined {
  return backend.startsWith('file:') ? fileURLToPath(backend) : undefined;
}

const ERROR_LINES = /^\s*(?:stderr: )?error: (.+(?:\n +\S+: created by .+|\n +\d+\) .+)*)$/gm;

/** The CLI's error message without the transcript around it, but with a lock's holders or a list of causes. */
export function pulumiErrorIn(error: unknown): string {
  const causes = [...messageOf(error).matchAll(ERROR_LINES)].flatMap(([, text = '']) =>
    text.split(/\n +\d+\) /).map((cause) => cause.replace(/\d+ errors? occurred:$/, '').trim()),
  );
  const [, killed] = /Command (was killed with \w+)/.exec(messageOf(error)) ?? [];
  return unique(causes.filter(Boolean)).join('; ') || (killed ? `Pulumi ${killed}` : messageOf(error).trim());
}

// Runs the platform stack.
import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { EngineEvent } from '@pulumi/pulumi/automation/index.js';
import type { LiveRelease } from '../cluster/api/releases.ts';
import type { PlannedAddOn } from '../cluster/platform/plan.ts';
import type { Plugin } from '../system/downloads/tools.ts';
import { Refusal } from '../system/errors.ts';
import type { Run } from '../system/run.ts';
import { openStack } from './automation.ts';
import { withoutHookRunner } from './hook.ts';
import { whenUnlocked } from './lock.ts';
import { declarePlatform, isDeclared, type Program } from './platform-program.ts';
import { partIdIn, reconcile, type StateResource } from './platform-state.ts';
import { complaintIn, type Workspace } from './pulumi.ts';
import { StateFile } from './state-file.ts';
import { Watchdog } from './watchdog.ts';

export interface PlatformRun {
  readonly run: Run;
  readonly workspace: Workspace;
  readonly name: string;
  readonly clusterId: string;
  readonly addOns: readonly PlannedAddOn[];
  readonly releases: ReadonlyMap<string, LiveRelease>;
  /** Downloaded files: each release's archive by its part's ID, and each plugin's program. */
  readonly charts: ReadonlyMap<string, string>;
  readonly plugins: ReadonlyMap<Plugin, string>;
  readonly kubeconfigPath: string;
  readonly hookFolder: string;
  readonly loginVariables: readonly string[];
  readonly awaitPrerequisite?: Program['awaitPrerequisite'];
  /** Told of each part as Pulumi begins to change it. */
  readonly onChange: (id: string) => void;
}

/** By the IDs of parts. */
export interface Applied {
  readonly inPlace: ReadonlySet<string>;
  readonly failures: ReadonlyMap<string, string>;
}

export async function runPlatform(platform: PlatformRun): Promise<Applied> {
  const { run, workspace, name, clusterId, addOns, loginVariables, awaitPrerequisite } = platform;
  const charts = await furnish(platform);
  const userVariables = Object.keys(process.env).filter((variable) => !(variable in workspace.environment));
  const file = new StateFile(workspace, name);
  await file.readWhole();
  const stack = await openStack({
    workspace,
    name,
    exists: false,
    program: () =>
      declarePlatform({ run, clusterId, addOns, charts, userVariables, loginVariables, awaitPrerequisite }),
    environment: { KUBECONFIG: platform.kubeconfigPath, HOMELAB_K8S_HOOK_FOLDER: platform.hookFolder },
  });
  await whenUnlocked(run, workspace, name, () => file.protect(() => reconcileState(platform)));

  // Helm gives each of a release's hooks the whole time-out, and then its wait.
  const watchdog = new Watchdog(4 * run.timeoutMs, workspace);
  const inPlace = new Set<string>();
  const failures = new Map<string, string>();
  const onEvent = ({ resourcePreEvent: begun, resOutputsEvent: ended, diagnosticEvent: said }: EngineEvent): void => {
    watchdog.arm();
    if (begun && ['create', 'update', 'create-replacement'].includes(begun.metadata.op)) {
      platform.onChange(partIdIn(begun.metadata.urn));
    }
    if (ended && ended.metadata.op !== 'refresh') inPlace.add(partIdIn(ended.metadata.urn));
    if (said?.severity === 'error' && said.urn && !failures.has(partIdIn(said.urn))) {
      // Redacted first, since a secret that is cut in two would no longer be recognised.
      failures.set(partIdIn(said.urn), tidy(run.redactor.redact(said.message)));
    }
  };
  try {
    const options = { refresh: true, continueOnError: true, color: 'never', onEvent } as const;
    await whenUnlocked(run, workspace, name, () =>
      watchdog.watch((signal) =>
        file.protect(() => stack.up({ ...options, signal: AbortSignal.any([signal, run.signal]) })),
      ),
    );
  } catch (error) {
    run.signal.throwIfAborted();
    if (error instanceof Refusal) throw error;
    const isExplained = addOns.some(({ parts }) => parts.some(({ id }) => failures.has(id)));
    if (!isExplained) throw new Error(`the platform stack failed: ${complaintIn(error)}`, { cause: error });
  }
  return { inPlace, failures };
}

/** Links the plugins and charts into the workspace, and resolves to the charts' paths within it. */
async function furnish({
  workspace: { folder, environment },
  charts,
  plugins,
}: PlatformRun): Promise<Map<string, string>> {
  const link = async (target: string, path: string): Promise<void> => {
    await mkdir(dirname(path), { recursive: true });
    await symlink(target, path);
  };
  const home = environment.PULUMI_HOME ?? folder;
  const places = new Map([...charts].map(([id, archive]) => [id, `./charts/${id}/${basename(archive)}`]));
  await Promise.all([
    ...[...plugins].map(([{ name, version }, program]) =>
      link(program, join(home, 'plugins', `resource-${name}-v${version}`, basename(program))),
    ),
    ...[...charts].map(([id, archive]) => link(archive, join(folder, places.get(id) ?? ''))),
  ]);
  return places;
}

async function reconcileState({ workspace, name, clusterId, addOns, releases }: PlatformRun): Promise<void> {
  const state = JSON.parse(await workspace.ask('stack', 'export', '--stack', name)) as {
    deployment: { resources?: StateResource[]; pending_operations?: unknown[] };
  };
  const { resources: stored = [], pending_operations: pending = [] } = state.deployment;
  const wanted = addOns.flatMap(({ parts }) => parts.filter(isDeclared).map(({ id }) => id));
  const live = new Map([...releases].filter(([id, { status }]) => wanted.includes(id) && status !== 'uninstalled'));
  const resources = reconcile(stored, { stack: name, clusterId, wanted, releases: live });
  if (pending.length === 0 && isDeepStrictEqual(resources, stored)) return;

  const path = join(workspace.folder, 'state.json');
  await writeFile(
    path,
    JSON.stringify({ ...state, deployment: { ...state.deployment, resources, pending_operations: [] } }),
  );
  await workspace.ask('stack', 'import', '--file', path, '--stack', name);
}

function tidy(message: string): string {
  return withoutHookRunner(message)
    .replace(/<\{%.*?%\}>|^\s*(\d+ errors? occurred:|\* )/gm, '')
    .trim()
    .slice(0, 2000);
}

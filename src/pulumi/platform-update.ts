// Runs one update of the platform stack, and reads from Pulumi's events what became of each part.
import { basename, join } from 'node:path';
import { Provider } from '@pulumi/kubernetes/provider.js';
import type { EngineEvent, Stack } from '@pulumi/pulumi/automation/index.js';
import type { AppliedParts, ApplyRequest } from '../engine/session.ts';
import { Refusal } from '../system/errors.ts';
import { makeLink } from '../system/files.ts';
import { adoptReleases, PROVIDER_TYPE } from './adopt-releases.ts';
import type { StackExport } from './stack-export.ts';
import { declareHook, withoutHookRunner, type HookOptions } from './hook.ts';
import { removeStack } from './lock.ts';
import { declareAddOns, partIdIn, PROVIDER_NAME } from './platform-program.ts';
import { pulumiErrorIn, type StackRef } from './workspace.ts';
import { StackUpdater } from './stack-updater.ts';

export interface PlatformUpdate extends StackRef, ApplyRequest, HookOptions {
  readonly stored: StackExport | undefined;
  readonly charts: ReadonlyMap<string, string>;
  readonly kubeconfig: string;
}

export async function updatePlatform(update: PlatformUpdate): Promise<AppliedParts> {
  const { run, clusterId, addOns, stored } = update;
  const isOfOtherCluster = stored?.deployment.resources.some(
    ({ type, inputs }) => type === PROVIDER_TYPE && inputs?.clusterIdentifier !== clusterId,
  );
  if (isOfOtherCluster) await removeStack(update);

  // Helm gives the whole time-out to each of a release's hooks, and again to its wait.
  const updater = new StackUpdater(update, 4 * run.timeoutMs);
  const inPlace = new Set<string>();
  const failures = new Map<string, string>();
  const onEvent = ({ resourcePreEvent: begun, resOutputsEvent: ended, diagnosticEvent: log }: EngineEvent): void => {
    updater.watchdog.restart();
    if (begun && ['create', 'update', 'create-replacement'].includes(begun.metadata.op)) {
      update.onChange(partIdIn(begun.metadata.urn));
    }
    if (ended && ended.metadata.op !== 'refresh') inPlace.add(partIdIn(ended.metadata.urn));
    if (log?.severity === 'error' && log.urn && !failures.has(partIdIn(log.urn))) {
      // The message is redacted first, since the redactor would not recognise a secret that has been cut in two.
      failures.set(partIdIn(log.urn), shorten(run.redactor.redact(log.message)));
    }
  };

  const partIds = addOns.flatMap(({ parts }) => parts.map(({ id }) => id));
  const installed = [...update.releases].filter(([id, { status }]) => partIds.includes(id) && status !== 'uninstalled');
  const program = await programFor(update);
  const operation = async (stack: Stack): Promise<void> => {
    const common = { showSecrets: false, color: 'never', signal: run.signal } as const;
    if (stored?.deployment.pending_operations.length) await stack.refresh({ ...common, clearPendingCreates: true });
    await adoptReleases(update, { clusterId, releases: new Map(installed) });
    run.signal.throwIfAborted();
    await stack.up({ ...common, program, onEvent, refresh: true, continueOnError: true });
  };
  try {
    await updater.run(operation, { KUBECONFIG: update.kubeconfig, HOMELAB_K8S_HOOK_FOLDER: update.hookFolder });
  } catch (error) {
    run.signal.throwIfAborted();
    if (error instanceof Refusal) throw error;
    const isFailureOfPart = partIds.some((id) => failures.has(id));
    if (!isFailureOfPart) throw new Error(`the platform stack failed: ${pulumiErrorIn(error)}`, { cause: error });
  }
  return { inPlace, failures };
}

async function programFor(update: PlatformUpdate): Promise<() => Promise<void>> {
  const { run, workspace, clusterId } = update;
  // The state holds each chart's path. A relative path is the same on every runner, and so causes no upgrade.
  const charts = new Map<string, string>();
  for (const [id, archive] of update.charts) {
    const path = `./charts/${id}/${basename(archive)}`;
    await makeLink(archive, join(workspace.folder, path));
    charts.set(id, path);
  }
  // The plugin gets the kubeconfig from its environment, so that it is not stored in the state. The SDK would replace a
  // plain `undefined` with this process's KUBECONFIG, which is the user's and may name another cluster.
  const kubeconfig = Promise.resolve(undefined as unknown as string);
  const settings = {
    kubeconfig,
    clusterIdentifier: clusterId,
    enableConfigMapMutable: true,
    enableSecretMutable: true,
  };
  return () => {
    declareAddOns({
      ...update,
      charts,
      provider: new Provider(PROVIDER_NAME, settings),
      holdsSecret: (value, path) => run.redactor.holdsSecret(value, path),
      declareHook: (...hook) => declareHook(update, ...hook),
    });
    return Promise.resolve();
  };
}

function shorten(message: string): string {
  return withoutHookRunner(message)
    .replace(/<\{%.*?%\}>|^\s*(\d+ errors? occurred:|\* )/gm, '')
    .trim()
    .slice(0, 2000);
}

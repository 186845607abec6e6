// Installs, updates and repairs the add-ons.
import type { KubernetesApi } from '../../cluster/api/kubernetes.ts';
import { ensureNamespace } from '../../cluster/api/objects.ts';
import { listReleases, markFailed } from '../../cluster/api/releases.ts';
import type { AddOn, Part } from '../../cluster/platform/add-on.ts';
import { keepAddedFields } from '../../cluster/platform/edits.ts';
import { afterApplying } from '../../cluster/platform/next-inventory.ts';
import { healthProblemsOf } from '../../cluster/platform/health.ts';
import { writeInventory } from '../../cluster/platform/inventory.ts';
import type { PlannedAddOn, PlannedPart } from '../../cluster/platform/plan.ts';
import { unique } from '../../system/collections.ts';
import { messageOf, warning, type Problem } from '../../system/errors.ts';
import { stopwatch } from '../../system/progress.ts';
import type { Run } from '../../system/run.ts';
import { waitFor, withShortTimeout } from '../../system/wait.ts';
import { awaitVolumes } from '../health.ts';
import type { RunResult } from '../phases.ts';
import { planAddOnsUnderLease, type AddOnSession } from './plan.ts';
import { removeAddOns } from './remove.ts';
import { reportAddOns, type AddOnResult } from './report.ts';
import { deleteOutdatedClasses } from './storage-classes.ts';

export async function applyPlatform({ cluster, addOns: plan, live }: RunResult): Promise<Partial<RunResult>> {
  if (cluster.operation.addOns !== 'apply' || !live) return {};
  const unmounted = await awaitVolumes(cluster);
  if (unmounted.length > 0 || cluster.platform.isExternal) return { errors: unmounted, skippedAddOns: true };
  if (plan.addOns.length === 0 && !plan.isProvisional) return {};

  cluster.run.progress.enter('Add-ons');
  if (!plan.isUpToDate) {
    const apply = (session: AddOnSession): Promise<Problem[]> => applyAddOns(session, live.record.clusterId);
    return { errors: await planAddOnsUnderLease(cluster, apply) };
  }
  // Pulumi does not run, since its refresh would only read again what the survey has just compared.
  const api = await cluster.controlPlane.api();
  const addOns = plan.addOns.map(({ addOn }) => addOn);
  const problems = await healthProblemsOf(api, addOns);
  const results = addOns.map((addOn) => ({ addOn, problem: problems.get(addOn.name) }));
  return { errors: await reportAddOns(cluster, api, results) };
}

async function applyAddOns(session: AddOnSession, clusterId: string): Promise<Problem[]> {
  const { run, platform, api, found, plan } = session;
  const inventory = await removeAddOns(session);
  const elapsed = stopwatch();

  await writeInventory(api, afterApplying(platform, inventory, plan.addOns, [], found.releases));
  await prepareForAddOns(run, api, plan.addOns);
  await unblockChanges(session);
  const applied = await applyParts(session, clusterId);

  const changed = applied.flatMap(({ addOn, step, isApplied }) => (step && isApplied ? addOn : []));
  for (const addOn of changed) await addOn.afterChange?.(api);
  const problems = await awaitHealth(session, changed);
  const results = applied.map((result) => ({ ...result, problem: problems.get(result.addOn.name) }));
  const working = results.flatMap(({ addOn, isApplied, problem }) => (isApplied && !problem ? addOn.name : []));
  await writeInventory(api, afterApplying(platform, inventory, plan.addOns, working, await listReleases(api)));

  return reportAddOns(session, api, results, elapsed());
}

/** Creates the add-ons' namespaces, runs each add-on's `beforeApply`, and protects the fields that were added by hand. */
export async function prepareForAddOns(run: Run, api: KubernetesApi, addOns: readonly PlannedAddOn[]): Promise<void> {
  const namespaces = addOns.flatMap(({ parts }) => parts.map(({ entry }) => entry.reference.namespace));
  await Promise.all(unique(namespaces).map((name) => ensureNamespace(api, name)));
  for (const { name, beforeApply } of addOns.map(({ addOn }) => addOn)) {
    if (!beforeApply) continue;
    await waitFor(withShortTimeout(run), name, 'the cluster to be prepared for it', () => beforeApply(api));
  }
  for (const { id, part, change, edits } of addOns.flatMap(({ parts }) => parts)) {
    if (part.type !== 'object' || (!change && !edits.some(({ revert }) => revert))) continue;
    await waitFor(withShortTimeout(run), id, 'its added fields to be protected', () =>
      keepAddedFields(api, part.object),
    );
  }
}

/** Removes what would make Pulumi fail: a pending release, or a StorageClass that cannot change. */
async function unblockChanges(session: AddOnSession): Promise<void> {
  const { api, found, plan } = session;
  const changed = plan.addOns.flatMap(({ parts }) => parts.filter(({ change }) => change));
  for (const { id } of changed) {
    // This run holds the Lease, so the run that left the release pending has ended.
    const release = found.releases.get(id);
    if (release && /^(pending|uninstalling)/.test(release.status)) await markFailed(api, release);
  }
  await deleteOutdatedClasses(session, changed);
}

async function applyParts(session: AddOnSession, clusterId: string): Promise<Omit<AddOnResult, 'problem'>[]> {
  const { run, tools, found, plan } = session;
  // Pulumi's refresh may find a change in an add-on for which the plan has no step.
  const begun = new Map<PlannedAddOn, PlannedAddOn['step']>();
  const onChange = (id: string): void => {
    const planned = plan.addOns.find(({ parts }) => parts.some((part) => part.id === id));
    if (!planned || begun.has(planned)) return;
    const reason = 'the cluster and the state differ';
    const step = planned.step ?? { subject: planned.addOn.name, verb: 'update', reason, disturbs: 'add-on' };
    begun.set(planned, step);
    run.progress.say(step.subject, `${step.verb}: ${step.reason}`);
  };

  // Releases are repaired first, since a missing webhook could block Pulumi. Pulumi's own objects are repaired
  // afterwards, so that it stays the manager of their fields.
  const releaseFailures = await revertEdits(session, 'release');
  const applied = await tools.apply({
    clusterId,
    addOns: plan.addOns,
    releases: found.releases,
    onChange,
    awaitPrerequisite: (addOn) => awaitPrerequisite(session, addOn),
  });
  const errors = new Map([...applied.failures, ...releaseFailures, ...(await revertEdits(session, 'object'))]);

  // Pulumi is not given a hook that has already run.
  const isDone = ({ id, part, change }: PlannedPart): boolean =>
    !errors.has(id) && (applied.inPlace.has(id) || (part.type === 'hook' && !change));
  return plan.addOns.map((planned) => ({
    addOn: planned.addOn,
    step: planned.step ?? begun.get(planned),
    failures: planned.parts.flatMap(({ id }) => errors.get(id) ?? []),
    isApplied: planned.parts.every(isDone),
  }));
}

/** Reverts the changes made by hand. Resolves to the failures, keyed by the IDs of their parts. */
async function revertEdits({ run, plan }: AddOnSession, type: Part['type']): Promise<Map<string, string>> {
  const failures = new Map<string, string>();
  for (const { addOn, parts } of plan.addOns) {
    for (const { id, edits } of parts.filter(({ part }) => part.type === type)) {
      for (const { what, revert } of edits) {
        if (!revert) continue;
        await waitFor(withShortTimeout(run), addOn.name, 'an edit to be reverted', revert).catch((error: unknown) => {
          run.signal.throwIfAborted();
          failures.set(id, `${what}: ${messageOf(error)}`);
        });
      }
    }
  }
  return failures;
}

/** If the prerequisite does not appear, the add-on is applied anyway, since it may not need it. */
async function awaitPrerequisite({ run, api, emit }: AddOnSession, { name, prerequisite }: AddOn): Promise<void> {
  if (!prerequisite) return;
  await waitFor(run, name, prerequisite.name, () => prerequisite.check(api)).catch((error: unknown) => {
    if (!run.signal.aborted) emit({ type: 'findings', findings: [warning(name, messageOf(error))] });
  });
}

/** Waits for the changed add-ons to be healthy. Resolves to the problems of all add-ons, keyed by name. */
async function awaitHealth({ run, api, plan }: AddOnSession, changed: readonly AddOn[]): Promise<Map<string, string>> {
  const addOns = plan.addOns.map(({ addOn }) => addOn);
  let problems = new Map<string, string>();
  const check = async (): Promise<void> => {
    problems = await healthProblemsOf(api, addOns);
    if (changed.some(({ name }) => problems.has(name))) throw new Error('not yet');
  };
  await waitFor(run, 'add-ons', 'them to be healthy', check).catch((error: unknown) => {
    if (problems.size === 0 || run.signal.aborted) throw error;
  });
  return problems;
}

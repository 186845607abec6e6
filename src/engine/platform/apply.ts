// Installs, updates and repairs the add-ons.
import { ensureNamespace } from '../../cluster/api/objects.ts';
import { listReleases, markFailed } from '../../cluster/api/releases.ts';
import type { ReportedStep } from '../../cluster/plan/step.ts';
import type { AddOn, Part } from '../../cluster/platform/add-on.ts';
import { afterApplying } from '../../cluster/platform/bookkeeping.ts';
import { healthProblemsOf } from '../../cluster/platform/health.ts';
import { writeInventory } from '../../cluster/platform/inventory.ts';
import type { PlannedAddOn } from '../../cluster/platform/plan.ts';
import { unique } from '../../system/collections.ts';
import { messageOf, warning, type Problem } from '../../system/errors.ts';
import { stopwatch } from '../../system/progress.ts';
import { waitFor, withShortTimeout } from '../../system/wait.ts';
import { awaitVolumes } from '../health.ts';
import type { Operation } from '../operation.ts';
import type { RunResult } from '../result.ts';
import type { AppliedParts, ClusterSession } from '../session.ts';
import { planAddOnsUnderLease, type AddOnPlan, type AddOnSession } from './plan.ts';
import { removeAddOns } from './remove.ts';
import { isInPlace, reportAddOns, reportUnchangedAddOns } from './report.ts';
import { deleteOutdatedClasses } from './storage-classes.ts';

export async function applyPlatform(
  operation: Operation,
  cluster: ClusterSession,
  result: RunResult,
  plan: AddOnPlan,
): Promise<Partial<RunResult>> {
  const { live, assessment } = result;
  if (operation.addOns !== 'apply' || !live) return {};
  const unmounted = await awaitVolumes(cluster, result);
  if (unmounted.length > 0) return { errors: unmounted, skippedAddOns: true };
  if (plan.addOns.length === 0 && !plan.isProvisional) return {};

  cluster.run.progress.enter('Add-ons');
  const errors = plan.isUpToDate
    ? await reportUnchangedAddOns(cluster, (await assessment.controlPlane.serving()).api, plan.addOns)
    : await planAddOnsUnderLease(cluster, assessment, (session) => applyAddOns(session, live.record.clusterId));
  return { errors };
}

async function applyAddOns(session: AddOnSession, clusterId: string): Promise<Problem[]> {
  const { platform, api, found, plan } = session;
  const inventory = await removeAddOns(session);
  const elapsed = stopwatch();

  await writeInventory(api, afterApplying(platform, inventory, plan.addOns, [], found.releases));
  await prepareCluster(session);
  // Releases are repaired first, since a missing webhook could hold Pulumi up. Pulumi's own objects are repaired
  // afterwards, so that it stays the manager of their fields.
  const releaseFailures = await revertEdits(session, 'release');
  const { steps, inPlace, failures } = await applyParts(session, clusterId);
  const objectFailures = await revertEdits(session, 'object');
  const applied = { inPlace, failures: new Map([...failures, ...releaseFailures, ...objectFailures]) };

  const placed = plan.addOns.filter((planned) => isInPlace(planned, applied));
  const changed = placed.filter(({ addOn }) => steps.has(addOn.name));
  for (const { addOn } of changed) await addOn.afterChange?.(api);
  const problems = await awaitHealth(session, changed);
  const working = placed.map(({ addOn }) => addOn.name).filter((name) => !problems.has(name));
  await writeInventory(api, afterApplying(platform, inventory, plan.addOns, working, await listReleases(api)));

  return reportAddOns(session, api, plan.addOns, { applied, steps, problems, seconds: elapsed() });
}

/** Removes what would make Pulumi fail: a missing namespace, a pending release, a StorageClass that cannot change. */
async function prepareCluster(session: AddOnSession): Promise<void> {
  const { run, api, found, plan } = session;
  const parts = plan.addOns.flatMap((planned) => planned.parts);
  const namespaces = unique(parts.map(({ entry }) => entry.reference.namespace));
  await Promise.all(namespaces.map((name) => ensureNamespace(api, name)));
  for (const { name, beforeApply } of plan.addOns.map(({ addOn }) => addOn)) {
    if (!beforeApply) continue;
    await waitFor(withShortTimeout(run), name, 'the cluster to be prepared for it', () => beforeApply(api));
  }
  const changed = parts.filter(({ change }) => change);
  for (const { id } of changed) {
    // This run holds the Lease, so the run that left the release pending is no longer at work.
    const release = found.releases.get(id);
    if (release && /^(pending|uninstalling)/.test(release.status)) await markFailed(api, release);
  }
  await deleteOutdatedClasses(session, changed);
}

/** Puts back what was edited or deleted by hand. Resolves to the failures, keyed by the IDs of their parts. */
async function revertEdits({ run, plan }: AddOnSession, type: Part['type']): Promise<Map<string, string>> {
  const failures = new Map<string, string>();
  for (const { addOn, parts } of plan.addOns) {
    for (const { id, edits } of parts.filter(({ part }) => part.type === type)) {
      for (const { what, undo } of edits) {
        if (!undo) continue;
        await waitFor(withShortTimeout(run), addOn.name, 'an object to be put back', undo).catch((error: unknown) => {
          run.signal.throwIfAborted();
          failures.set(id, `${what}: ${messageOf(error)}`);
        });
      }
    }
  }
  return failures;
}

/** `steps` are the plan's, by the add-on's name, and one for each further add-on that Pulumi's refresh found changed. */
async function applyParts(
  session: AddOnSession,
  clusterId: string,
): Promise<AppliedParts & { steps: ReadonlyMap<string, ReportedStep> }> {
  const { run, tools, found, plan } = session;
  const steps = new Map(plan.addOns.flatMap(({ addOn, step }) => (step ? [[addOn.name, step]] : [])));
  const announced = new Set<string>();
  const onChange = (id: string): void => {
    const subject = plan.addOns.find(({ parts }) => parts.some((part) => part.id === id))?.addOn.name;
    if (subject === undefined || announced.has(subject)) return;
    const step = steps.get(subject) ?? {
      subject,
      verb: 'update',
      reason: 'the cluster and the state differ',
      disturbs: 'add-on',
    };
    steps.set(subject, step);
    announced.add(subject);
    run.progress.say(subject, `${step.verb}: ${step.reason}`);
  };
  const applied = await tools.apply({
    clusterId,
    addOns: plan.addOns,
    releases: found.releases,
    onChange,
    awaitPrerequisite: (addOn) => awaitPrerequisite(session, addOn),
  });
  return { ...applied, steps };
}

/** If the prerequisite does not appear, the add-on is applied anyway, since it may not need it. */
async function awaitPrerequisite({ run, api, emit }: AddOnSession, { name, prerequisite }: AddOn): Promise<void> {
  if (!prerequisite) return;
  await waitFor(run, name, prerequisite.name, () => prerequisite.check(api)).catch((error: unknown) => {
    if (!run.signal.aborted) emit({ type: 'findings', findings: [warning(name, messageOf(error))] });
  });
}

/** Waits for the changed add-ons to be healthy. Resolves to what is then wrong with any add-on, by its name. */
async function awaitHealth(
  { run, api, plan }: AddOnSession,
  changed: readonly PlannedAddOn[],
): Promise<Map<string, string>> {
  const addOns = plan.addOns.map(({ addOn }) => addOn);
  let problems = new Map<string, string>();
  const check = async (): Promise<void> => {
    problems = await healthProblemsOf(api, addOns);
    if (changed.some(({ addOn }) => problems.has(addOn.name))) throw new Error('not yet');
  };
  await waitFor(run, 'add-ons', 'them to be healthy', check).catch((error: unknown) => {
    if (problems.size === 0 || run.signal.aborted) throw error;
  });
  return problems;
}

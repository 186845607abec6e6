import { ensureNamespace } from '../../cluster/api/objects.ts';
import { listReleases, markFailed } from '../../cluster/api/releases.ts';
import type { ReportedStep } from '../../cluster/plan/step.ts';
import type { AddOn } from '../../cluster/platform/add-on.ts';
import { afterApplying } from '../../cluster/platform/bookkeeping.ts';
import { healthProblemsOf } from '../../cluster/platform/health.ts';
import { writeInventory, type Inventory } from '../../cluster/platform/inventory.ts';
import type { PlannedAddOn } from '../../cluster/platform/plan.ts';
import type { Applied } from '../../pulumi/platform.ts';
import { unique } from '../../system/collections.ts';
import { messageOf, warning } from '../../system/errors.ts';
import { stopwatch } from '../../system/progress.ts';
import { withShortTimeout, waitFor } from '../../system/wait.ts';
import type { Bench } from './bench.ts';
import { checkDefaultClass, isInPlace, note } from './review.ts';
import { deleteOutdatedClasses } from './storage-classes.ts';
import { suppliesFor } from './supplies.ts';
import { undoEdits } from './undo.ts';

export async function applyAddOns(bench: Bench, inventory: Inventory, clusterId: string): Promise<void> {
  const { context, api, survey, plan } = bench;
  const elapsed = stopwatch();

  await writeInventory(api, afterApplying(context.platform, inventory, plan.addOns, [], survey.releases));
  await clearTheWay(bench);
  const steps = new Map(plan.addOns.flatMap(({ addOn, step }) => (step ? [[addOn.name, step]] : [])));
  // A release's missing webhook could hold Pulumi up. Its own objects are left to it first, so that it stays their owner.
  const unmended = await undoEdits(bench, 'release');
  const stack = await runStack(bench, clusterId, steps);
  const applied = {
    ...stack,
    failures: new Map([...stack.failures, ...unmended, ...(await undoEdits(bench, 'object'))]),
  };

  const placed = plan.addOns.filter((planned) => isInPlace(planned, applied));
  const changed = placed.filter(({ addOn }) => steps.has(addOn.name));
  for (const { addOn } of changed) await addOn.afterChange?.(api);
  const troubles = await awaitHealth(bench, changed);
  const working = placed.map(({ addOn }) => addOn.name).filter((name) => !troubles.has(name));
  const releases = await listReleases(api);
  await writeInventory(api, afterApplying(context.platform, inventory, plan.addOns, working, releases));

  for (const planned of plan.addOns) {
    note(context, planned, { applied, step: steps.get(planned.addOn.name), troubles, seconds: elapsed() });
  }
  await checkDefaultClass(context, api);
}

/** Does what Pulumi would trip over. */
async function clearTheWay(bench: Bench): Promise<void> {
  const { api, survey, plan } = bench;
  const { run } = bench.context;
  const parts = plan.addOns.flatMap((planned) => planned.parts);
  await Promise.all(
    unique(parts.map(({ entry }) => entry.reference.namespace)).map((name) => ensureNamespace(api, name)),
  );
  for (const { name, beforeApply } of plan.addOns.map(({ addOn }) => addOn)) {
    if (beforeApply)
      await waitFor(withShortTimeout(run), name, 'the cluster to be prepared for it', () => beforeApply(api));
  }
  const changed = parts.filter(({ change }) => change);
  for (const { id } of changed) {
    // The Lease is held, so no other run can still be at work on it.
    const release = survey.releases.get(id);
    if (release && /^(pending|uninstalling)/.test(release.status)) await markFailed(api, release);
  }
  await deleteOutdatedClasses(bench, changed);
}

/** If it does not come, the add-on is applied all the same, since it may not need it. */
async function awaitPrerequisite(
  { context: { run, outcome }, api }: Bench,
  { name, prerequisite }: AddOn,
): Promise<void> {
  if (!prerequisite) return;
  await waitFor(run, name, prerequisite.name, () => prerequisite.check(api)).catch((error: unknown) => {
    if (!run.signal.aborted) outcome.findings.push(warning(name, messageOf(error)));
  });
}

/** Adds to `steps` what Pulumi's refresh finds beyond the plan. */
async function runStack(bench: Bench, clusterId: string, steps: Map<string, ReportedStep>): Promise<Applied> {
  const { context, workspace, kubeconfigPath, survey, plan } = bench;
  const { run, spec, downloads, folder } = context;
  const begun = new Set<string>();
  const onChange = (id: string): void => {
    const subject = plan.addOns.find(({ parts }) => parts.some((part) => part.id === id))?.addOn.name;
    if (subject === undefined || begun.has(subject)) return;
    const step = steps.get(subject) ?? {
      subject,
      verb: 'update',
      reason: 'the cluster and the state differ',
      disturbs: 'add-on',
    };
    steps.set(subject, step);
    begun.add(subject);
    run.progress.say(subject, `${step.verb}: ${step.reason}`);
  };
  const [{ runPlatform }, supplies] = await Promise.all([
    import('../../pulumi/platform.ts'),
    suppliesFor(downloads, plan),
  ]);
  const { addOns } = plan;
  return runPlatform({
    run,
    workspace,
    name: spec.name,
    clusterId,
    addOns,
    releases: survey.releases,
    ...supplies,
    kubeconfigPath,
    hookFolder: folder,
    loginVariables: bench.context.loginVariables,
    onChange,
    awaitPrerequisite: (addOn) => awaitPrerequisite(bench, addOn),
  });
}

/** Waits for those that were changed, and resolves to what is then wrong with any add-on. */
async function awaitHealth(
  { context: { run }, api, plan }: Bench,
  changed: readonly PlannedAddOn[],
): Promise<Map<string, string>> {
  const addOns = plan.addOns.map(({ addOn }) => addOn);
  let troubles = new Map<string, string>();
  const check = async (): Promise<void> => {
    troubles = await healthProblemsOf(api, addOns);
    if (changed.some(({ addOn }) => troubles.has(addOn.name))) throw new Error('not yet');
  };
  await waitFor(run, 'add-ons', 'them to be healthy', check).catch((error: unknown) => {
    if (troubles.size === 0 || run.signal.aborted) throw error;
  });
  return troubles;
}

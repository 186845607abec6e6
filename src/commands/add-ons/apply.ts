import { ensureNamespace, remove } from '../../cluster/api/objects.ts';
import { listReleases, markFailed } from '../../cluster/api/releases.ts';
import type { ReportedStep } from '../../cluster/plan/step.ts';
import { afterApplying } from '../../cluster/platform/bookkeeping.ts';
import { troublesOf } from '../../cluster/platform/health.ts';
import { writeInventory, type Inventory } from '../../cluster/platform/inventory.ts';
import type { PlannedAddOn } from '../../cluster/platform/plan.ts';
import { listStorageClasses } from '../../cluster/platform/survey.ts';
import { listedAddOn } from '../../report/report.ts';
import type { Applied } from '../../stacks/platform.ts';
import { unique } from '../../system/collections.ts';
import { warning } from '../../system/errors.ts';
import { stopwatch } from '../../system/progress.ts';
import { andList } from '../../system/text.ts';
import { waitFor } from '../../system/wait.ts';
import type { Bench } from './bench.ts';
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
  const troubles = await awaitHealth(
    bench,
    placed.filter(({ addOn }) => steps.has(addOn.name)),
  );
  const working = placed.map(({ addOn }) => addOn.name).filter((name) => !troubles.has(name));
  const releases = await listReleases(api);
  await writeInventory(api, afterApplying(context.platform, inventory, plan.addOns, working, releases));

  for (const planned of plan.addOns) {
    note(bench, planned, { applied, step: steps.get(planned.addOn.name), troubles, seconds: elapsed() });
  }
  await checkDefaultClass(bench);
}

function isInPlace({ parts }: PlannedAddOn, { inPlace, failures }: Applied): boolean {
  return parts.every(
    ({ id, part, change }) => !failures.has(id) && (inPlace.has(id) || (part.type === 'hook' && !change)),
  );
}

/** Does what Pulumi would trip over. */
async function clearTheWay({ context: { run }, api, survey, plan }: Bench): Promise<void> {
  const parts = plan.addOns.flatMap((planned) => planned.parts);
  await Promise.all(
    unique(parts.map(({ entry }) => entry.reference.namespace)).map((name) => ensureNamespace(api, name)),
  );
  for (const { addOn, step } of plan.addOns) if (step) await addOn.beforeChange?.(api);
  for (const { id, entry } of parts.filter(({ change }) => change)) {
    // The Lease is held, so no other run can still be at work on it.
    const release = survey.releases.get(id);
    if (release && /^(pending|uninstalling)/.test(release.status)) await markFailed(api, release);
    // A StorageClass cannot be changed, and deleting one leaves its volumes alone.
    if (entry.reference.kind === 'StorageClass') {
      await waitFor(run, entry.reference.name, 'the old StorageClass to go', () => remove(api, entry.reference));
    }
  }
}

/** Adds to `steps` what Pulumi's refresh finds beyond the plan. */
async function runStack(
  { context, workspace, kubeconfigPath, survey, plan }: Bench,
  clusterId: string,
  steps: Map<string, ReportedStep>,
): Promise<Applied> {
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
    import('../../stacks/platform.ts'),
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
    onChange,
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
    troubles = await troublesOf(api, addOns);
    if (changed.some(({ addOn }) => troubles.has(addOn.name))) throw new Error('not yet');
  };
  await waitFor(run, 'add-ons', 'them to be healthy', check).catch((error: unknown) => {
    if (troubles.size === 0 || run.signal.aborted) throw error;
  });
  return troubles;
}

interface Result {
  readonly applied: Applied;
  readonly step: ReportedStep | undefined;
  readonly troubles: ReadonlyMap<string, string>;
  readonly seconds: number;
}

function note(
  { context: { run, outcome } }: Bench,
  planned: PlannedAddOn,
  { applied, step, troubles, seconds }: Result,
): void {
  const { name } = planned.addOn;
  const trouble = troubles.get(name);
  const causes = [...planned.parts.flatMap(({ id }) => applied.failures.get(id) ?? []), ...(trouble ? [trouble] : [])];
  const hasFailed = planned.parts.some(({ id }) => applied.failures.has(id));
  const wasSkipped = step && !hasFailed && !isInPlace(planned, applied);
  const health = wasSkipped ? 'skipped' : causes.length > 0 ? 'unhealthy' : 'healthy';
  outcome.addOns.push({ ...listedAddOn(planned.addOn), health });
  run.progress.say(name, health);

  if (wasSkipped) outcome.ledger.skip(step);
  else if (step && causes.length === 0) outcome.ledger.succeed(step, seconds);
  else if (step) outcome.ledger.fail(step, seconds, causes.join('\n'));
  else if (hasFailed) outcome.errors.push({ subject: name, message: causes.join('\n') });
  else if (trouble) outcome.findings.push(warning(name, trouble));
}

async function checkDefaultClass({ context: { platform, outcome }, api }: Bench): Promise<void> {
  const others = (await listStorageClasses(api)).filter(
    ({ name, isDefault }) => isDefault !== (name === platform.defaultStorageClass),
  );
  if (others.length === 0) return;
  const message = `is ${platform.defaultStorageClass ?? 'none'}, but the default annotation on ${andList(others.map(({ name }) => name))} disagrees. Correct it there.`;
  outcome.findings.push(warning('default-storage-class', message));
}

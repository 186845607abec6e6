// Removing is done here and not by Pulumi, so that it works without state, in order, and only after consent.
import { describeReference, remove, type Reference } from '../../cluster/api/objects.ts';
import { isHalted } from '../../cluster/execute.ts';
import { typeOf } from '../../cluster/platform/add-on.ts';
import { afterRemoval } from '../../cluster/platform/bookkeeping.ts';
import { writeInventory, type Inventory } from '../../cluster/platform/inventory.ts';
import { backupBefore, removalStep } from '../../cluster/platform/plan.ts';
import type { Removal } from '../../cluster/platform/removals.ts';
import { messageOf } from '../../system/errors.ts';
import { stopwatch } from '../../system/progress.ts';
import { lastLines } from '../../system/text.ts';
import { waitFor } from '../../system/wait.ts';
import type { Bench } from './bench.ts';
import { runHelm } from './helm.ts';

/** Resolves to the inventory that is left. */
export async function removeAddOns(bench: Bench): Promise<Inventory> {
  const { run, spec, outcome } = bench.context;
  let { inventory } = bench.survey;
  const removals = bench.plan.removals.filter(({ name }) => !outcome.stepResults.hasMet(name, 'remove'));
  const backup = backupBefore(spec, removals);
  await bench.execute(backup);
  if (backup.length > 0 && isHalted(outcome.stepResults)) {
    for (const removal of removals) outcome.stepResults.skip(removalStep(removal));
    return inventory;
  }

  for (const removal of removals) {
    const step = removalStep(removal);
    const elapsed = stopwatch();
    run.progress.say(step.subject, `${step.verb}: ${step.reason}`);
    try {
      await run.progress.during(step.subject, 'being removed', () => removeOne(bench, removal));
      inventory = afterRemoval(inventory, removal);
      await writeInventory(bench.api, inventory);
      outcome.stepResults.succeed(step, elapsed());
    } catch (error) {
      run.signal.throwIfAborted();
      outcome.stepResults.fail(step, elapsed(), messageOf(error));
    }
  }
  return inventory;
}

async function removeOne(bench: Bench, { name, whole, references }: Removal): Promise<void> {
  const { api, context } = bench;
  const advice = whole ? await context.platform.beforeRemoval.get(name)?.(api) : undefined;
  for (const reference of references) {
    if (typeOf(reference) === 'release') {
      await uninstall(bench, reference, advice === 'skip hooks' ? ['--no-hooks'] : []);
    }
    if (typeOf(reference) === 'object') {
      await waitFor(context.run, name, `${describeReference(reference)} to go`, () => remove(api, reference));
    }
  }
  const cleanUp = context.platform.afterRemoval.get(name);
  if (cleanUp) await waitFor(context.run, name, 'its leftovers to be cleaned up', () => cleanUp(api));
}

async function uninstall(bench: Bench, { namespace, name }: Reference, flags: readonly string[]): Promise<void> {
  const wait = ['--wait', '--timeout', `${bench.context.run.timeoutMs}ms`];
  const words = ['uninstall', name, '--namespace', namespace, '--ignore-not-found', ...wait, ...flags];
  await runHelm(bench, words).catch((error: unknown) => {
    throw new Error(
      `Helm could not uninstall ${name}: ${lastLines(messageOf(error).replace(/^Command failed.*\n/, ''), 5)}`,
    );
  });
}

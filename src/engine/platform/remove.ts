// Removes add-ons. Pulumi does not do it, so that removal works without state, in order, and only after consent.
import { describeReference, remove } from '../../cluster/api/objects.ts';
import { typeOf } from '../../cluster/platform/add-on.ts';
import { afterRemoval } from '../../cluster/platform/next-inventory.ts';
import { writeInventory, type Inventory } from '../../cluster/platform/inventory.ts';
import { backupBefore, removalStep } from '../../cluster/platform/plan.ts';
import type { Removal } from '../../cluster/platform/removals.ts';
import { messageOf } from '../../system/errors.ts';
import { stopwatch } from '../../system/progress.ts';
import { waitFor } from '../../system/wait.ts';
import { executeStage, isHalted } from '../execute-stage.ts';
import type { RunResult } from '../phases.ts';
import { planAddOnsUnderLease, type AddOnSession } from './plan.ts';

export async function removeUnwantedAddOns({ cluster, addOns }: RunResult): Promise<Partial<RunResult>> {
  if (addOns.removals.length === 0) return {};
  cluster.run.progress.enter('Remove add-ons');
  await planAddOnsUnderLease(cluster, removeAddOns);
  return {};
}

/** Resolves to the inventory that is left. A removal that this run has already tried is not repeated. */
export async function removeAddOns(session: AddOnSession): Promise<Inventory> {
  const { run, spec, api, stepResults } = session;
  let { inventory } = session.found;
  const removals = session.plan.removals.filter(({ name }) => !stepResults.wasAttempted(name, 'remove'));
  const backup = backupBefore(spec, removals);
  await executeStage(session, backup);
  if (backup.length > 0 && isHalted(stepResults)) {
    for (const removal of removals) stepResults.skip(removalStep(removal));
    return inventory;
  }

  for (const removal of removals) {
    const step = removalStep(removal);
    const elapsed = stopwatch();
    run.progress.say(step.subject, `${step.verb}: ${step.reason}`);
    try {
      await run.progress.during(step.subject, 'being removed', () => removeOne(session, removal));
      inventory = afterRemoval(inventory, removal);
      await writeInventory(api, inventory);
      stepResults.succeed(step, elapsed());
    } catch (error) {
      run.signal.throwIfAborted();
      stepResults.fail(step, elapsed(), messageOf(error));
    }
  }
  return inventory;
}

async function removeOne({ run, platform, api, tools }: AddOnSession, removal: Removal): Promise<void> {
  const { name, whole, references } = removal;
  const advice = whole ? await platform.beforeRemoval.get(name)?.(api) : undefined;
  for (const reference of references) {
    if (typeOf(reference) === 'release') await tools.uninstall(reference, { skipHooks: advice === 'skip hooks' });
    if (typeOf(reference) === 'object') {
      await waitFor(run, name, `${describeReference(reference)} to be deleted`, () => remove(api, reference));
    }
  }
  const cleanUp = platform.afterRemoval.get(name);
  if (cleanUp) await waitFor(run, name, 'its leftovers to be cleaned up', () => cleanUp(api));
}

// Removing is done here and not by Pulumi, so that it works without state, in order, and only after consent.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describeReference, remove, type Reference } from '../../cluster/api/objects.ts';
import { typeOf } from '../../cluster/platform/add-on.ts';
import { afterRemoval } from '../../cluster/platform/bookkeeping.ts';
import { writeInventory, type Inventory } from '../../cluster/platform/inventory.ts';
import { removalStep } from '../../cluster/platform/plan.ts';
import type { Removal } from '../../cluster/platform/removals.ts';
import { helm, install } from '../../system/downloads/tools.ts';
import { messageOf } from '../../system/errors.ts';
import { stopwatch } from '../../system/progress.ts';
import { lastLines } from '../../system/text.ts';
import { waitFor } from '../../system/wait.ts';
import type { Bench } from './bench.ts';

/** Resolves to the inventory that is left. */
export async function removeAddOns(bench: Bench): Promise<Inventory> {
  const { run, outcome } = bench.context;
  let { inventory } = bench.survey;
  for (const removal of bench.plan.removals.filter(({ name }) => !outcome.ledger.hasMet(name, 'remove'))) {
    const step = removalStep(removal);
    const elapsed = stopwatch();
    run.progress.say(step.subject, `${step.verb}: ${step.reason}`);
    try {
      await run.progress.during(step.subject, 'being removed', () => removeOne(bench, removal));
      inventory = afterRemoval(inventory, removal);
      await writeInventory(bench.api, inventory);
      outcome.ledger.succeed(step, elapsed());
    } catch (error) {
      run.signal.throwIfAborted();
      outcome.ledger.fail(step, elapsed(), messageOf(error));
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
}

async function uninstall(
  { context: { run, downloads }, workspace, kubeconfigPath }: Bench,
  { namespace, name }: Reference,
  flags: readonly string[],
): Promise<void> {
  const program = join(await install(downloads, helm(process)), 'helm');
  const words = [
    'uninstall',
    name,
    '--namespace',
    namespace,
    '--ignore-not-found',
    '--wait',
    '--timeout',
    `${run.timeoutMs}ms`,
  ];
  // Helm's timeout holds for its hooks and for the wait after them, each by itself.
  const options = {
    env: { HOME: workspace.folder, KUBECONFIG: kubeconfigPath },
    signal: run.signal,
    timeout: 3 * run.timeoutMs,
  };
  await promisify(execFile)(program, [...words, ...flags], options).catch((error: unknown) => {
    throw new Error(
      `Helm could not uninstall ${name}: ${lastLines(messageOf(error).replace(/^Command failed.*\n/, ''), 5)}`,
    );
  });
}

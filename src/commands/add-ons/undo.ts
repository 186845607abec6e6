import type { Part } from '../../cluster/platform/add-on.ts';
import { messageOf } from '../../system/errors.ts';
import { withShortTimeout, waitFor } from '../../system/wait.ts';
import type { Bench } from './bench.ts';

/** Puts back what was edited or deleted by hand, and resolves to the failures by the IDs of their parts. */
export async function undoEdits({ context: { run }, plan }: Bench, type: Part['type']): Promise<Map<string, string>> {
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

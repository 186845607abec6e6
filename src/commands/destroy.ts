import { PLATFORM_PROJECT } from '../stacks/platform-state.ts';
import { removeStack } from '../stacks/remove.ts';
import { stopwatch } from '../system/progress.ts';
import type { Context } from './context.ts';
import { stateLocation } from './places.ts';
import { changingSite, towards, type Site } from './site.ts';
import { decide, hasWork, requireConsent } from './up/decide.ts';
import { wipeInStack } from './up/in-stack.ts';

export function destroy(context: Context): Promise<void> {
  return changingSite(context, (site) => destroyAt(towards(site, { kind: 'destroy' })));
}

async function destroyAt(site: Site): Promise<void> {
  const { run, outcome } = site.context;

  run.progress.enter('Survey');
  const situation = await decide(site);
  requireConsent(situation);

  if (hasWork(situation)) await wipeInStack(site, situation, []);
  if (outcome.ledger.failures.length > 0) return;
  outcome.nodes = [];

  run.progress.enter('Remove the state');
  await removeState(site);
}

/** Backups stay. */
async function removeState({ context, workspace }: Site): Promise<void> {
  const { run, spec, settings, pulumi, outcome } = context;
  const elapsed = stopwatch();
  const platform = await pulumi.workspace({ ...stateLocation(settings), project: PLATFORM_PROJECT });
  const removed = await Promise.all([platform, workspace].map((stacks) => removeStack(run, stacks, spec.name)));
  if (!removed.includes(true)) return;
  outcome.ledger.succeed(
    { subject: 'state', verb: 'remove', reason: 'the cluster is gone', disturbs: 'nothing' },
    elapsed(),
  );
}

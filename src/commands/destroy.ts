import { isDeletable } from '../cluster/machines/source.ts';
import { everyone, namesOf, type SurveyedNode } from '../cluster/surveyed.ts';
import { removeStack } from '../pulumi/remove.ts';
import { warning } from '../system/errors.ts';
import { stopwatch } from '../system/progress.ts';
import { andList } from '../system/text.ts';
import type { Context } from './context.ts';
import { platformWorkspace } from './places.ts';
import { changingSite, towards, type Site } from './site.ts';
import { decide, hasWork, requireConsent } from './up/decide.ts';
import { wipeInStack } from './up/in-stack.ts';

export function destroy(context: Context): Promise<void> {
  return changingSite(context, (site) => destroyAt(towards(site, { kind: 'destroy' })));
}

async function destroyAt(site: Site): Promise<void> {
  const { run, outcome } = site.context;

  run.progress.enter('Survey');
  const assessment = await decide(site);
  requireConsent(assessment);

  if (hasWork(assessment)) await wipeInStack(site, assessment, []);
  if (outcome.stepResults.failures.length > 0) return;
  outcome.nodes = [];
  outcome.adminHost = undefined;

  const unreached = everyone(assessment.survey).filter(mayComeBack);
  if (site.cluster.distribution.needsSecretsToConnect && unreached.length > 0) {
    outcome.findings.push(
      warning(
        'state',
        `is kept, as the only way into ${andList(namesOf(unreached))}. Take what is gone for good off the list, and repeat \`destroy\`.`,
      ),
    );
    return;
  }

  run.progress.enter('Remove the state');
  await removeState(site);
}

function mayComeBack({ absence, machine }: SurveyedNode): boolean {
  return (absence?.kind === 'silent' || absence?.kind === 'away') && !isDeletable(machine);
}

/** Backups stay. */
async function removeState({ context, workspace }: Site): Promise<void> {
  const { run, spec, outcome } = context;
  const elapsed = stopwatch();
  const platform = await platformWorkspace(context);
  const removed = await Promise.all([platform, workspace].map((stacks) => removeStack(run, stacks, spec.name)));
  if (!removed.includes(true)) return;
  outcome.stepResults.succeed(
    { subject: 'state', verb: 'remove', reason: 'the cluster is gone', disturbs: 'nothing' },
    elapsed(),
  );
}

import { isDeletable } from '../cluster/machines/source.ts';
import { allNodes, namesOf } from '../cluster/survey-queries.ts';
import type { SurveyedNode } from '../cluster/survey.ts';
import { DESTROY } from '../engine/operation.ts';
import { didEveryStepSucceed } from '../engine/phases.ts';
import { run } from '../engine/run.ts';
import type { Result, Session } from '../engine/session.ts';
import { warning } from '../system/errors.ts';
import { stopwatch } from '../system/progress.ts';
import { andList } from '../system/text.ts';

/** Wipes the nodes and deletes the state. The backups are kept. */
export async function destroy(session: Session): Promise<Result> {
  const result = await run(DESTROY, session);
  if (!didEveryStepSucceed(result)) return result;
  const { survey, distribution, stepResults } = result.cluster;
  session.emit({ type: 'nodes', nodes: [] });

  const unreached = namesOf(allNodes(survey).filter(mayComeBack));
  if (distribution.needsSecretsToConnect && unreached.length > 0) {
    const message = `is kept, as the only way into ${andList(unreached)}. Take what is gone for good off the list, and repeat \`destroy\`.`;
    session.emit({ type: 'findings', findings: [warning('state', message)] });
    return {};
  }

  session.run.progress.enter('Remove the state');
  const elapsed = stopwatch();
  if (await session.store.remove()) {
    const step = { subject: 'state', verb: 'remove', reason: 'the cluster is gone', disturbs: 'nothing' } as const;
    stepResults.succeed(step, elapsed());
  }
  return {};
}

function mayComeBack({ absence, machine }: SurveyedNode): boolean {
  return (absence?.kind === 'silent' || absence?.kind === 'away') && !isDeletable(machine);
}

import { inspect } from '../engine/inspect.ts';
import { UP } from '../engine/operation.ts';
import { run } from '../engine/run.ts';
import type { Result, Session } from '../engine/session.ts';
import { checkIfUpToDate, isPlanUsable } from '../engine/up-to-date.ts';

export async function up(session: Session): Promise<Result> {
  const cluster = await inspect(session);
  if (!(await isPlanUsable(cluster))) return run(UP, session);
  session.emit({ type: 'findings', findings: cluster.plan.findings });
  return (await checkIfUpToDate(cluster)) ?? run(UP, session, cluster);
}

import { UP } from '../engine/operation.ts';
import { run } from '../engine/run.ts';
import type { Result, Session } from '../engine/session.ts';
import { checkIfUpToDate } from '../engine/up-to-date.ts';

export async function up(session: Session): Promise<Result> {
  return (await checkIfUpToDate(session)) ?? run(UP, session);
}

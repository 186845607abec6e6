import { open } from '../engine/inspect.ts';
import { restoreOperation } from '../engine/operation.ts';
import { run } from '../engine/run.ts';
import type { Result } from '../engine/session.ts';
import { findRestoreSource } from './restore-source.ts';
import type { Request } from './configuration.ts';
import type { CommandSession } from './session.ts';

export async function restore(session: CommandSession, request: Request): Promise<Result> {
  const source = await findRestoreSource(await open(session), session.backups, request);
  return run(restoreOperation(source), session);
}

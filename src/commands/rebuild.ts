import { rebuildOperation, UP, WIPE_ALL } from '../engine/operation.ts';
import { didEveryStepSucceed, type RunResult } from '../engine/phases.ts';
import { run } from '../engine/run.ts';
import type { Result, Session } from '../engine/session.ts';
import type { Request } from './configuration.ts';

export async function rebuild(session: Session, { nodes }: Request): Promise<Result> {
  if (!nodes.includes('all')) return run(rebuildOperation(nodes), session);

  const wiped = await wipeAll(session);
  if (!didEveryStepSucceed(wiped)) return wiped;
  // The new cluster gets the version of the old one, unless the settings name another.
  return run(UP, { ...session, spec: { ...session.spec, version: wiped.cluster.survey.version } });
}

export async function wipeAll(session: Session): Promise<RunResult> {
  const wiped = await run(WIPE_ALL, session);
  if (!didEveryStepSucceed(wiped) || !wiped.cluster.distribution.needsSecretsToConnect) return wiped;
  // The wipe needed the old secrets. A second one finds nothing to do and deletes them, so no old node can join.
  const again = await run({ ...WIPE_ALL, downloadsFor: 'no node', addOns: 'ignore' }, session);
  return didEveryStepSucceed(again) ? wiped : again;
}

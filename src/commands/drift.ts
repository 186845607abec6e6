import { findDrift } from '../engine/drift/find.ts';
import { checkHealth } from '../engine/health.ts';
import { inspect } from '../engine/inspect.ts';
import type { Result } from '../engine/session.ts';
import { checkBackupAge, keptOnlyOnRunner } from './backup-drift.ts';
import type { Request } from './configuration.ts';
import type { CommandSession } from './session.ts';

export async function drift(session: CommandSession, { wantsKubeconfig }: Request): Promise<Result> {
  const inspection = await inspect(session);
  await findDrift(inspection, { backups: () => checkBackupAge(session, inspection.assessment) });
  session.emit({ type: 'findings', findings: await keptOnlyOnRunner(session) });

  const { cluster, assessment } = inspection;
  return wantsKubeconfig && assessment.survey.live ? checkHealth(cluster, assessment) : {};
}

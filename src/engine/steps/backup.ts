import type { Backup } from '../../cluster/backup.ts';
import { WITHOUT_BACKUP } from '../../cluster/confirm.ts';
import { knownNodes, type ClusterRecord } from '../../cluster/record.ts';
import { runningVersion } from '../../cluster/survey-queries.ts';
import type { Survey } from '../../cluster/survey.ts';
import { messageOf } from '../../system/errors.ts';
import type { StepContext } from './context.ts';

export async function backup(context: StepContext): Promise<void> {
  const { operation, step, storeBackup } = context;
  try {
    await storeBackup(await takeBackup(context), step.trigger ?? 'on-request').catch((error: unknown) => {
      const advice = 'If that place cannot be repaired now, set backups.to to a folder for this run.';
      throw new Error(`it could not be stored: ${messageOf(error)}\n${advice}`, { cause: error });
    });
  } catch (error) {
    if (!operation.endsCluster) throw error;
    // A broken cluster is the usual reason for a wipe, so a backup that keeps failing must not prevent one.
    const offer = `Nothing was wiped. To go on without a backup, add ${WITHOUT_BACKUP} to confirm.`;
    throw new Error(`${messageOf(error)}\n${offer}`, { cause: error });
  }
}

async function takeBackup({ spec, distribution, survey, controlPlane }: StepContext): Promise<Backup> {
  const access = await (survey.live ? controlPlane.serving() : controlPlane.voting());
  const { etcd, node } = access;
  const { secrets, fixed = {} } = node.facts;
  const record = recordOf(survey, access.authority);
  const version = runningVersion(survey);
  if (!secrets || !version) throw new Error(`${node.name} does not show the cluster's secrets and version`);

  const snapshot = await etcd.snapshot();
  await access.assertUnlocks?.(secrets);
  return { distribution: distribution.name, cluster: spec.name, version, secrets, fixed, record, snapshot };
}

/** Only the API knows the cluster's ID and Nodes. A restore needs neither, so the state's are used if it has them. */
function recordOf({ live, record }: Survey, authority: string): ClusterRecord {
  if (live) return { clusterId: live.clusterId, authority, nodes: knownNodes(live.registrations) };
  return record?.authority === authority ? record : { clusterId: 'unknown', authority, nodes: [] };
}

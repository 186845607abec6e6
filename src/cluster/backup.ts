import type { ControlPlane } from './control-plane.ts';
import type { Distribution, FixedSettings, Secrets } from './distribution.ts';
import type { ClusterRecord } from './record.ts';
import type { ClusterSpec } from './spec.ts';
import { recordOf, runningVersion, type Survey } from './surveyed.ts';

/** An etcd snapshot, and all else that restoring it takes. */
export interface Backup {
  readonly distribution: string;
  readonly cluster: string;
  /** The release of the distribution that wrote the data. */
  readonly version: string;
  readonly secrets: Secrets;
  readonly fixed: FixedSettings;
  readonly record: ClusterRecord;
  readonly snapshot: Buffer;
}

export type BackupTrigger =
  'on-request' | `before-${'upgrade' | 'removal' | 'adoption' | 'restore' | 'rebuild' | 'destroy'}`;

export type StoreBackup = (backup: Backup, trigger: BackupTrigger) => Promise<void>;

export async function takeBackup(
  { spec, distribution }: { spec: ClusterSpec; distribution: Distribution },
  survey: Survey,
  controlPlane: ControlPlane,
): Promise<Backup> {
  const access = await (survey.live ? controlPlane.serving() : controlPlane.voting());
  const { etcd, node } = access;
  const { secrets, fixed = {} } = node.facts;
  const record = recordOf(survey) ?? recordWithoutApi(survey, access.authority);
  const version = runningVersion(survey);
  if (!secrets || !version) throw new Error(`${node.name} does not show the cluster's secrets and version`);

  const snapshot = await etcd.snapshot();
  await access.assertUnlocks?.(secrets);
  return { distribution: distribution.name, cluster: spec.name, version, secrets, fixed, record, snapshot };
}

/** Only the API tells the cluster's ID and Nodes. A restore needs neither, so the state's are used if it has them. */
function recordWithoutApi({ record }: Survey, authority: string): ClusterRecord {
  return record?.authority === authority ? record : { clusterId: 'unknown', authority, nodes: [] };
}

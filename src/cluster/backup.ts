import type { FixedSettings, Secrets } from './distribution.ts';
import type { ClusterRecord } from './record.ts';

/** An etcd snapshot, with everything else that a restore needs. */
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

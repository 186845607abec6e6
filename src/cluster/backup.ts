import { z } from 'zod';
import { clusterRecord } from './record.ts';

const texts = z.record(z.string(), z.string());

/** Everything that a restore needs besides the snapshot. */
export const backupManifest = z.object({
  distribution: z.string(),
  cluster: z.string(),
  /** The release of the distribution that wrote the data. */
  version: z.string(),
  secrets: texts,
  fixed: texts,
  record: clusterRecord,
});

export type Backup = Readonly<z.infer<typeof backupManifest> & { snapshot: Buffer }>;

export type BackupTrigger =
  'on-request' | `before-${'upgrade' | 'removal' | 'adoption' | 'restore' | 'rebuild' | 'destroy'}`;

export type StoreBackup = (backup: Backup, trigger: BackupTrigger) => Promise<void>;

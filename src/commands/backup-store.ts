// Chooses where the backups are kept, and stores them there.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { BackupStore } from '../backups/store.ts';
import { DEFAULT_KEEP, isS3, s3PlaceOf } from '../backups/settings.ts';
import { bucketStorage, folderStorage, withFormerFolder, type BackupStorage } from '../backups/storage.ts';
import type { Backup, BackupTrigger } from '../cluster/backup.ts';
import { folderOf } from '../pulumi/workspace.ts';
import { messageOf, notice, warning } from '../system/errors.ts';
import { statePlace } from '../system/s3.ts';
import { stateLocation, type Configuration } from './configuration.ts';

export function backupStoreOf(configuration: Configuration): BackupStore {
  const { settings, spec } = configuration;
  const { passphrase } = stateLocation(settings);
  return new BackupStore({
    storage: storageOf(configuration),
    cluster: spec.name,
    passphrase,
    keep: settings.backups?.keep ?? DEFAULT_KEEP,
  });
}

function storageOf({ settings, environment, run }: Configuration): BackupStorage {
  const { backend } = stateLocation(settings);
  const [to, bucket] = [settings.backups?.to, s3PlaceOf(settings.backups)];
  if (to !== undefined) return bucket ? bucketStorage(run, bucket) : folderStorage(to);
  const folder = join(folderOf(backend) ?? join(homedir(), '.homelab-k8s'), 'backups');
  if (!isS3(backend)) return folderStorage(folder);

  const place = statePlace(backend, 'backups');
  if (environment.AWS_ACCESS_KEY_ID && environment.AWS_SECRET_ACCESS_KEY) return bucketStorage(run, place);
  // Only Pulumi knows how to open a bucket with these parameters.
  if (place.parameters.has('role') || place.parameters.has('anonymous')) return folderStorage(folder);
  // Without those two variables, release 1.0.0 wrote to the folder.
  return withFormerFolder(bucketStorage(run, place), folder);
}

/** Older backups are pruned only after the new one has been verified. */
export async function storeBackup(
  { run, spec, request, emit }: Configuration,
  store: BackupStore,
  backup: Backup,
  trigger: BackupTrigger,
): Promise<void> {
  const entry = await store.add(backup, trigger);
  emit({ type: 'backup', backup: { name: entry.name, location: entry.location } });
  run.progress.say(spec.name, `wrote ${entry.location}`);
  if (trigger === 'before-destroy' || trigger === 'before-rebuild') {
    // The nodes of a rebuilt cluster have other credentials, which the backup does not open.
    const first = trigger === 'before-rebuild' ? '`destroy`, and then ' : '';
    const advice = `To bring the old cluster back, run ${first}\`restore\` with \`snapshot: ${entry.name}\`.`;
    const content = "holds the cluster's objects, but not the contents of its volumes";
    emit({ type: 'findings', findings: [notice('backup', `${entry.location} ${content}. ${advice}`)] });
  }
  try {
    for (const { name } of await store.prune(entry, request.snapshot)) {
      run.progress.say(spec.name, `pruned ${name}`);
    }
  } catch (error) {
    const message = `older backups could not be pruned: ${messageOf(error)}`;
    emit({ type: 'findings', findings: [warning('backups', message)] });
  }
}

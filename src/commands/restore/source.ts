// What `snapshot` names. A backup is opened and checked here, before any node is touched.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { unseal } from '../../backups/archive.ts';
import { isDatedInFuture, type BackupStore } from '../../backups/store.ts';
import type { RestoreSource } from '../../cluster/goal.ts';
import { pendingRestore } from '../../cluster/plan/restore-marks.ts';
import { controlPlanesWithData, namesOf } from '../../cluster/surveyed.ts';
import { resolvePath } from '../../settings/file.ts';
import { messageOf, Refusal, refuse, warning } from '../../system/errors.ts';
import { backupStoreOf, stateLocation } from '../places.ts';
import { survey, type Site } from '../site.ts';

const MOST_LISTED = 30;

export async function sourceOf(site: Site): Promise<RestoreSource> {
  const { snapshot } = site.context.request;
  const store = backupStoreOf(site.context);
  const given = snapshot === undefined ? undefined : await findBackup(site, store, snapshot);
  if (given) return given;

  // It may name a control plane, and without it, an unfinished restore goes on.
  const { survey: found } = await survey(site, 'listed nodes');
  const survivors = namesOf(controlPlanesWithData(found));
  const wanted = snapshot ?? pendingRestore(found)?.source;
  if (wanted !== undefined && survivors.includes(wanted.toLowerCase())) return { name: wanted.toLowerCase() };
  const pending = wanted === snapshot || wanted === undefined ? undefined : await findBackup(site, store, wanted);
  return (
    pending ??
    refuse(
      'snapshot',
      `${wanted === undefined ? 'is required by restore' : `there is no ${wanted}`}. ${await choices(store, survivors)}`,
    )
  );
}

/** A file is found even while the place for backups does not answer. */
async function findBackup(site: Site, store: BackupStore, wanted: string): Promise<RestoreSource | undefined> {
  const path = resolvePath(site.context.request.folder, wanted);
  if (/[./]/.test(wanted) && existsSync(path)) return open(site, path, () => readFile(path));
  const entry = await store.find(wanted).catch(() => undefined);
  const skipped = entry && wanted.toLowerCase() === 'latest' ? (await store.entries()).filter(isDatedInFuture) : [];
  for (const { name } of skipped) {
    const message = `${name} is dated in the future, so it does not count as latest. Check the runner's clock, or delete it.`;
    site.context.outcome.findings.push(warning('snapshot', message));
  }
  return entry && open(site, entry.name, () => store.read(entry));
}

async function open({ context, cluster }: Site, name: string, read: () => Promise<Buffer>): Promise<RestoreSource> {
  const { run, spec, settings } = context;
  const file = await read().catch((error: unknown) =>
    refuse('snapshot', `${name} cannot be read: ${messageOf(error)}`),
  );
  const backup = await unseal(file, stateLocation(settings).passphrase).catch((error: unknown) =>
    refuse('snapshot', `${name} ${messageOf(error)}`),
  );
  for (const secret of Object.values(backup.secrets)) run.redactor.add(secret);
  if (backup.cluster !== spec.name) {
    refuse(
      'snapshot',
      `${name} is of the cluster ${backup.cluster}, and this one is ${spec.name}. Correct it, or cluster-name.`,
    );
  }
  if (backup.distribution !== cluster.distribution.name) {
    refuse('distribution', `must be ${backup.distribution}, which ${name} was taken from.`);
  }
  const conflicts = cluster.distribution.conflictsWith(backup.fixed, backup.secrets).map((subject) => ({
    subject,
    message: `differs from what the cluster in ${name} was made with, and cannot change. Put the setting back.`,
  }));
  if (conflicts.length > 0) throw new Refusal(conflicts);
  run.progress.say('snapshot', `${name} is whole; it is of ${backup.record.clusterId} at ${backup.version}`);
  return { name, backup };
}

async function choices(store: BackupStore, survivors: readonly string[]): Promise<string> {
  const backups = await store.entries().then(
    (entries) =>
      entries.length > 0
        ? [`${store.location} has, newest first:`, ...entries.slice(0, MOST_LISTED).map(({ name }) => name)]
        : [`${store.location} has no backup of this cluster.`],
    (error: unknown) => [`${store.location} cannot be listed: ${messageOf(error)}`],
  );
  const fromNodes = `To go on from a control plane's own data, name one of: ${survivors.join(', ')}`;
  return [...backups, ...(survivors.length > 0 ? [fromNodes] : [])].join('\n');
}

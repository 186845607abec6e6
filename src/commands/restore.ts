import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { isDatedInFuture, type BackupStore } from '../backups/store.ts';
import type { RestoreSource } from '../cluster/goal.ts';
import { pendingRestore } from '../cluster/plan/restore.ts';
import { controlPlanesOf, controlPlanesWithData, isBooting, namesOf } from '../cluster/survey-queries.ts';
import { open } from '../engine/inspect.ts';
import { restoreOperation } from '../engine/operation.ts';
import { run } from '../engine/run.ts';
import type { ConnectedSession, Result } from '../engine/session.ts';
import { surveyCluster } from '../engine/survey.ts';
import { resolvePath } from '../settings/file.ts';
import { messageOf, Refusal, refuse, warning } from '../system/errors.ts';
import type { Request } from './configuration.ts';
import type { CommandSession } from './session.ts';

const MAX_LISTED = 30;

interface RestoreSession extends ConnectedSession, Request {
  readonly backups: BackupStore;
}

export async function restore(session: CommandSession, request: Request): Promise<Result> {
  const source = await findRestoreSource({ ...(await open(session)), ...request, backups: session.backups });
  return run(restoreOperation({ ...source, resumeOnly: request.snapshot === undefined }), session);
}

/** Finds what `snapshot` names. A backup is opened and checked here, before any node is touched. */
async function findRestoreSource(session: RestoreSession): Promise<RestoreSource> {
  const { backups, snapshot } = session;
  session.run.progress.enter('Find the snapshot');
  const given = snapshot === undefined ? undefined : await findBackup(session, snapshot);
  if (given) return given;

  // `snapshot` may name a control plane. Without it, an unfinished restore is resumed.
  const { survey } = await surveyCluster(session, 'listed nodes');
  const survivors = namesOf([...controlPlanesWithData(survey), ...controlPlanesOf(survey).filter(isBooting)]);
  const wanted = snapshot ?? pendingRestore(survey)?.source;
  if (wanted !== undefined && survivors.includes(wanted.toLowerCase())) return { name: wanted.toLowerCase() };
  const isPending = wanted !== undefined && snapshot === undefined;
  const pending = isPending ? await findBackup(session, wanted) : undefined;
  if (pending) return pending;
  const problem = wanted === undefined ? 'is required by restore' : `there is no ${wanted}`;
  return refuse('snapshot', `${problem}. ${await listChoices(backups, survivors)}`);
}

/** A file is found even while the backups' storage does not answer. */
async function findBackup(session: RestoreSession, wanted: string): Promise<RestoreSource | undefined> {
  const { backups, folder } = session;
  const path = resolvePath(folder, wanted);
  if (/[./]/.test(wanted) && existsSync(path)) return openBackup(session, path, readFile(path));
  const entry = await backups.find(wanted).catch(() => undefined);
  const skipped = entry && wanted.toLowerCase() === 'latest' ? (await backups.entries()).filter(isDatedInFuture) : [];
  for (const { name } of skipped) {
    const message = `${name} is dated in the future, so it does not count as latest. Check the runner's clock, or delete it.`;
    session.emit({ type: 'findings', findings: [warning('snapshot', message)] });
  }
  return entry && openBackup(session, entry.name, backups.read(entry));
}

async function openBackup(session: RestoreSession, name: string, reading: Promise<Buffer>): Promise<RestoreSource> {
  const { run, spec, distribution, backups } = session;
  const file = await reading.catch((error: unknown) =>
    refuse('snapshot', `${name} cannot be read: ${messageOf(error)}`),
  );
  const backup = await backups
    .decrypt(file)
    .catch((error: unknown) => refuse('snapshot', `${name} ${messageOf(error)}`));
  for (const secret of Object.values(backup.secrets)) run.redactor.add(secret);
  if (backup.cluster !== spec.name) {
    refuse(
      'snapshot',
      `${name} is of the cluster ${backup.cluster}, and this one is ${spec.name}. Correct it, or cluster-name.`,
    );
  }
  if (backup.distribution !== distribution.name) {
    refuse('distribution', `must be ${backup.distribution}, which ${name} was taken from.`);
  }
  const conflicts = distribution.conflictsWith(backup.fixed, backup.secrets).map((subject) => ({
    subject,
    message: `differs from what the cluster in ${name} was made with, and cannot change. Put the setting back.`,
  }));
  if (conflicts.length > 0) throw new Refusal(conflicts);
  run.progress.say('snapshot', `${name} is intact; it holds cluster ${backup.record.clusterId} at ${backup.version}`);
  return { name, backup };
}

async function listChoices(backups: BackupStore, survivors: readonly string[]): Promise<string> {
  const stored = await backups.entries().then(
    (entries) =>
      entries.length > 0
        ? [`${backups.location} has, newest first:`, ...entries.slice(0, MAX_LISTED).map(({ name }) => name)]
        : [`${backups.location} has no backup of this cluster.`],
    (error: unknown) => [`${backups.location} cannot be listed: ${messageOf(error)}`],
  );
  const fromNodes = `To go on from a control plane's own data, name one of: ${survivors.join(', ')}`;
  return [...stored, ...(survivors.length > 0 ? [fromNodes] : [])].join('\n');
}

// Makes the settings' paths absolute, and checks that state and backups outlive the job that writes them.
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isS3 } from '../backups/settings.ts';
import { isUrl } from '../system/downloads/source.ts';
import { issue, type Issues } from '../system/fields.ts';
import { isWithin } from '../system/files.ts';
import { backendUrl, resolvePath } from './file.ts';
import type { CollectedSettings } from './collect.ts';
import type { PartialSettings, Settings } from './schema.ts';

/** The placeholder for a stack output that has not been read. */
const UNREAD = /^unread-[\w-]+\.invalid$/;

export function withAbsolutePaths(settings: Settings, { given }: CollectedSettings): Settings {
  const { mirror, backups, 'state-backend': backend } = settings;
  const folderOf = (key: string): string => given.get(key)?.folder ?? '';
  const isRemote = mirror === undefined || isUrl(mirror);
  return {
    ...settings,
    mirror: isRemote ? mirror : resolvePath(folderOf('mirror'), mirror.replace(/^file:\/\//, '')),
    backups: backups?.to ? { ...backups, to: absoluteDestination(backups.to, folderOf('backups')) } : backups,
    'state-backend': backend && backendUrl(backend, folderOf('state-backend')),
  };
}

function absoluteDestination(to: string, folder: string): string {
  if (isS3(to)) return to;
  return to.startsWith('file://') ? fileURLToPath(backendUrl(to, folder)) : resolvePath(folder, to);
}

/** A path that comes from another stack is checked once it has been read. */
export function* cleanedFolderIssues(settings: PartialSettings, { given, cleanedFolders }: CollectedSettings): Issues {
  const { backups: { to } = {}, 'state-backend': backend } = settings;
  const folderOf = (key: string): string => given.get(key)?.folder ?? '';
  const isKnown = (place: string | undefined): place is string => place !== undefined && !UNREAD.test(place);
  const ofState = isKnown(backend) ? backendProblems(backend, folderOf('state-backend'), cleanedFolders) : [];
  const ofBackups =
    isKnown(to) && !isS3(to) ? folderProblems(absoluteDestination(to, folderOf('backups')), cleanedFolders) : [];
  for (const message of ofState) yield issue(['state-backend'], message);
  for (const message of ofBackups) yield issue(['backups', 'to'], message);
}

/** The path of a file backend may be relative to `folder`. */
export function backendProblems(backend: string, folder: string, cleanedFolders: readonly string[]): string[] {
  const url = backendUrl(backend, folder);
  return url.startsWith('file:') ? folderProblems(fileURLToPath(url), cleanedFolders) : [];
}

function folderProblems(folder: string, cleanedFolders: readonly string[]): string[] {
  const cleaned = cleanedFolders.find((one) => isWithin(realPath(one), realPath(folder)));
  if (cleaned === undefined) return [];
  return [
    `would lie in ${cleaned}, which is emptied between jobs. Give a URL, or a folder outside the checkout and ` +
      `the runner's temporary folder, and move there whatever ${folder} holds.`,
  ];
}

/** Follows symbolic links, as far as the path exists. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

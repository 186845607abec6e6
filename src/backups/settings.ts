// The backups' part of the settings schema.
import type { z } from 'zod';
import { parseCertificate } from '../cluster/value-parsers.ts';
import {
  count,
  cronSchedule,
  issue,
  matching,
  orOff,
  parsed,
  secret,
  section,
  unexpected,
  type Issues,
  type Path,
} from '../system/fields.ts';
import { endpointUrl, s3Place, type S3Place } from '../system/s3.ts';

export const DEFAULT_KEEP = 5;
export const DEFAULT_MAX_AGE_DAYS = 8;

export const isS3 = (location: string | undefined): boolean => /^s3:\/\//i.test(location ?? '');

const withoutLogin = (url: string): string => url.replace(/^(\w+:\/\/)?[^:]*:.*@/s, '$1…@');

function parseDestination(text: string): string {
  // Neither nas:/backups nor s3:/bucket is meant as a folder on the runner.
  const isFolder = text !== '' && !/^(?!file:\/\/)[\w.@-]+:\/|[\n\0]/.test(text);
  if (!isFolder && !/^s3:\/\/[\w.-]+(\/[^\s?]*)?$/i.test(text)) {
    throw unexpected('a folder, or s3://bucket/path', withoutLogin(text));
  }
  return text;
}

function parseEndpoint(text: string): string {
  const isServer = /^(https?:\/\/)?[^\s/@]+\/?$/.test(text) && URL.canParse(endpointUrl(text));
  if (!isServer) throw unexpected('a host with its port, or a URL without a path', withoutLogin(text));
  return text;
}

function parseDays(text: string): number {
  const [, days] = /^([1-9]\d{0,2}) ?d(ays?)?$/i.exec(text) ?? [];
  if (days === undefined) throw unexpected('a number of days with its unit, such as 2d, or false', text);
  return Number(days);
}

export const backupsSection = section({
  to: parsed(parseDestination)
    .optional()
    .describe('Where backups are written: a folder, or s3://bucket/path. Default: beside the state.'),
  keep: count
    .optional()
    .describe(`How many to keep of each kind, and of k3s's own snapshots. Default: ${DEFAULT_KEEP}.`),
  'max-age': orOff(
    parsed(parseDays),
    `From what age the newest backup counts as drift; false for never. Default: ${DEFAULT_MAX_AGE_DAYS}d.`,
  ),
  schedule: cronSchedule
    .optional()
    .describe("When k3s takes its own snapshots, as a cron schedule. Default: k3s's, every 12 hours."),
  s3: section({
    endpoint: parsed(parseEndpoint)
      .optional()
      .describe("The server, unless it is Amazon's. HTTPS, unless it starts with http://."),
    region: parsed(matching(/^[\w-]+$/, 'a region such as eu-west-1'))
      .prefault('us-east-1')
      .describe('The region.'),
    ca: parsed(parseCertificate)
      .optional()
      .describe('The authority of its certificate, in PEM form. Default: the public ones.'),
    'access-key': secret.meta({ secret: true, description: 'The access key.' }),
    'secret-key': secret.meta({ secret: true, description: 'The secret key.' }),
  })
    .optional()
    .describe("The S3 server, for backups.to and for Longhorn's backups."),
});

export type BackupSettings = z.infer<typeof backupsSection>;

export function* backupIssues({ to, s3 }: BackupSettings = {}): Issues {
  if (isS3(to) && !s3) yield issue(['backups', 'to'], 'an S3 target needs backups.s3');
}

export function s3PlaceOf({ to = '', s3 }: BackupSettings = {}): S3Place | undefined {
  return s3 && isS3(to) ? s3Place(to, s3) : undefined;
}

export function holdsBackupSecret(path: Path): boolean {
  return /^backups\.s3\.(access|secret)-key$/.test(path.map(String).join('.'));
}

import { fileURLToPath } from 'node:url';
import type { z } from 'zod';
import { isS3 } from '../backups/settings.ts';
import { formatPath } from '../definitions/entry.ts';
import { isUrl } from '../system/downloads/source.ts';
import { Refusal, type Problem } from '../system/errors.ts';
import { issue, type Issue, type Path } from '../system/fields.ts';
import type { Redactor } from '../system/redaction.ts';
import { concealSettings, withoutReferencedValue } from './conceal.ts';
import { inconsistencies, machineIssues } from './consistency.ts';
import { distributionOf, machineSources } from './definitions.ts';
import { backendUrl, resolvePath } from './file.ts';
import type { Gathered, Given } from './gather.ts';
import { check } from './issues.ts';
import { objectionsToBackend, objectionsToFolder } from './lasting-places.ts';
import { readManifests } from './manifests.ts';
import { fillStackOutputs, type StackOutput } from './references.ts';
import {
  isOffline,
  LIMITS,
  NEED_KUBERNETES,
  settingKeys,
  variableOf,
  type PartialSettings,
  type Settings,
} from './schema.ts';

/** The made-up name of a stack output that has not been read. */
const UNREAD = /^unread-[\w-]+\.invalid$/;
const MACHINE_KEYS = [
  'control-planes',
  'workers',
  ...machineSources.flatMap(({ keys }) => Object.keys({ ...keys.inputs, ...keys.credentials, ...keys.file })),
];

/** The values of the stack references that have been read. */
export type StackValues = ReadonlyMap<StackOutput, unknown>;

/** Checks everything that was given, and throws one Refusal that lists all that is wrong. */
export function loadSettings(gathered: Gathered, stackValues: StackValues, redactor: Redactor): Settings {
  const { given, incomplete } = gathered;
  const parsed: Record<string, unknown> = {};
  const filled = new Map<string, unknown>();
  const issues: Issue[] = [];

  for (const [key, schema] of Object.entries<z.ZodType>(settingKeys)) {
    const source = given.get(key);
    const result = checkKey(schema, key, source, stackValues);
    const reported = (issue: Issue): boolean =>
      source?.brokenAt.some((path) => related(path, issue.path)) ?? incomplete;
    const found = result.issues.slice(0, LIMITS.problems).filter((issue) => !reported(issue));
    issues.push(...found.map((issue) => withoutReferencedValue(issue, source)));
    filled.set(
      key,
      fillStackOutputs(source?.value, (output) => stackValues.get(output) ?? null),
    );
    if (result.value !== undefined) parsed[key] = result.value;
  }
  concealSettings(parsed, given, filled, redactor);
  issues.push(...inconsistencies(withoutUnreadKey(parsed, given), (key) => given.has(key) && !(key in parsed)));
  if (!incomplete && MACHINE_KEYS.every((key) => isAtHand(key, parsed, given, stackValues))) {
    issues.push(...machineIssues(parsed));
  }
  issues.push(...withoutKubernetes(gathered, parsed), ...withoutBackend(gathered, parsed));
  issues.push(...inCleanedFolders(parsed, gathered));

  const locate = ({ path, message }: Issue): Problem => ({
    ...(given.get(String(path[0]))?.placeOf(path) ?? { subject: formatPath(path) }),
    message,
  });
  const located = issues.slice(0, LIMITS.problems).map(locate);
  const problems = [...gathered.problems, ...located, ...(incomplete ? [] : missingPassphrase(gathered))];
  if (problems.length > 0) throw new Refusal(problems.slice(0, LIMITS.problems));
  return withAbsolutePaths(parsed as Settings, given);
}

/** One setting, however wrong the others are. A default is not assumed where the setting may have been unreadable. */
export function salvageSetting<Key extends keyof Settings>(gathered: Gathered, key: Key): Settings[Key] | undefined {
  const source = gathered.given.get(key);
  const unreadable = source ? source.brokenAt.length + source.stackOutputs.length > 0 : gathered.incomplete;
  return unreadable ? undefined : (checkKey(settingKeys[key], key, source, new Map()).value as Settings[Key]);
}

/**
 * A stack output that has not been read stands as a made-up name, which fits an address or a text. Where that does not
 * fit, and for a whole setting that may be missing, it is left out. Nothing is held against the user for either.
 */
function checkKey(
  schema: z.ZodType,
  key: string,
  source: Given | undefined,
  values: StackValues,
): { value?: unknown; issues: Issue[] } {
  const unread = source?.stackOutputs.filter((output) => !values.has(output)) ?? [];
  const attempt = (leftOut: readonly StackOutput[]): ReturnType<typeof check> => {
    const standIn = (output: StackOutput): unknown =>
      leftOut.includes(output) ? undefined : `unread-${key}-${unread.indexOf(output) + 1}.invalid`;
    const filled = fillStackOutputs(source?.value, (output) =>
      values.has(output) ? values.get(output) : standIn(output),
    );
    if (key !== 'manifests') return check(schema, filled, [key]);
    const read = readManifests(filled, source?.folder ?? '');
    return read.issues.length > 0 ? { issues: read.issues } : check(schema, read.value, [key]);
  };
  const concerns = (issue: Issue, output: StackOutput): boolean => related(issue.path, output.path);

  const first = attempt(unread.filter(({ path }) => path.length === 1 && key !== 'control-planes'));
  const misfits = unread.filter((output) => first.issues.some((issue) => concerns(issue, output)));
  if (misfits.length === 0) return first;
  const second = attempt(misfits);
  return { ...second, issues: second.issues.filter((issue) => !misfits.some((output) => concerns(issue, output))) };
}

/** Either it is not given, or it has passed with every stack output in it read. */
function isAtHand(key: string, parsed: object, given: Gathered['given'], values: StackValues): boolean {
  const source = given.get(key);
  return (
    !source ||
    (key in parsed && source.brokenAt.length === 0 && source.stackOutputs.every((output) => values.has(output)))
  );
}

function withoutKubernetes({ command = 'up' }: Gathered, { distribution }: PartialSettings): Issue[] {
  return issue(
    ['distribution'],
    distribution === 'none' && NEED_KUBERNETES.includes(command),
    `is none, so there is no cluster for ${command}`,
  );
}

function withoutBackend({ command = 'up', given }: Gathered, settings: PartialSettings): Issue[] {
  const { title, needsSecretsToConnect } = distributionOf(settings);
  return issue(
    ['state-backend'],
    needsSecretsToConnect && !isOffline(command) && !given.has('state-backend'),
    `is required on ${title}: the state holds the only way into the nodes, so choose a place that outlives the runner's disk`,
  );
}

function related(one: Path, other: Path): boolean {
  return one.slice(0, other.length).every((part, index) => part === other[index]);
}

/** A key cannot be judged without a passphrase that was given but is not at hand. */
function withoutUnreadKey(parsed: PartialSettings, given: Gathered['given']): PartialSettings {
  const pending = given.has('ssh-key-passphrase') && parsed['ssh-key-passphrase'] === undefined;
  return pending ? { ...parsed, 'ssh-private-key': undefined } : parsed;
}

function missingPassphrase({ command, given }: Gathered): Problem[] {
  if (command === undefined || isOffline(command) || given.has('state-passphrase')) return [];
  const message =
    `is required by ${command}: it encrypts the cluster's secrets in state. Choose one and keep it. ` +
    `Give it as an input, in ${variableOf('state-passphrase')} or with --state-passphrase-file.`;
  return [{ subject: 'state-passphrase', message }];
}

/** A place that another stack has yet to tell is checked once it has been read. */
function inCleanedFolders(settings: PartialSettings, { given, cleanedFolders }: Gathered): Issue[] {
  const { backups: { to } = {}, 'state-backend': backend } = settings;
  const folderOf = (key: string): string => given.get(key)?.folder ?? '';
  const isKnown = (place: string | undefined): place is string => place !== undefined && !UNREAD.test(place);
  const ofState = isKnown(backend) ? objectionsToBackend(backend, folderOf('state-backend'), cleanedFolders) : [];
  const ofBackups =
    isKnown(to) && !isS3(to) ? objectionsToFolder(folderPath(to, folderOf('backups')), cleanedFolders) : [];
  return [
    ...ofState.map((message) => ({ path: ['state-backend'], message })),
    ...ofBackups.map((message) => ({ path: ['backups', 'to'], message })),
  ];
}

function withAbsolutePaths(settings: Settings, given: Gathered['given']): Settings {
  const { mirror, backups, 'state-backend': backend } = settings;
  const folderOf = (key: string): string => given.get(key)?.folder ?? '';
  return {
    ...settings,
    mirror:
      mirror === undefined || isUrl(mirror)
        ? mirror
        : resolvePath(folderOf('mirror'), mirror.replace(/^file:\/\//, '')),
    backups:
      backups?.to === undefined || isS3(backups.to)
        ? backups
        : { ...backups, to: folderPath(backups.to, folderOf('backups')) },
    'state-backend': backend === undefined ? undefined : backendUrl(backend, folderOf('state-backend')),
  };
}

function folderPath(place: string, folder: string): string {
  return place.startsWith('file://') ? fileURLToPath(backendUrl(place, folder)) : resolvePath(folder, place);
}

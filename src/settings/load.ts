// Checks what the user gave against the schema, and the settings against each other.
import type { z } from 'zod';
import { Refusal } from '../system/errors.ts';
import { issue, type Issue, type Issues, type Path } from '../system/fields.ts';
import type { Redactor } from '../system/redaction.ts';
import { inconsistencies, machineIssues } from './consistency.ts';
import { distributionOf, machineSources } from './definitions.ts';
import { located, type CollectedSettings, type RawSetting } from './collect.ts';
import { check } from './issues.ts';
import { cleanedFolderIssues, withAbsolutePaths } from './paths.ts';
import { readManifests } from './manifests.ts';
import { registerSecrets, withoutReferencedValue } from './redact.ts';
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

const MACHINE_KEYS = [
  'control-planes',
  'workers',
  ...machineSources.flatMap(({ keys }) => Object.keys({ ...keys.inputs, ...keys.credentials, ...keys.file })),
];

/** The values of the stack references that have been read. */
type StackValues = ReadonlyMap<StackOutput, unknown>;

/** Throws one Refusal that lists every problem. */
export function loadSettings(collected: CollectedSettings, stackValues: StackValues, redactor: Redactor): Settings {
  const { given, incomplete } = collected;
  const parsed: Record<string, unknown> = {};
  const filled = new Map<string, unknown>();
  const issues: Issue[] = [];
  const valueOrNull = (output: StackOutput): unknown => stackValues.get(output) ?? null;

  for (const [key, schema] of Object.entries<z.ZodType>(settingKeys)) {
    const source = given.get(key);
    const result = checkKey(schema, key, source, stackValues);
    const isAlreadyReported = (issue: Issue): boolean =>
      source?.brokenAt.some((path) => overlaps(path, issue.path)) ?? incomplete;
    const found = result.issues.slice(0, LIMITS.problems).filter((issue) => !isAlreadyReported(issue));
    issues.push(...found.map((issue) => withoutReferencedValue(issue, source)));
    filled.set(key, fillStackOutputs(source?.value, valueOrNull));
    if (result.value !== undefined) parsed[key] = result.value;
  }
  registerSecrets(parsed, given, filled, redactor);
  issues.push(...inconsistencies(withoutUnreadKey(parsed, given), (key) => given.has(key) && !(key in parsed)));
  if (!incomplete && MACHINE_KEYS.every((key) => isSettled(key, parsed, given, stackValues))) {
    issues.push(...machineIssues(parsed));
  }
  issues.push(...commandIssues(parsed, collected), ...cleanedFolderIssues(parsed, collected));

  const shown = issues.slice(0, LIMITS.problems).map((one) => located(one, given.get(String(one.path[0]))));
  const problems = [...collected.problems, ...shown];
  if (problems.length > 0) throw new Refusal(problems.slice(0, LIMITS.problems));
  return withAbsolutePaths(parsed as Settings, collected);
}

/** Reads one setting even if others are invalid. Undefined, and not its default, if it may have been unreadable. */
export function settingIfValid<Key extends keyof Settings>(
  collected: CollectedSettings,
  key: Key,
): Settings[Key] | undefined {
  const source = collected.given.get(key);
  const unreadable = source ? source.brokenAt.length + source.stackOutputs.length > 0 : collected.incomplete;
  return unreadable ? undefined : (checkKey(settingKeys[key], key, source, new Map()).value as Settings[Key]);
}

/**
 * A stack output that has not been read is replaced by a placeholder that is valid as an address or a text. If the
 * placeholder does not fit, or stands for a whole optional setting, the value is left out. Neither case is an issue.
 */
function checkKey(
  schema: z.ZodType,
  key: string,
  source: RawSetting | undefined,
  values: StackValues,
): { value?: unknown; issues: Issue[] } {
  const unread = source?.stackOutputs.filter((output) => !values.has(output)) ?? [];
  const attempt = (leftOut: readonly StackOutput[]): ReturnType<typeof check> => {
    const placeholder = (output: StackOutput): unknown =>
      leftOut.includes(output) ? undefined : `unread-${key}-${unread.indexOf(output) + 1}.invalid`;
    const filled = fillStackOutputs(source?.value, (output) =>
      values.has(output) ? values.get(output) : placeholder(output),
    );
    if (key !== 'manifests') return check(schema, filled, [key]);
    const read = readManifests(filled, source?.folder ?? '');
    return read.issues.length > 0 ? { issues: read.issues } : check(schema, read.value, [key]);
  };
  const concerns = (issue: Issue, output: StackOutput): boolean => overlaps(issue.path, output.path);

  const first = attempt(unread.filter(({ path }) => path.length === 1 && key !== 'control-planes'));
  const rejected = unread.filter((output) => first.issues.some((issue) => concerns(issue, output)));
  if (rejected.length === 0) return first;
  const second = attempt(rejected);
  return { ...second, issues: second.issues.filter((issue) => !rejected.some((output) => concerns(issue, output))) };
}

/** Whether the key is absent, or is valid with all its stack outputs read. */
function isSettled(key: string, parsed: object, given: CollectedSettings['given'], values: StackValues): boolean {
  const source = given.get(key);
  return (
    !source ||
    (key in parsed && source.brokenAt.length === 0 && source.stackOutputs.every((output) => values.has(output)))
  );
}

function* commandIssues(settings: PartialSettings, { command, given, incomplete }: CollectedSettings): Issues {
  if (command === undefined || isOffline(command)) return;
  const { title, needsSecretsToConnect } = distributionOf(settings);
  if (settings.distribution === 'none' && NEED_KUBERNETES.includes(command)) {
    yield issue(['distribution'], `is none, so there is no cluster for ${command}`);
  }
  if (needsSecretsToConnect && !given.has('state-backend')) {
    const reason = "the state holds the only way into the nodes, so choose a place that outlives the runner's disk";
    yield issue(['state-backend'], `is required on ${title}: ${reason}`);
  }
  if (!incomplete && !given.has('state-passphrase')) {
    const reason = "it encrypts the cluster's secrets in state. Choose one and keep it";
    const advice = `Give it as an input, in ${variableOf('state-passphrase')} or with --state-passphrase-file.`;
    yield issue(['state-passphrase'], `is required by ${command}: ${reason}. ${advice}`);
  }
}

/** Whether one path starts with the other. */
function overlaps(one: Path, other: Path): boolean {
  return one.slice(0, other.length).every((part, index) => part === other[index]);
}

/** The SSH key cannot be checked while its passphrase is given but has not been read. */
function withoutUnreadKey(parsed: PartialSettings, given: CollectedSettings['given']): PartialSettings {
  const pending = given.has('ssh-key-passphrase') && parsed['ssh-key-passphrase'] === undefined;
  return pending ? { ...parsed, 'ssh-private-key': undefined } : parsed;
}

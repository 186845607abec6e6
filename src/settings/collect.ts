// Collects each key's raw value. By precedence: the library's `settings`, an input, its variable, the file.
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { z } from 'zod';
import { isRecord } from '../system/collections.ts';
import { messageOf, Refusal, warning, type Finding, type Problem } from '../system/errors.ts';
import { formatPath, issue, type Issue, type Issues, type Path } from '../system/fields.ts';
import type { Redactor } from '../system/redaction.ts';
import { parseSettingsFile, placeIn, readText, resolvePath, type Place, type SettingsFile } from './file.ts';
import { check, unknownKey } from './issues.ts';
import { LITERAL_SECRET, resolveReferences, type Resolved } from './references.ts';
import {
  inputs,
  isOffline,
  isSecretInput,
  isSwitchedOff,
  LIMITS,
  runInputs,
  settingKeys,
  variableOf,
  type CommandName,
} from './schema.ts';

const DEFAULT_FILE = 'cluster.yaml';
const NO_REFERENCES = { stackOutputs: [], referencedAt: [], brokenAt: [] };
const LOGIN_KEYS = ['state-backend', 'state-passphrase', 'ssh-private-key', 'ssh-key-passphrase', 'sudo-password'];

export interface Input {
  readonly name: string;
  readonly text: string;
  /** What to call it in a message, such as "--workers". */
  readonly label: string;
}

/** What the action, the command line or the library was called with. */
export interface Invocation {
  readonly inputs: readonly Input[];
  /** Settings that a program gives, written as in the file but with secrets as plain values. They override all others. */
  readonly settings?: Readonly<Record<string, unknown>>;
  readonly problems: readonly Problem[];
  readonly environment: NodeJS.ProcessEnv;
  readonly folder: string;
  /** Folders that are emptied between jobs, such as the checkout. */
  readonly cleanedFolders?: readonly string[];
}

/** One key's value with its offline references read, before it is checked. */
export interface RawSetting extends Resolved {
  /** The folder that its paths are relative to. */
  readonly folder: string;
  readonly placeOf: (path: Path) => Place;
}

export interface CollectedSettings {
  readonly command: CommandName | undefined;
  readonly confirm: readonly string[];
  readonly nodes: readonly string[];
  readonly snapshot: string | undefined;
  /** Where the settings file is, or would be. */
  readonly file: string;
  /** The settings file's folder, or else the current folder. */
  readonly folder: string;
  readonly cleanedFolders: readonly string[];
  /** The variables from which the file reads the state's backend and passphrase, or the SSH credentials. */
  readonly loginVariables: readonly string[];
  readonly given: ReadonlyMap<string, RawSetting>;
  readonly problems: readonly Problem[];
  readonly findings: readonly Finding[];
  /** The file exists but is unreadable, so it may have keys that seem to be missing. */
  readonly incomplete: boolean;
}

export function collectSettings(invocation: Invocation, redactor: Redactor): CollectedSettings {
  const { environment, folder } = invocation;
  const problems = [...invocation.problems];
  const given = new Map<string, RawSetting>();

  const filled = [...inputsInVariables(environment), ...invocation.inputs].filter((input) => !isBlank(input));
  for (const { name, text, label: subject } of filled) {
    if (isSecretInput(name) && !isSwitchedOff([name], text)) redactor.add(text);
    const source = { ...NO_REFERENCES, value: text, folder, placeOf: () => ({ subject }) };
    if (Object.hasOwn(inputs, name)) given.set(name, source);
    else problems.push({ subject, message: unknownKey(name, Object.keys(inputs), 'input') });
  }

  const report = (issues: readonly Issue[], source?: Pick<RawSetting, 'placeOf'>): void => {
    // Finding a key's line is slow, so issues beyond the limit are dropped first.
    const shown = issues.slice(0, Math.max(LIMITS.problems - problems.length, 0));
    problems.push(...shown.map((one) => located(one, source ?? given.get(String(one.path[0])))));
  };
  const runInput = <T>(name: string, schema: z.ZodType<T>): T | undefined => {
    const { value, issues } = check(schema, given.get(name)?.value, [name]);
    report(issues);
    return value;
  };
  const confirm = runInput('confirm', runInputs.confirm) ?? [];
  const command = runInput('command', runInputs.command);
  const config = runInput('config', runInputs.config);
  const nodes = runInput('nodes', runInputs.nodes);
  const snapshot = runInput('snapshot', runInputs.snapshot);
  if (command !== undefined && !isOffline(command)) report([...runInputIssues(command, nodes, snapshot)]);

  const before = problems.length;
  const fileName = config ?? DEFAULT_FILE;
  const file = readFile(config, folder, problems);
  const fileFolder = file ? dirname(resolvePath(folder, file.name)) : folder;
  const incomplete = problems.length > before;
  const placeOf = (path: Path): Place => {
    const place = placeIn(fileName, file?.lineOf(path));
    return { ...place, subject: `${place.subject}: ${formatPath(path)}` };
  };
  const addSettings = (content: object, source: Pick<RawSetting, 'folder' | 'placeOf'>, isProgram: boolean): void => {
    for (const [key, written] of Object.entries(content)) {
      const message = problems.length < LIMITS.problems ? unknownKeyProblem(key) : undefined;
      if (message) report([{ path: [key], message }], source);
      if (!Object.hasOwn(settingKeys, key) || (written ?? '') === '') continue;

      const { issues, ...resolved } = resolveReferences(written, [key], {
        environment,
        folder: source.folder,
        redactor,
        sources: file?.sources,
        allowsPlainSecrets: isProgram,
      });
      const isOverridden = given.has(key) && !isProgram;
      // The references of an overridden setting need not resolve, but a secret in the file is still an error.
      report(isOverridden ? issues.filter(({ message }) => message === LITERAL_SECRET) : issues, source);
      if (!isOverridden) given.set(key, { ...resolved, ...source });
    }
  };
  const placeInProgram = (path: Path): Place => ({ subject: `settings.${formatPath(path)}` });
  addSettings(invocation.settings ?? {}, { folder, placeOf: placeInProgram }, true);
  addSettings(file?.content ?? {}, { folder: fileFolder, placeOf }, false);
  return {
    command,
    confirm,
    nodes: nodes ?? [],
    snapshot,
    file: resolvePath(folder, fileName),
    folder: fileFolder,
    cleanedFolders: invocation.cleanedFolders ?? [],
    loginVariables: LOGIN_KEYS.flatMap((key) => variableIn(file?.content[key])),
    given,
    problems,
    findings: unknownVariables(environment),
    incomplete,
  };
}

/** Every input as its HOMELAB_K8S_ variable gives it. An unset variable gives an empty text. */
export function inputsInVariables(environment: NodeJS.ProcessEnv): Input[] {
  return Object.keys(inputs).map((name) => {
    const label = variableOf(name);
    return { name, label, text: environment[label] ?? '' };
  });
}

export function located({ path, message }: Issue, source: Pick<RawSetting, 'placeOf'> | undefined): Problem {
  return { ...(source?.placeOf(path) ?? { subject: formatPath(path) }), message };
}

function variableIn(value: unknown): string[] {
  return isRecord(value) && typeof value.env === 'string' ? [value.env] : [];
}

/** Whether an input is empty or holds only comments. A secret may look like a comment, and is then not blank. */
function isBlank({ name, text }: Input): boolean {
  const blank = isSecretInput(name) ? /^$/ : /^(#( |$)|$)/;
  return text.split('\n').every((line) => blank.test(line.trim()));
}

/** An input that the command would ignore is refused: `up` must not change all nodes when a few were named. */
function* runInputIssues(command: CommandName, nodes?: readonly string[], snapshot?: string): Issues {
  if (command === 'rebuild' && nodes?.length === 0) {
    yield issue(['nodes'], 'is required by rebuild: name the nodes to wipe, or give all');
  }
  if (command !== 'rebuild' && nodes?.length) yield issue(['nodes'], `is for rebuild, not for ${command}`);
  if (nodes?.includes('all') && nodes.length > 1) yield issue(['nodes'], 'expected either all, or names');
  if (command !== 'restore' && snapshot) yield issue(['snapshot'], `is for restore, not for ${command}`);
}

function readFile(named: string | undefined, folder: string, problems: Problem[]): SettingsFile | undefined {
  const name = named ?? DEFAULT_FILE;
  const path = resolvePath(folder, name);
  try {
    return named !== undefined || existsSync(path) ? parseSettingsFile(name, readText(path)) : undefined;
  } catch (error) {
    problems.push(...(error instanceof Refusal ? error.problems : [{ ...placeIn(name), message: messageOf(error) }]));
    return undefined;
  }
}

function unknownKeyProblem(key: string): string | undefined {
  // A key under x- is the user's own, as a place for YAML anchors.
  if (Object.hasOwn(settingKeys, key) || key.startsWith('x-')) return undefined;
  if (Object.hasOwn(runInputs, key)) return 'belongs to one run; give it as an input or on the command line';
  return unknownKey(key, Object.keys(settingKeys));
}

function unknownVariables(environment: NodeJS.ProcessEnv): Finding[] {
  const prefix = variableOf('');
  const known = Object.keys(inputs).map(variableOf);
  return Object.keys(environment)
    .filter((name) => name.startsWith(prefix) && !known.includes(name))
    .map((name) =>
      warning(name, `is ignored: ${unknownKey(name.slice(prefix.length), Object.keys(inputs), 'setting')}`),
    );
}

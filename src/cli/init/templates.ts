// The files of a starter repository, made from the answers.
import { stringify } from 'yaml';
import { z } from 'zod';
import { distributionOf, type AnyDistribution } from '../../settings/definitions.ts';
import { LITERAL_SECRET, resolveReferences } from '../../settings/references.ts';
import { isSecretInput, isSwitchedOff, LIMITS, settingKeys } from '../../settings/schema.ts';
import { refuse } from '../../system/errors.ts';
import { formatPath, listOf, switched, unquote } from '../../system/fields.ts';
import { Redactor } from '../../system/redaction.ts';
import { quote } from '../../system/shell.ts';

export const SETTINGS_FILE = 'cluster.yaml';
export const WORKFLOWS = ['deploy.yml', 'rebuild.yml', 'drift.yml', 'backup.yml'];
/** The values in the workflows of examples/. */
export const DEFAULTS = { action: 'org/homelab-k8s@v1', runner: 'self-hosted' };

/** The secrets that the workflows in examples/ pass. */
const DEFAULT_SECRETS = ['ssh-private-key', 'state-passphrase'];
const LISTS = ['control-planes', 'workers', 'load-balancer-pool'];

export interface Answer {
  readonly name: string;
  readonly text: string;
  /** The file that a secret was read from. */
  readonly file?: string;
}

export interface Choices {
  readonly answers: readonly Answer[];
  /** OWNER/NAME@REF */
  readonly action: string;
  readonly runner: string;
}

export function answerTo(key: string, answers: readonly Answer[]): string | undefined {
  const text = answers.find(({ name }) => name === key)?.text;
  return text ? unquote(text) : undefined;
}

export function distributionIn(answers: readonly Answer[]): AnyDistribution {
  return distributionOf({ distribution: answerTo('distribution', answers)?.toLowerCase() });
}

/** A URL with a password in it must not be committed either. */
function isSecret({ name, text }: Answer): boolean {
  if (isSecretInput(name)) return !isSwitchedOff([name], text);
  return /^\w+:\/\/[^:/@]*:[^/]*@/.test(unquote(text));
}

function secretNameOf(input: string): string {
  return input === 'ssh-private-key' ? 'SSH_KEY' : input.toUpperCase().replaceAll('-', '_');
}

function otherSecrets(answers: readonly Answer[]): string[] {
  return answers.filter((answer) => isSecret(answer) && !DEFAULT_SECRETS.includes(answer.name)).map(({ name }) => name);
}

/** Without a file, gh asks for the value. Its prompt takes one line, so a key always comes from a file. */
export function secretCommands({ answers }: Choices): string[] {
  const needed = distributionIn(answers).usesSsh ? DEFAULT_SECRETS : ['state-passphrase'];
  return [...needed, ...otherSecrets(answers)].map((input) => {
    const file = answers.find(({ name }) => name === input)?.file;
    const fallback = input === 'ssh-private-key' ? ' < ~/.ssh/id_ed25519' : '';
    return `gh secret set ${secretNameOf(input)}${file === undefined ? fallback : ` < ${quote(file)}`}`;
  });
}

function valueOf({ name, text }: Answer): unknown {
  if (LISTS.includes(name)) return listOf(z.unknown(), LIMITS.nodes).parse(text);
  const isSwitch = ['longhorn', 'cert-manager', 'fail-on-drift'].includes(name) || /^false$/i.test(text);
  return isSwitch || isSwitchedOff([name], text) ? switched(text) : unquote(text);
}

export function settingsFile(choices: Choices): string {
  const answers = Object.keys(settingKeys).flatMap((key) => choices.answers.filter(({ name }) => name === key));
  const settings = Object.fromEntries(answers.filter((one) => !isSecret(one)).map((one) => [one.name, valueOf(one)]));
  // An answer may hold a nested secret, such as in a node's k3s keys.
  const context = { environment: {}, folder: '', redactor: new Redactor(), allowsPlainSecrets: false };
  const secret = resolveReferences(settings, [], context).issues.find(({ message }) => message === LITERAL_SECRET);
  if (secret) refuse(formatPath(secret.path), secret.message);
  const header = [
    `yaml-language-server: $schema=https://raw.githubusercontent.com/${choices.action.replace('@', '/')}/cluster.schema.json`,
    'The workflows need these secrets:',
    ...secretCommands(choices).flatMap((command) => command.split(/\r\n?|\n/).map((line) => `  ${line}`)),
  ];
  return `${header.map((line) => `# ${line}\n`).join('')}\n${stringify(settings, { lineWidth: 0 })}`;
}

/** One of examples/workflows, with the user's action, runner and secrets. */
export function workflowFrom(example: string, { answers, action, runner }: Choices): string {
  const inputs = otherSecrets(answers).map((name) => `${name}: \${{ secrets.${secretNameOf(name)} }}\n`);
  return (distributionIn(answers).usesSsh ? example : example.replace(/^ +ssh-private-key: .*\n/gm, ''))
    .replaceAll(`uses: ${DEFAULTS.action}`, `uses: ${action}`)
    .replaceAll(`runs-on: ${DEFAULTS.runner}`, `runs-on: ${stringify(runner).trim()}`)
    .replace(/^( +)state-passphrase: .*\n/gm, (line, indent: string) => [line, ...inputs].join(indent));
}

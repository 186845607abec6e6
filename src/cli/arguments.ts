import { Command, CommanderError, Option } from 'commander';
import { z } from 'zod';
import { readText, resolvePath } from '../settings/file.ts';
import type { Input, Invocation } from '../settings/collect.ts';
import { unknownKey } from '../settings/issues.ts';
import { COMMANDS, inputs, isSecretInput, variableOf, withDefault } from '../settings/schema.ts';
import { clashes } from '../system/collections.ts';
import { messageOf, type Problem } from '../system/errors.ts';

export interface Arguments {
  readonly invocation: Invocation;
  readonly json: boolean;
  readonly debug: boolean;
  readonly kubeconfigPath: string | undefined;
  /** Every flag as it was given, by commander's name for it. */
  readonly options: Readonly<Record<string, string | undefined>>;
}

const FLAGGED_INPUTS = Object.entries(inputs).filter(([name]) => name !== 'command');

function optionFor(name: string, description = ''): Option {
  // A secret has no flag that takes its value, which would show in the list of processes.
  return isSecretInput(name)
    ? new Option(`--${name}-file <path>`, `A file that holds ${name}. ${description}`)
    : new Option(`--${name} <value>`, description);
}

function program(): Command {
  const all = { init: 'write a starter repository into the current folder; command line only', ...COMMANDS };
  const commands = Object.entries(all).map(([name, does]) => `  ${name.padEnd(12)}${does}`);
  const variables = `Each setting --some-name is also the variable ${variableOf('some-name')}; see docs/settings.md.`;
  const command = new Command('homelab-k8s')
    .description('Builds a highly available Kubernetes cluster, and keeps it that way.')
    .usage('[command] [options]\n       homelab-k8s --version')
    .option('--json', 'Print one report object on standard output.')
    .option('--kubeconfig-path <path>', 'Write the kubeconfig to this file.')
    .option('--debug', 'Show stack traces.')
    .addHelpText('after', `\nCommands (default: up):\n${commands.join('\n')}\n\n${variables}`)
    .allowUnknownOption()
    .allowExcessArguments()
    .configureOutput({ outputError: () => undefined })
    .exitOverride();
  for (const [name, schema] of FLAGGED_INPUTS) {
    const fallback: unknown = schema instanceof z.ZodPrefault ? schema.def.defaultValue : undefined;
    command.addOption(optionFor(name, withDefault(schema.description ?? '', fallback)));
  }
  return command;
}

/** Returns nothing if it has only printed the help. */
export function parseArguments(
  words: readonly string[],
  environment: NodeJS.ProcessEnv,
  folder: string,
  moreOptions: readonly Option[] = [],
): Arguments | undefined {
  const command = program();
  for (const option of moreOptions) command.addOption(option);
  const given: Input[] = [];
  const problems: Problem[] = [];
  const seen: string[] = [];
  for (const option of command.options.filter(({ required }) => required)) {
    command.on(`option:${option.name()}`, () => seen.push(`--${option.name()}`));
  }
  try {
    command.parse(words, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return undefined;
    problems.push({ subject: 'arguments', message: messageOf(error).replace(/^error: /, '') });
  }
  // Keeping only the last --workers would silently drop nodes.
  for (const [subject] of clashes(seen, (flag) => flag)) {
    problems.push({ subject, message: 'is given more than once; give it once, and separate a list by commas' });
  }

  const options = command.opts<Record<string, string | undefined>>();
  for (const [name] of FLAGGED_INPUTS) {
    const option = optionFor(name);
    const [label = '', value] = [option.long, options[option.attributeName()]];
    try {
      if (value) given.push({ name, label, text: isSecretInput(name) ? readText(resolvePath(folder, value)) : value });
    } catch (error) {
      // The value is not repeated: it may be the secret itself, given by mistake.
      const [cause = ''] = messageOf(error).split(',');
      problems.push({ subject: label, message: `expected a file that holds the secret, but ${cause}` });
    }
  }

  const [first, ...rest] = command.args;
  const named = first !== undefined && !first.startsWith('-');
  if (named) given.push({ name: 'command', label: 'command', text: first });
  problems.push(...problemsWithExtraWords(named ? rest : command.args, command));

  const kubeconfigPath = options.kubeconfigPath ? resolvePath(folder, options.kubeconfigPath) : undefined;
  const invocation = { inputs: given, problems, environment, folder };
  return { invocation, json: 'json' in options, debug: 'debug' in options, kubeconfigPath, options };
}

function problemsWithExtraWords(words: readonly string[], command: Command): Problem[] {
  const flags = command.options.map(({ long = '' }) => long);
  // What follows a secret's name is the secret, even if it looks like a flag.
  const followsSecret = (index: number): boolean => isSecretInput(words[index - 1]?.slice(2) ?? '');
  const unknown = words
    .filter((word, index) => /^--?[a-z]/i.test(word) && !followsSecret(index))
    .map((word) => word.split('=')[0] ?? '');
  if (unknown.length === 0 && words.length > 0) {
    const message = 'there are words after the command; separate a list by commas, or put it in quotes';
    return [{ subject: 'arguments', message }];
  }
  return unknown.map((flag) => ({
    subject: flag,
    message: isSecretInput(flag.slice(2))
      ? `a secret must not be on the command line; use ${flag}-file or ${variableOf(flag.slice(2))}`
      : unknownKey(flag, flags, 'flag'),
  }));
}

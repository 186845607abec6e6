import type { Input, Invocation } from '../settings/collect.ts';
import { variableOf } from '../settings/schema.ts';
import { bare } from '../system/fields.ts';

const COMMAND_LINE_ONLY: Readonly<Record<string, string>> = {
  init: 'run `homelab-k8s init` in a clone of your repository',
  shell: 'use `command: kubeconfig`, and then a `run` step',
};

/** Includes unknown inputs, so that they are refused: the runner only warns about a misspelt one. */
function inputsIn(environment: NodeJS.ProcessEnv): Input[] {
  return Object.entries(environment).flatMap(([variable, text = '']) => {
    const name = /^INPUT_(.+)/.exec(variable)?.[1]?.toLowerCase();
    return name ? [{ name, text, label: `input ${name}` }] : [];
  });
}

export function invocationIn(environment: NodeJS.ProcessEnv, folder: string): Invocation {
  const cleanedFolders = [environment.GITHUB_WORKSPACE, environment.RUNNER_TEMP].flatMap((path) => path ?? []);
  const invocation = { inputs: inputsIn(environment), problems: [], environment, folder, cleanedFolders };
  const given = [environment.INPUT_COMMAND, environment[variableOf('command')]].find((text) => text?.trim());
  const command = bare(given ?? '').toLowerCase();
  if (!Object.hasOwn(COMMAND_LINE_ONLY, command)) return invocation;

  // The other settings are still checked, so that every problem is reported at once.
  const message = `${command} is for the command line only; ${COMMAND_LINE_ONLY[command] ?? ''}`;
  const inputs = [...invocation.inputs, { name: 'command', text: 'validate', label: 'input command' }];
  return { ...invocation, inputs, problems: [{ subject: 'input command', message }] };
}

// Runs an after-up hook with Pulumi's command plugin. The plugin passes on its whole environment, so this tool's secrets
// have to be taken out of it.
import { randomUUID } from 'node:crypto';
import { Command, type CommandArgs } from '@pulumi/command/local/command.js';
import { secret, type CustomResourceOptions } from '@pulumi/pulumi';
import { inputs, variableOf } from '../settings/schema.ts';
import type { StackRef } from './workspace.ts';

/** Every input, since a URL may hold a password too, and the token that GitHub's runner gives only to actions. */
const TOOL_VARIABLES = [
  ...Object.keys(inputs).flatMap((name) => [`INPUT_${name.toUpperCase()}`, variableOf(name)]),
  'ACTIONS_RUNTIME_TOKEN',
];

export interface HookOptions {
  readonly hookFolder: string;
  /** The variables from which the settings read the state's and SSH's credentials. Hooks do not get them. */
  readonly loginVariables: readonly string[];
}

export function declareHook(
  { run, workspace, loginVariables }: StackRef & HookOptions,
  name: string,
  script: string,
  options: CustomResourceOptions,
): Command {
  const userVariables = Object.keys(process.env).filter((variable) => !(variable in workspace.environment));
  return new Command(name, hookInputs(script, userVariables, loginVariables), {
    ...options,
    additionalSecretOutputs: ['stdin', 'stdout', 'stderr'],
    customTimeouts: { create: `${Math.ceil(run.timeoutMs / 1000)}s` },
  });
}

export function hookInputs(
  script: string,
  userVariables: readonly string[],
  withheld: readonly string[] = [],
): CommandArgs {
  // Pulumi sets variables of its own as it runs, so every PULUMI_ variable that is not the user's is unset.
  const kept = userVariables.filter((name) => /^PULUMI_\w+$/.test(name));
  const unsetPulumi = `for _name in "\${!PULUMI_@}"; do [[ " ${kept.join(' ')} " == *" $_name "* ]] || unset "$_name"; done`;
  // Bash cannot unset a name with a hyphen, as most inputs have, but `env` can.
  const unsetFlags = [...TOOL_VARIABLES, ...withheld].flatMap((name) => ['-u', name]);
  return {
    interpreter: ['env', ...unsetFlags, 'bash', '-eo', 'pipefail', '-c'],
    create: `${unsetPulumi}; cd "$HOMELAB_K8S_HOOK_FOLDER"; eval "$(cat)"`,
    // The script may hold secrets. Any local user can read a command line, and the plugin quotes it on a failure.
    stdin: secret(script),
    addPreviousOutputInEnv: false,
    // The plan has decided that the hook runs, even if the state still has it from an earlier run.
    triggers: [randomUUID()],
  };
}

/** Drops the plugin's quotation of `create` from a failure, since the user did not write it. */
export function withoutHookRunner(message: string): string {
  return message.replace(/ running "for _name in .*":$/m, '');
}

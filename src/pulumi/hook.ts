// How the command plugin runs an after-up hook. It hands on its whole environment, which holds the tool's secrets.
import type { CommandArgs } from '@pulumi/command/local/command.js';
import { secret } from '@pulumi/pulumi';
import { inputs, variableOf } from '../settings/schema.ts';

/** Every input, since a URL may hold a password too, and the token that GitHub's runner gives only to actions. */
const TOOL_VARIABLES = [
  ...Object.keys(inputs).flatMap((name) => [`INPUT_${name.toUpperCase()}`, variableOf(name)]),
  'ACTIONS_RUNTIME_TOKEN',
];

/** `userVariables` names the variables that the run was started with and has left alone. */
export function hookInputs(
  script: string,
  userVariables: readonly string[],
  withheld: readonly string[] = [],
): CommandArgs {
  // Pulumi sets variables of its own as it runs, so all with its prefix go, except the user's.
  const kept = userVariables.filter((name) => /^PULUMI_\w+$/.test(name));
  const unsetPulumi = `for _name in "\${!PULUMI_@}"; do [[ " ${kept.join(' ')} " == *" $_name "* ]] || unset "$_name"; done`;
  return {
    // Bash cannot unset a name with a hyphen, as most inputs have, but `env` can.
    interpreter: [
      'env',
      ...[...TOOL_VARIABLES, ...withheld].flatMap((name) => ['-u', name]),
      'bash',
      '-eo',
      'pipefail',
      '-c',
    ],
    create: `${unsetPulumi}; cd "$HOMELAB_K8S_HOOK_FOLDER"; eval "$(cat)"`,
    // The script may hold secrets. Any local user can read a command line, and the plugin quotes it on a failure.
    stdin: secret(script),
    addPreviousOutputInEnv: false,
  };
}

/** Drops the plugin's quotation of `create` from a failure, since the user did not write it. */
export function withoutHookRunner(message: string): string {
  return message.replace(/ running "for _name in .*":$/m, '');
}

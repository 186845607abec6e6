// Runs an after-up hook as the command plugin does: its interpreter and text as one command line, with its whole environment.
import { spawnSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { isSecret, output, type Output } from '@pulumi/pulumi';
import { collectSettings } from '../../src/settings/collect.ts';
import { hookInputs, withoutHookRunner } from '../../src/pulumi/hook.ts';
import { Redactor } from '../../src/system/redaction.ts';
import { scratchFolder } from '../support/scratch.ts';

async function runHook(
  script: string,
  variables: Record<string, string> = {},
  userVariables: string[] = [],
  withheld: readonly string[] = [],
) {
  const { interpreter, create, stdin } = hookInputs(script, userVariables, withheld);
  const [program = '', ...words] = [...(interpreter as string[]), create as string];
  const input = await new Promise<string | undefined>((resolve) => output(stdin).apply(resolve));
  const folder = scratchFolder({ 'beside.txt': 'found' });
  const env = { PATH: process.env.PATH, HOME: folder, HOMELAB_K8S_HOOK_FOLDER: folder, ...variables };
  return spawnSync(program, words, { env, input, encoding: 'utf8' });
}

test("a hook gets KUBECONFIG and the user's variables, and none of the tool's inputs or Pulumi settings", async () => {
  const users = { KUBECONFIG: 'mine', GITHUB_TOKEN: 'mine', INPUT_FILE: 'mine', PULUMI_ACCESS_TOKEN: 'mine' };
  const tools = [
    ...['PULUMI_CONFIG_PASSPHRASE', 'PULUMI_BACKEND_URL', 'PULUMI_HOME', 'PULUMI_AUTOMATION_API'],
    ...['INPUT_SSH-PRIVATE-KEY', 'INPUT_STATE-PASSPHRASE', 'INPUT_PROXMOX-API-TOKEN', 'INPUT_STATE-BACKEND'],
    ...['HOMELAB_K8S_SSH_PRIVATE_KEY', 'HOMELAB_K8S_STATE_PASSPHRASE', 'HOMELAB_K8S_MIRROR', 'ACTIONS_RUNTIME_TOKEN'],
  ];
  const variables = { ...users, ...Object.fromEntries(tools.map((name) => [name, 'withheld'])) };
  const { stdout } = await runHook('env', variables, Object.keys(users));
  expect(stdout).not.toContain('withheld');
  expect(stdout.split('\n')).toEqual(expect.arrayContaining(Object.keys(users).map((name) => `${name}=mine`)));
});

test("a hook does not get the variable from which the settings read the state's passphrase", async () => {
  const environment = { MY_PASSPHRASE: 'withheld', MINE: 'mine' };
  const folder = scratchFolder({ 'cluster.yaml': 'state-passphrase: { env: MY_PASSPHRASE }' });
  const { loginVariables } = collectSettings({ inputs: [], problems: [], environment, folder }, new Redactor());
  const { stdout } = await runHook('echo "[$MY_PASSPHRASE] [$MINE]"', environment, [], loginVariables);
  expect(stdout).toBe('[] [mine]\n');
});

test('a hook runs beside the settings file, reads no input, and stops at its first failure', async () => {
  const { status, stdout } = await runHook('cat\ncat beside.txt\nfalse | true\necho unreached');
  expect([status, stdout]).toEqual([1, 'found']);
});

test("a hook's text is a secret, and is on no command line", async () => {
  const { interpreter, create, stdin } = hookInputs('login hunter2', []);
  expect(JSON.stringify([interpreter, create])).not.toContain('hunter2');
  expect(await isSecret(stdin as Output<string>)).toBe(true);
});

test("a hook's failure shows its status and its output", () => {
  const message = `exit status 1: running ${JSON.stringify(hookInputs('false', []).create)}:\nno such pod`;
  expect(withoutHookRunner(message)).toBe('exit status 1:\nno such pod');
});

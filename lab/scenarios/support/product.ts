// The committed bundle, run as a user runs it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream, existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect } from '@jest/globals';
import { stringify } from 'yaml';
import { execute } from './lab.ts';

export const KUBECONFIG = `${process.env.HOME}/kubeconfig`;

/** Starts a command in a process group of its own, as a runner does. */
export function begin(command: string, settings: object, env: object = {}) {
  const cwd = mkdtempSync(`${process.env.HOME}/run-`);
  writeFileSync(`${cwd}/cluster.yaml`, stringify(settings));
  const flags = [
    '--json',
    ...(['preview', 'drift', 'backup'].includes(command) ? [] : ['--kubeconfig-path', KUBECONFIG]),
  ];
  // A command that outlived killed tests would write its state into the next lab.
  const words = ['--pdeathsig', 'TERM', 'homelab-k8s', command, ...flags];
  const child = spawn('setpriv', words, { cwd, env: { ...process.env, ...env }, detached: true });

  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));
  // The log stays for debugging until the lab is taken down.
  child.stderr.pipe(createWriteStream(`${cwd}/log`));
  const ended = Promise.all([text(child.stdout), once(child, 'close')]).then(([json, [status]]) => {
    const report = json === '' ? { errors: [], steps: [], findings: [] } : JSON.parse(json);
    const linesOf = (list: { subject: string; message: string }[]) =>
      list.map(({ subject, message }) => `${subject}: ${message}`).join('\n');
    return {
      status,
      log,
      json,
      report,
      errors: linesOf(report.errors),
      findings: linesOf(report.findings),
      steps: report.steps.map(({ subject, verb, status }: Record<string, string>) =>
        ['done', 'planned'].includes(status) ? `${verb} ${subject}` : `${verb} ${subject} (${status})`,
      ),
    };
  });

  return {
    ended,
    signal: (name: NodeJS.Signals) => child.kill(name),
    killGroup: () => process.kill(-Number(child.pid), 'SIGKILL'),
    async says(words: string) {
      while (!log.includes(words)) {
        if (child.exitCode !== null) throw new Error(`${command} ended without saying "${words}":\n${log}`);
        await Promise.race([once(child.stderr, 'data'), ended]);
      }
    },
  };
}

/** Runs a command to its end, and throws its log if the exit code is not `status`. */
export async function expectExit(status: number, command: string, settings: object, env: object = {}) {
  const result = await begin(command, settings, env).ended;
  if (result.status !== status) {
    throw new Error(`${command} exited with ${result.status}, not ${status}:\n${result.errors}\n\n${result.log}`);
  }
  return result;
}

/** Waits until the command logs `words` and `moment` resolves, and then kills it as a dying runner would. */
export async function killAt(words: string, run: ReturnType<typeof begin>, moment = async (): Promise<unknown> => 0) {
  await run.says(words);
  await moment();
  run.killGroup();
  return run.ended;
}

export const confirming = (names: string, env: object = {}) => ({ ...env, HOMELAB_K8S_CONFIRM: names });

export const up = (settings: object, env: object = {}) => expectExit(0, 'up', settings, env);

/** Each of `expected` matches one finding, written as "LAYER REPAIR SUBJECT: MESSAGE", and there is no other drift. */
export async function expectDrift(settings: object, env: object, expected: RegExp[]) {
  const result = await expectExit(2, 'drift', settings, env);
  const found: string[] = result.report.findings.flatMap(
    ({ layer, repair, subject, message }: Record<string, string>) =>
      repair ? [`${layer} ${repair} ${subject}: ${message}`] : [],
  );
  expect({
    missed: expected.filter((pattern) => !found.some((line) => pattern.test(line))),
    unexpected: found.filter((line) => !expected.some((pattern) => pattern.test(line))),
  }).toEqual({ missed: [], unexpected: [] });
  return result;
}

export async function expectNoDrift(settings: object, env: object = {}) {
  const result = await expectExit(0, 'drift', settings, env);
  expect(result.report.drift).toBe(false);
  return result;
}

export function kubectl(args: string, input = '') {
  return execute('kubectl', ['--request-timeout=10s', ...args.split(' ')], { input, env: { KUBECONFIG } });
}

export async function helm(args: string) {
  const archive = `${process.env.LAB_MIRROR_FOLDER}/get.helm.sh/helm-v3.19.0-linux-amd64.tar.gz`;
  const program = `${process.env.HOME}/linux-amd64/helm`;
  if (!existsSync(program)) await execute('tar', ['-xzf', archive, '-C', process.env.HOME ?? '']);
  return execute(program, args.split(' '), { env: { KUBECONFIG } });
}

export const kubeObject = async (what: string) => JSON.parse(await kubectl(`get ${what} --output json`));

export const clusterId = async () => (await kubeObject('namespace/kube-system')).metadata.uid;

export async function readyNodes() {
  const rows = (await kubectl('get nodes --no-headers')).split('\n').map((row) => row.split(/\s+/));
  return rows.filter(([, state]) => state === 'Ready').map(([name]) => name);
}

export const cordonedNodes = () => kubectl('get nodes --field-selector spec.unschedulable=true --output name');

export function runWorkflow(name: string, env: object = {}) {
  const secrets = Object.keys(env).flatMap((secret) => ['--secret', secret]);
  return execute('run-workflow', [`lab/scenarios/workflows/${name}.yml`, ...secrets], { env });
}

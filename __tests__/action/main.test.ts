import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { annotate } from '../../src/action/log.ts';
import { post } from '../../src/action/post.ts';
import { printedBy } from '../support/printed.ts';
import { afterThisTest, scratchFolder, setVariables } from '../support/scratch.ts';
import { step } from '../support/step.ts';

test('validate reads inputs and the file, and publishes outputs, a report and a summary', async () => {
  const { exitCode, outputs, summary, report } = await step(
    { command: 'validate', 'control-planes': 'cp1=192.0.2.11' },
    'workers: w1=192.0.2.21',
  );
  expect([exitCode, outputs.changed, outputs.kubeconfig]).toEqual([0, 'false', undefined]);
  expect([outputs.drift, outputs.repairable]).toEqual(['', '']);
  expect(JSON.parse(outputs.nodes)).toMatchObject([{ name: 'cp1' }, { name: 'w1', role: 'worker' }]);
  expect(JSON.parse(report)).toMatchObject({ command: 'validate', errors: [] });
  expect(summary).toContain('| w1 | worker | 192.0.2.21 |');
});

test('a misspelt input fails the step, with an annotation', async () => {
  const { exitCode, log, summary } = await step({ command: 'validate', 'control-planes': '192.0.2.11', wokers: 'w1' });
  expect(exitCode).toBe(3);
  expect(log).toContain('\n::error::input wokers: unknown input; did you mean workers?\n');
  expect(summary).toContain('did you mean workers?');
});

test.each([
  ['a wrong value', 'control-planes: 192.0.2.11\n\ncni: calico', 3, 'cluster.yaml:3: cni'],
  ['a misspelt key', 'control-planes: 192.0.2.11\nwokers: []', 2, 'cluster.yaml:2: wokers'],
  ['a missing variable', 'control-planes:\n  - 192.0.2.11\n  - {env: UNSET}', 3, 'cluster.yaml:3: control-planes[1]'],
  ['broken YAML', 'workers:\n\t- 192.0.2.21', 2, 'cluster.yaml:2'],
])('%s in the file is annotated on its line', async (_fault, file, line, subject) => {
  const { log, report } = await step({ command: 'validate' }, file);
  expect(log).toContain(`::error file=cluster.yaml,line=${line}::${subject}: `);
  expect(JSON.parse(report).errors[0]).toMatchObject({ subject, file: 'cluster.yaml', line });
});

test("an annotation names the file from the workspace's root, and no file outside it", async () => {
  const workspace = scratchFolder({ 'clusters/a,b.yaml': 'control-planes: 192.0.2.11\ncni: calico' });
  const inputs = { command: 'validate', config: join(workspace, 'clusters/a,b.yaml') };
  expect((await step(inputs, '', { GITHUB_WORKSPACE: workspace })).log).toContain(
    '::error file=clusters/a%2Cb.yaml,line=2::',
  );
  expect((await step(inputs)).log).toContain(`::error::${inputs.config}:2: cni: `);
});

test('a secret is in no log, output, summary or report, even when it is also given in the wrong place', async () => {
  const result = await step({ command: 'validate', 'control-planes': 'hunter2!', 'sudo-password': 'hunter2!\n' });
  expect(result.log).toContain('not "[secret]"');
  expect(JSON.stringify(result)).not.toContain('hunter2');
});

test.each(['validate', 'warning', 'worker', 'homelab', '1'])(
  "the passphrase %s damages neither the report's own fields nor the outputs",
  async (passphrase) => {
    const inputs = { command: 'validate', 'control-planes': 'cp1=192.0.2.11', 'state-passphrase': passphrase };
    const { exitCode, outputs, report } = await step(
      inputs,
      'workers: w1=192.0.2.21\nk3s: {control-planes: {no-such-key: a}}',
    );
    const nodes = [
      { name: 'cp1', role: 'control-plane', address: '192.0.2.11' },
      { name: 'w1', role: 'worker', address: '192.0.2.21' },
    ];
    expect([exitCode, JSON.parse(outputs.nodes)]).toEqual([0, nodes]);
    expect(JSON.parse(report)).toMatchObject({
      command: 'validate',
      cluster: 'homelab',
      findings: [{ severity: 'warning' }],
    });
  },
);

test.each(['state-backend: state', 'state-backend: file://./state', 'backups: { to: backups }'])(
  '%s is refused, since the next checkout would delete it',
  async (line) => {
    const { exitCode, log } = await step({ command: 'validate', 'control-planes': '192.0.2.11' }, line);
    expect([exitCode, log]).toEqual([3, expect.stringContaining('is emptied between jobs')]);
  },
);

test('an error that is too long for an annotation is in the log in full', async () => {
  const text = ['cp1: k3s did not start', ...Array(16).fill('x'.repeat(400)), 'Run it again.'].join('\n');
  const { stdout } = await printedBy(async () => annotate('error', text));
  expect(stdout).toBe(`::error::cp1: k3s did not start\n${text}\n`);
});

test('text in the settings cannot give the runner commands', async () => {
  const file = 'k3s: {config: {kubelet-arg: "a=\\n::add-mask::b\\n##[error]c"}}';
  const { exitCode, log } = await step({ command: 'render', 'control-planes': '192.0.2.11' }, file);
  expect(exitCode).toBe(0);
  expect(log).toContain('add-mask');
  expect(log).not.toMatch(/^\s*::|##\[/m);
});

test('the post step removes the kubeconfig and ends the forwarder', async () => {
  const folder = scratchFolder({ kubeconfig: '{}' });
  const forwarder = spawn('cat');
  afterThisTest(() => forwarder.kill());
  const ended = once(forwarder, 'exit');
  setVariables({ STATE_credentials: folder, STATE_forwarder: String(forwarder.pid) });
  await printedBy(post);
  expect(existsSync(folder)).toBe(false);
  expect(await ended).toEqual([null, 'SIGTERM']);
});

test('the post step prints nothing after an offline command', async () => {
  setVariables({});
  expect(await printedBy(post)).toMatchObject({ stdout: '', stderr: '' });
});

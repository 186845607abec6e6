import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { summary } from '@actions/core';
import { expect, test } from '@jest/globals';
import { main } from '../../src/action/main.ts';
import { post } from '../../src/action/post.ts';
import { printedBy } from '../support/printed.ts';
import { afterThisTest, scratchFolder, setVariables } from '../support/scratch.ts';

/** Runs the step as a runner does, which passes even the inputs that were left empty. */
async function step(inputs: Record<string, string>, file = '') {
  const folder = scratchFolder({ outputs: '', summary: '', 'cluster.yaml': file });
  const given = { workers: '', config: join(folder, 'cluster.yaml'), ...inputs };
  setVariables({
    ...Object.fromEntries(Object.entries(given).map(([name, text]) => [`INPUT_${name.toUpperCase()}`, text])),
    GITHUB_OUTPUT: join(folder, 'outputs'),
    GITHUB_STEP_SUMMARY: join(folder, 'summary'),
    RUNNER_TEMP: folder,
  });
  // The library remembers the first summary's path.
  Object.assign(summary, { _filePath: undefined });
  const { result, stdout } = await printedBy(main);
  const read = (name: string) => readFileSync(join(folder, name), 'utf8');
  const outputs = Object.fromEntries(
    [...read('outputs').matchAll(/^(.+)<<(.+)\n(.*)\n\2$/gm)].map(([, name, , value]) => [name, value]),
  );
  return {
    exitCode: result,
    log: stdout,
    outputs,
    summary: read('summary'),
    report: readFileSync(outputs['report-path'], 'utf8'),
  };
}

test('validate reads inputs and the file, and publishes outputs, a report and a summary', async () => {
  const { exitCode, outputs, summary, report } = await step(
    { command: 'validate', 'control-planes': 'cp1=192.0.2.11' },
    'workers: w1=192.0.2.21',
  );
  expect([exitCode, outputs.changed, outputs.kubeconfig]).toEqual([0, 'false', undefined]);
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

test('a secret is in no log, output, summary or report, even when it is also given in the wrong place', async () => {
  const result = await step({ command: 'validate', 'control-planes': 'hunter2!', 'sudo-password': 'hunter2!\n' });
  expect(result.log).toContain('not "[secret]"');
  expect(JSON.stringify(result)).not.toContain('hunter2');
});

test('text in the settings cannot give the runner commands', async () => {
  const file = 'k3s: {config: {kubelet-arg: "a\\n::add-mask::b\\n##[error]c"}}';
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

test('the post step has nothing to say after an offline command', async () => {
  setVariables({});
  expect(await printedBy(post)).toMatchObject({ stdout: '', stderr: '' });
});

// The action as a reusable workflow calls it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as core from '@actions/core';
import { expect, test } from '@jest/globals';
import { called } from '../../src/action/called.ts';
import { printedBy } from '../support/printed.ts';
import { scratchFolder, setVariables } from '../support/scratch.ts';

async function step({ variables = '', settings = {}, file = 'control-planes: 192.0.2.11', command = 'validate' }) {
  const folder = scratchFolder({ outputs: '', summary: '', 'cluster.yaml': file });
  setVariables({
    INPUT_COMMAND: command,
    INPUT_VARIABLES: variables,
    INPUT_SETTINGS: JSON.stringify({ config: join(folder, 'cluster.yaml'), ...settings }),
    GITHUB_OUTPUT: join(folder, 'outputs'),
    GITHUB_STEP_SUMMARY: join(folder, 'summary'),
    RUNNER_TEMP: folder,
  });
  // The library remembers the first summary's path.
  Object.assign(core.summary, { _filePath: undefined });
  const { result, stdout } = await printedBy(called);
  const masks = [...stdout.matchAll(/^::add-mask::(.*)$/gm)].map(([, value]) => value);
  const summary = readFileSync(join(folder, 'summary'), 'utf8');
  return { exitCode: result, summary, masks, stdout, log: stdout.replace(/^::add-mask::.*\n/gm, '') };
}

test('each value is masked by itself before anything is printed, and arrives as it was written', async () => {
  const variables = '\uFEFF# from Notepad\r\n\r\nA=b=c==\r\n  B= $(id) "x" #y \r\nEMPTY=\r\nWORKER=192.0.2.21';
  const file = 'control-planes: 192.0.2.11\nworkers: { env: WORKER }';
  const { exitCode, masks, stdout, log } = await step({ variables, file });
  expect(exitCode).toBe(0);
  expect(masks).toEqual(['b=c==', ' $(id) "x" #y ', '192.0.2.21']);
  expect(stdout).toMatch(/^(::add-mask::.*\n){3}/);
  expect(process.env).toMatchObject({ A: 'b=c==', B: ' $(id) "x" #y ', EMPTY: '' });
  expect(process.env).not.toHaveProperty('INPUT_VARIABLES');
  expect(log).toMatch(/192.0.2.21 +worker/);
});

test('a value is hidden in the summary, where the runner would miss its escaped form', async () => {
  const { summary } = await step({ variables: 'NODE=fd77::11', file: 'control-planes: { env: NODE }' });
  expect(summary).toContain('| control-plane |');
  expect(summary).not.toContain('fd77');
});

test.each([
  ['hunter2', 'expected NAME=value'],
  ['export A=hunter2', 'expected NAME=value'],
  ['A<<hunter2', 'expected NAME=value'],
  ['FIRST=hunter2', 'repeats the name'],
  ['PATH=hunter2', 'PATH is set by the runner'],
  ['GITHUB_API_URL=hunter2', 'GITHUB_API_URL is set by the runner'],
  ['INPUT_CONFIRM=hunter2', 'INPUT_CONFIRM is set by the runner'],
  ['NODE_OPTIONS=hunter2', 'NODE_OPTIONS would change how programs run'],
  ['LD_PRELOAD=hunter2', 'LD_PRELOAD would change how programs run'],
  ['HOMELAB_K8S_CONFIRM=hunter2', 'HOMELAB_K8S_CONFIRM belongs to one run'],
])('the line %s is refused by its number, and is not repeated', async (line, message) => {
  const { exitCode, log } = await step({ variables: `FIRST=one\n${line}\n` });
  expect(exitCode).toBe(3);
  expect(log).toContain(`::error::CLUSTER_ENV, line 2: ${message}`);
  expect(log).not.toContain('hunter2');
  expect(process.env).not.toHaveProperty('FIRST');
});

test("a workflow's input overrides the file, an unset one does not, and its confirm is not passed on", async () => {
  const settings = { workers: 'w2=192.0.2.22', longhorn: '', nfs: null, confirm: 'w1', runner: 'self-hosted' };
  const file = 'control-planes: 192.0.2.11\nworkers: w1=192.0.2.21\nlonghorn: true';
  const { exitCode, log } = await step({ settings, file });
  expect(exitCode).toBe(0);
  expect(log).toMatch(/w2 +worker[^]*longhorn/);
  expect(process.env).not.toHaveProperty('INPUT_CONFIRM');
});

test.each(['init', 'shell', ' Shell '])('the command "%s" is for the command line only', async (command) => {
  const { exitCode, log } = await step({ command });
  expect(exitCode).toBe(3);
  expect(log.match(/^::error.*/gm)).toEqual([expect.stringContaining('is for the command line only')]);
});

import { symlinkSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { scratchFolder } from '../support/scratch.ts';
import { ONE_NODE, problemsOf } from '../support/settings.ts';
import { step } from '../support/step.ts';

const validate = (settings: string, variables = {}) => step({ command: 'validate' }, ONE_NODE + settings, variables);

test.each(['state-backend: state', 'state-backend: file://./state', 'state-backend: .', 'backups: {to: ..backups}'])(
  'the action refuses %s, which the next checkout would delete',
  async (settings) => {
    const { exitCode, log } = await validate(settings);
    expect([exitCode, log]).toEqual([3, expect.stringMatching(/cluster.yaml:2: .*is emptied between jobs/)]);
  },
);

test("the action refuses the runner's temporary folder, also behind a link", async () => {
  const [RUNNER_TEMP, elsewhere] = [scratchFolder(), scratchFolder()];
  symlinkSync(RUNNER_TEMP, `${elsewhere}/link`);
  expect((await validate(`backups: {to: ${elsewhere}/link/new}`, { RUNNER_TEMP })).log).toContain('is emptied');
});

test.each([
  'state-backend: ../state',
  'state-backend: s3://bucket',
  'backups: {to: /mnt/nas}',
  'backups: {to: {stack: a/b/c, output: folder}}',
])('the action accepts %s', async (settings) => {
  expect((await validate(settings)).exitCode).toBe(0);
});

test('the command line accepts a folder beside the settings', () => {
  expect(problemsOf({ file: `${ONE_NODE}state-backend: state` })).toEqual([]);
});

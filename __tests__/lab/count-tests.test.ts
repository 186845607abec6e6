// lab/test fails when a line of count-tests.ts has a failure. These tests give it reports of the real Jest.
import { execFileSync, spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { expect, test } from '@jest/globals';
import { scratchFolder, type Files } from '../support/scratch.ts';

const TIMEOUT_MS = 120_000;
const passing = "test('passes', () => {});";

function runJestAndCount(files: Files, selection: string, ...jestFlags: string[]) {
  const cwd = scratchFolder({ 'package.json': '{"jest": {"transform": {}}}', ...files });
  const jest = [resolve('node_modules/jest/bin/jest.js'), '--runInBand', '--json', '--outputFile=report', ...jestFlags];
  const { status } = spawnSync(process.execPath, jest, { cwd });
  const counter = [resolve('node_modules/tsx/dist/cli.mjs'), resolve('lab/count-tests.ts'), 'report', selection];
  const printed = execFileSync(process.execPath, counter, { cwd, encoding: 'utf8', stdio: 'pipe' });
  const withoutSeconds = printed.replace(/^(\d+ \d+) \d+/gm, '$1');
  return { status, lines: withoutSeconds.trim().split('\n').sort() };
}

test(
  'skipped, todo and unrun tests are failures, although Jest exits with 0',
  () => {
    const files = {
      'good.test.js': passing,
      'skip.test.js': `${passing} describe.skip('group', () => { ${passing} });`,
      'todo.test.js': "test.todo('later');",
      'only.test.js': `${passing} test.only('alone', () => {});`,
      'ignored.test.js': passing,
    };
    expect(runJestAndCount(files, '.', '--testPathIgnorePatterns=ignored')).toEqual({
      status: 0,
      lines: [
        '0 1 ignored.test.js did not run',
        '0 1 todo.test.js',
        '1 0 good.test.js',
        '1 1 only.test.js',
        '1 1 skip.test.js',
      ],
    });
  },
  TIMEOUT_MS,
);

test(
  'a run of some titles leaves the others out, but not a file that does not load',
  () => {
    const files = { 'two.test.js': `${passing} test('other', () => {});`, 'broken.test.js': 'throw new Error();' };
    expect(runJestAndCount(files, '--some-titles', '--testNamePattern=passes').lines).toEqual([
      '0 1 broken.test.js',
      '1 0 two.test.js',
    ]);
  },
  TIMEOUT_MS,
);

test(
  'a title that selects nothing is a failure',
  () => {
    expect(runJestAndCount({ 'one.test.js': passing }, '--some-titles', '--testNamePattern=typo')).toEqual({
      status: 0,
      lines: ['0 1 no test ran'],
    });
  },
  TIMEOUT_MS,
);

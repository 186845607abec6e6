import { execFileSync } from 'node:child_process';
import { expect, test } from '@jest/globals';

test("the benchmark's largest cluster is accepted and planned", () => {
  const seconds = execFileSync(process.execPath, ['--import=tsx', 'scripts/time-plan.ts', '500'], { encoding: 'utf8' });
  expect(parseFloat(seconds)).toBeGreaterThan(0);
});

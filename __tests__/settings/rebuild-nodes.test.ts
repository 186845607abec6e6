import { expect, test } from '@jest/globals';
import { ONE_NODE, problemsOf } from '../support/settings.ts';

test('rebuild is refused without nodes, even with consent for the cluster', () => {
  const problems = problemsOf({ file: ONE_NODE, inputs: { command: 'rebuild', confirm: 'homelab' } });
  expect(problems).toContainEqual(expect.stringMatching(/nodes: is required by rebuild/));
});

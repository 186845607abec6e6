import { expect, test } from '@jest/globals';
import { runCommand } from '../../src/commands/run-command.ts';
import type { LiveAccess } from '../../src/engine/session.ts';
import { scratchFolder } from '../support/scratch.ts';

test("when the kubeconfig cannot be written either, the command's own error comes first", async () => {
  const given = { command: 'validate', 'control-planes': '192.0.2.11' };
  const inputs = Object.entries(given).map(([name, text]) => ({ name, text, label: name }));
  const { errors, exitCode } = await runCommand({
    invocation: { inputs, problems: [], environment: {}, folder: scratchFolder() },
    // A command that has reached the cluster, and then fails.
    around: async () => ({ live: {} as LiveAccess, failure: new Error('the add-ons failed') }),
    publish: () => Promise.reject(new Error('no space left on device')),
  });
  expect(exitCode).toBe(1);
  expect(errors.map(({ message }) => message)).toEqual(['the add-ons failed', 'no space left on device']);
});

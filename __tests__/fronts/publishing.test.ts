import { expect, jest, test } from '@jest/globals';
import type { Context, Live } from '../../src/commands/context.ts';
import { scratchFolder } from '../support/scratch.ts';

// A command that has reached the cluster, and then fails.
jest.unstable_mockModule('../../src/commands/validate.ts', () => ({
  validate({ outcome }: Context) {
    outcome.live = { access: {}, record: {} } as Live;
    throw new Error('the add-ons failed');
  },
}));
const { runCommand } = await import('../../src/commands/run-command.ts');

test("when the kubeconfig cannot be written either, the command's own error comes first", async () => {
  const inputs = Object.entries({ command: 'validate', 'control-planes': '192.0.2.11' }).map(([name, text]) => ({
    name,
    text,
    label: name,
  }));
  const { errors, exitCode } = await runCommand({
    invocation: { inputs, problems: [], environment: {}, folder: scratchFolder() },
    display: { beginPhase: jest.fn(), endPhase: jest.fn(), line: jest.fn() },
    debug: false,
    wantsKubeconfig: true,
    publish: () => Promise.reject(new Error('no space left on device')),
  });
  expect(exitCode).toBe(1);
  expect(errors.map(({ message }) => message)).toEqual(['the add-ons failed', 'no space left on device']);
});

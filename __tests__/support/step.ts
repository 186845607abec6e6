import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { summary } from '@actions/core';
import { jest } from '@jest/globals';
import { main } from '../../src/action/main.ts';
import { printedBy } from './printed.ts';
import { scratchFolder, setVariables } from './scratch.ts';

/** Runs the step as a runner does, which passes even the inputs that were left empty. */
export async function step(inputs: Record<string, string>, file = '', variables: Record<string, string> = {}) {
  const folder = scratchFolder({ outputs: '', summary: '', 'cluster.yaml': file });
  const given = { workers: '', ...inputs };
  setVariables({
    ...Object.fromEntries(Object.entries(given).map(([name, text]) => [`INPUT_${name.toUpperCase()}`, text])),
    GITHUB_OUTPUT: join(folder, 'outputs'),
    GITHUB_STEP_SUMMARY: join(folder, 'summary'),
    GITHUB_WORKSPACE: folder,
    RUNNER_TEMP: folder,
    ...variables,
  });
  // The library remembers the first summary's path.
  Object.assign(summary, { _filePath: undefined });
  const cwd = jest.spyOn(process, 'cwd').mockReturnValue(folder);
  const { result, stdout } = await printedBy(main).finally(() => cwd.mockRestore());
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

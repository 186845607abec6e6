// The action as the reusable workflows and `connect` call it, with two inputs more.
import * as core from '@actions/core';
import { EXIT } from '../report/report.ts';
import { formatProblem } from '../report/text.ts';
import { inputKeys } from '../settings/schema.ts';
import { messageOf } from '../system/errors.ts';
import { trustAuthoritiesIn } from './authorities.ts';
import { main } from './main.ts';
import { parseVariables } from './variables.ts';

export const CALLERS_INPUTS = {
  settings: "A reusable workflow's inputs as JSON, of which the settings and config are taken.",
  variables: 'Lines of NAME=value, which are masked and set for this step alone.',
};

const variableOfInput = (name: string): string => `INPUT_${name.toUpperCase()}`;

/** Removes it too, since the action would refuse it as unknown and hooks would inherit it. */
function takeInput(name: keyof typeof CALLERS_INPUTS): string {
  const text = core.getInput(name, { trimWhitespace: false });
  Reflect.deleteProperty(process.env, variableOfInput(name));
  return text;
}

/** Resolves to the exit code. */
export async function called(): Promise<number> {
  const { values, toMask, problems } = parseVariables(takeInput('variables'));
  // The runner has masked each whole line, which does not hide a value by itself.
  for (const value of toMask) core.setSecret(value);
  for (const problem of problems) core.error(formatProblem(problem));
  if (problems.length > 0) return EXIT.refused;
  for (const [name, value] of values) process.env[name] = value;
  const authorities = values.get('NODE_EXTRA_CA_CERTS');
  try {
    if (authorities) trustAuthoritiesIn(authorities);
  } catch (error) {
    core.error(formatProblem({ subject: 'CLUSTER_ENV', message: `NODE_EXTRA_CA_CERTS: ${messageOf(error)}` }));
    return EXIT.refused;
  }

  // Never confirm or nodes: each step of a workflow says for itself whether it takes them.
  const settings = JSON.parse(takeInput('settings') || '{}') as Record<string, string | boolean | null>;
  for (const name of ['config', ...Object.keys(inputKeys)]) {
    const text = String(settings[name] ?? '');
    if (text !== '') process.env[variableOfInput(name)] = text;
  }
  return main(toMask);
}

// A caller's `env` does not reach a reusable workflow, so its variables come as the secret CLUSTER_ENV, in NAME=value lines.
import { runInputs, variableOf } from '../settings/schema.ts';
import type { Problem } from '../system/errors.ts';

export interface Variables {
  readonly values: ReadonlyMap<string, string>;
  /** Includes the values of refused lines. */
  readonly toMask: readonly string[];
  readonly problems: readonly Problem[];
}

const SET_BY_RUNNER = /^(INPUT|GITHUB|RUNNER|ACTIONS)_|^(PATH|HOME|KUBECONFIG)$/i;
const ALTERS_PROGRAMS = /^(LD|DYLD)_|^(BASH_ENV|ENV|SHELLOPTS|NODE_(OPTIONS|PATH|TLS_REJECT_UNAUTHORIZED))$/i;

function whyForbidden(name: string): string | undefined {
  if (SET_BY_RUNNER.test(name)) return "is the runner's to set";
  if (ALTERS_PROGRAMS.test(name)) return 'would change how programs run';
  // Consent that is kept in a secret would be given to every run, the nightly repair included.
  return Object.keys(runInputs).map(variableOf).includes(name) ? 'belongs to one run; give it as an input' : undefined;
}

/** A value is everything after the first "=", unchanged. No message quotes a line, since it may be a secret. */
export function parseVariables(text: string): Variables {
  const values = new Map<string, string>();
  const toMask: string[] = [];
  const problems: Problem[] = [];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const [, name, value = ''] = /^\s*([A-Za-z_]\w*)=(.*)$/s.exec(line) ?? [];
    const reject = (message: string): number => problems.push({ subject: `CLUSTER_ENV, line ${index + 1}`, message });
    const forbidden = name && whyForbidden(name);
    if (value.trim() !== '') toMask.push(value);

    if (name === undefined) reject('expected NAME=value; a value cannot span lines');
    else if (forbidden) reject(`${name} ${forbidden}`);
    else if (values.has(name)) reject('repeats the name of an earlier line');
    else values.set(name, value);
  }
  return { values, toMask, problems };
}

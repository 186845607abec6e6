// The entry point for the reusable workflows and the `connect` action, which pass two more inputs. A caller's `env`
// does not reach a reusable workflow, so its variables come as the secret CLUSTER_ENV, in NAME=value lines.
import { readFileSync } from 'node:fs';
import tls from 'node:tls';
import * as core from '@actions/core';
import { EXIT } from '../report/report.ts';
import { formatProblem } from '../report/text.ts';
import { inputKeys, runInputs, variableOf } from '../settings/schema.ts';
import { messageOf, type Problem } from '../system/errors.ts';
import { certificatesIn } from '../system/tls.ts';
import { main } from './main.ts';

export const CALLERS_INPUTS = {
  settings: "A reusable workflow's inputs as JSON, of which the settings and config are taken.",
  variables: 'Lines of NAME=value, which are masked and set for this step alone.',
};

const variableOfInput = (name: string): string => `INPUT_${name.toUpperCase()}`;

/** Reads an input and removes its variable, which the action would refuse as unknown and hooks would inherit. */
function takeInput(name: keyof typeof CALLERS_INPUTS): string {
  const text = core.getInput(name, { trimWhitespace: false });
  Reflect.deleteProperty(process.env, variableOfInput(name));
  return text;
}

/** Resolves to the exit code. */
export async function called(): Promise<number> {
  const { values, toMask, problems } = parseVariables(takeInput('variables'));
  // The runner masks each whole NAME=value line, but not the value alone.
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

  // `confirm` and `nodes` are left out: each step of a workflow decides whether to pass them.
  const settings = JSON.parse(takeInput('settings') || '{}') as Record<string, string | boolean | null>;
  for (const name of ['config', ...Object.keys(inputKeys)]) {
    const text = String(settings[name] ?? '');
    if (text !== '') process.env[variableOfInput(name)] = text;
  }
  return main(toMask);
}

/** Does what NODE_EXTRA_CA_CERTS does. Node reads that variable only when it starts. */
function trustAuthoritiesIn(file: string): void {
  const extra = certificatesIn(readFileSync(file, 'utf8')).map(String);
  if (extra.length === 0) throw new Error('the file holds no PEM certificate');
  // The action runs on Node 24. The project's types are those of Node 20, which lacks these functions.
  const node24 = tls as unknown as { getCACertificates(): string[]; setDefaultCACertificates(all: string[]): void };
  node24.setDefaultCACertificates([...node24.getCACertificates(), ...extra]);
}

interface Variables {
  readonly values: ReadonlyMap<string, string>;
  /** Includes the values of refused lines. */
  readonly toMask: readonly string[];
  readonly problems: readonly Problem[];
}

const SET_BY_RUNNER = /^(INPUT|GITHUB|RUNNER|ACTIONS)_|^(PATH|HOME|KUBECONFIG)$/i;
const ALTERS_PROGRAMS = /^(LD|DYLD)_|^(BASH_ENV|ENV|SHELLOPTS|NODE_(OPTIONS|PATH|TLS_REJECT_UNAUTHORIZED))$/i;

function whyForbidden(name: string): string | undefined {
  if (SET_BY_RUNNER.test(name)) return 'is set by the runner';
  if (ALTERS_PROGRAMS.test(name)) return 'would change how programs run';
  // Consent that is kept in a secret would be given to every run, the nightly repair included.
  return Object.keys(runInputs).map(variableOf).includes(name) ? 'belongs to one run; give it as an input' : undefined;
}

/** A value is everything after the first "=", unchanged. No message quotes a line, since it may be a secret. */
function parseVariables(text: string): Variables {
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

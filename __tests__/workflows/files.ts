// The workflow files, with their expressions evaluated by GitHub's own library.
import { readdirSync, readFileSync } from 'node:fs';
import { data, Evaluator, Lexer, Parser } from '@actions/expressions';
import { parse } from 'yaml';

export interface Step {
  name?: string;
  uses?: string;
  run?: string;
  env?: object;
  'continue-on-error'?: boolean;
  if?: string;
  with?: Record<string, string>;
}

export interface Job {
  if?: string;
  needs?: string | string[];
  uses?: string;
  with?: object;
  secrets?: object;
  permissions?: Record<string, string>;
  concurrency?: object;
  outputs?: Record<string, string>;
  steps?: Step[];
}

export const NAMES = ['deploy', 'rebuild', 'drift', 'backup'];
export const FORMS = { reusable: '.github/workflows', copied: 'examples/workflows' };
export const ALL = [...Object.values(FORMS), 'examples/reusable'].flatMap((folder) =>
  readdirSync(folder).map((name) => `${folder}/${name}`),
);

export const load = (path: string) => parse(readFileSync(path, 'utf8'));
export const jobsOf = (path: string): Record<string, Job> => load(path).jobs;
export const stepsOf = (path: string) => Object.values(jobsOf(path)).flatMap(({ steps = [] }) => steps);

const CONTEXTS = ['github', 'inputs', 'needs', 'steps', 'env', 'vars'];
const cancelled = { name: 'cancelled', minArgs: 0, maxArgs: 0, call: () => new data.BooleanData(false) };

export function evaluate(expression: string, contexts: object): string {
  const { tokens } = new Lexer(expression.replace(/^\$\{\{(.*)\}\}$/s, '$1')).lex();
  const values = JSON.stringify({ ...Object.fromEntries(CONTEXTS.map((name) => [name, {}])), ...contexts });
  const tree = new Parser(tokens, CONTEXTS, [cancelled]).parse();
  const functions = new Map([['cancelled', cancelled]]);
  return new Evaluator(tree, JSON.parse(values, data.reviver), functions).evaluate().coerceString();
}

/** The jobs that run when each succeeds and has no output. */
export function jobsRun(path: string, github: object): string[] {
  const needs: Record<string, { result: string }> = {};
  for (const [name, job] of Object.entries(jobsOf(path))) {
    needs[name] = { result: evaluate(job.if ?? 'true', { github, needs }) === 'true' ? 'success' : 'skipped' };
  }
  return Object.keys(needs).filter((name) => needs[name].result === 'success');
}

import { describe, expect, test } from '@jest/globals';
import { ONE_NODE, problemsOf, type Written } from '../support/settings.ts';

describe('the limits', () => {
  const times = (count: number, text: (index: number) => string) =>
    Array.from({ length: count }, (_, index) => text(index)).join('');
  const hosts = (count: number) => times(count, (index) => `host${index} `);

  test.each<[string, number, (count: number) => string, RegExp]>([
    ['bytes', 1024 * 1024, (count) => `${ONE_NODE}#`.padEnd(count, '.'), /limit of 1 MiB/],
    ['levels', 20, (count) => `${ONE_NODE}x-a: ${'['.repeat(count - 1)}1${']'.repeat(count - 1)}`, /20 levels/],
    ['aliases', 100, (count) => `${ONE_NODE}x-a: &a 1\nx-b: [${'*a, '.repeat(count)}]`, /100 aliases/],
    ['control planes', 9, (count) => `control-planes: ${hosts(count)}`, /at most 9/],
    ['nodes', 500, (count) => `${ONE_NODE}pod-cidr: 10.128.0.0/15\nworkers: ${hosts(count - 1)}`, /at most 500 nodes/],
  ])('%s: %d are accepted, and one more is refused', (_name, limit, fileOf, problem) => {
    expect(problemsOf({ file: fileOf(limit) })).toEqual([]);
    expect(problemsOf({ file: fileOf(limit + 1) })).toEqual([expect.stringMatching(problem)]);
  });

  test('a few aliases that would expand to millions are refused', () => {
    const file = `x-0: &a0 [1]\n${times(9, (level) => `x-${level + 1}: &a${level + 1} [${`*a${level}, `.repeat(9)}]\n`)}`;
    expect(problemsOf({ file })).toEqual([expect.stringMatching(/aliases expand/)]);
  });

  test('of thousands of mistakes, the first hundred are shown', () => {
    const problems = problemsOf({ file: times(2000, (index) => `key${index}: 1\n`) });
    expect(problems).toHaveLength(100);
    expect(problems[99]).toMatch(/^cluster.yaml:100: key99: unknown key/);
  });

  const bomb = (seed: string) =>
    `x-0: &a0 ${seed}\n${times(10, (level) => `x-${level + 1}: &a${level + 1} [${`*a${level}, `.repeat(9)}]\n`)}`;
  const values = `${ONE_NODE}longhorn: {values: {file: values.yaml}}`;

  test.each<[string, Written, RegExp]>([
    ['aliases that expand to billions of empty lists', { file: bomb('[]') }, /aliases expand/],
    [
      'many aliases of a long list',
      { file: `x-a: &a [${'1,'.repeat(11_000)}]\nx-b: [${'*a,'.repeat(99)}]` },
      /aliases expand/,
    ],
    [
      'a huge list',
      { file: `${ONE_NODE}workers: [${'a,'.repeat(500_000)}]` },
      /^cluster.yaml:2: .*more than 500 entries/,
    ],
    ['a huge list, one a line', { file: `workers:\n${'- a\n'.repeat(200_000)}` }, /more than 500 entries/],
    [
      'a huge list in an input',
      { file: ONE_NODE, inputs: { workers: `[${'a,'.repeat(60_000)}]` } },
      /more than 500 entries/,
    ],
    ['ten control planes in a variable', { variables: { HOMELAB_K8S_CONTROL_PLANES: hosts(10) } }, /at most 9/],
    ['ten control planes as a group', { file: 'control-planes: [{count: 10, address: 192.0.2.1}]' }, /at most 9/],
    ['501 nodes as a group', { file: `${ONE_NODE}workers: [{count: 500, address: 10.0.0.1}]` }, /at most 500 nodes/],
    ['endless nesting in an input', { file: ONE_NODE, inputs: { workers: '['.repeat(100_000) } }, /levels deep/],
    ['a bomb in a referenced file', { file: values, files: { 'values.yaml': bomb('[]') } }, /aliases expand/],
    [
      'a referenced file that holds itself',
      { file: values, files: { 'values.yaml': 'a: &a [*a]' } },
      /no finished anchor/,
    ],
    [
      'a referenced file past 1 MiB',
      { file: values, files: { 'values.yaml': '#'.repeat(2 ** 20 + 1) } },
      /limit of 1 MiB/,
    ],
    ['an endless email address', { file: `${ONE_NODE}letsencrypt-email: a@${'.'.repeat(1e6)}@` }, /an email address/],
    ['an endless destination', { file: `${ONE_NODE}backups: {to: "a:/${':'.repeat(1e6)}"}` }, /expected a folder/],
  ])('refused: %s', (_name, written, problem) => {
    expect(problemsOf(written)).toEqual([expect.stringMatching(problem)]);
  });

  test('a list at its limit may have a final comma and comments', () => {
    const list = times(9, (index) => `host${index}, # one\n`);
    expect(problemsOf({ inputs: { 'control-planes': `[${list}# end\n]` } })).toEqual([]);
  });

  test("a chart's own values file may be nested deeper than the settings", () => {
    const files = { 'values.yaml': `a: ${'['.repeat(30)}${']'.repeat(30)}` };
    expect(problemsOf({ file: values, files })).toEqual([]);
  });
});

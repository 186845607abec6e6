// Random YAML means the same to the product as to the real Helm and kubectl. SEED and RUNS widen the search.
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parse, parseAllDocuments } from 'yaml';
import { execute } from './support/lab.ts';
import { helm, kubectl } from './support/product.ts';

const sampling = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 12) };

const WORDS = 'y n yes no on off true false'.split(' ');
const word = fc
  .tuple(fc.constantFrom(...WORDS), fc.nat(3))
  .map(
    ([it, style]) =>
      [it, it.toUpperCase(), it[0].toUpperCase() + it.slice(1), it[0] + it.slice(1).toUpperCase()][style],
  );
const numberLike = fc.oneof(
  fc.stringMatching(/^[-+]?(0[xXoObB]?)?[0-9_]{1,5}$/),
  fc.stringMatching(/^[-+]?[0-9_]{0,3}\.[0-9_]{0,3}([eE][-+]?[0-9])?$/),
  fc.stringMatching(/^[0-9]{1,2}([eE][-+]?[0-9]|:[0-5][0-9]|\.[0-9]\.[0-9]|Gi|m)$/),
  fc.constantFrom('0644', '0.50', '1.10', '0xfF', '089', '2024-01-02', '2024-01-02T03:04:05Z', '1e999', '='),
);
const numericKey = fc.stringMatching(/^-?[0-9]{1,4}(\.[0-9]{0,9})?(e-?[0-9])?$/);
const plain = fc.oneof(word, numberLike, numberLike, fc.constantFrom('null', 'Null', 'nULL', '~', 'some text'));
const scalar = fc.oneof(
  { weight: 6, arbitrary: plain },
  plain.map((text) => `"${text}"`),
  plain.map((text) => `!!str ${text}`),
  fc.constantFrom('!!int "12"', '!!float 1', '!!binary aGk=', '*word'),
);
// Maps of a chart's own that resemble references.
const lookalike = fc.constantFrom(
  '{env: prod}',
  '{env: [a]}',
  '{stack: web}',
  '{file: no}',
  '!!map {file: /etc/hosts}',
);
const value = fc.oneof(
  { weight: 6, arbitrary: scalar },
  lookalike,
  fc.array(scalar, { maxLength: 4 }).map((items) => `[${items.join(', ')}]`),
  fc.tuple(fc.oneof(word, numericKey), scalar).map(([key, item]) => `{${key}: ${item}}`),
  fc.constantFrom('{a: 1, a: 2}', '{a: 1, <<: *base}', '{<<: *base, a: 1}', '{<<: [*other, *base]}', '*base'),
  fc.constantFrom('|', '|-', '|+', '>', '>-').map((header) => `${header}\n  no\n  0644`),
);
const ANCHORS = ['word: &word off', 'base: &base {a: 010, b: no}', 'other: &other {b: 0.50}'];
const document = fc
  .array(value, { minLength: 40, maxLength: 40 })
  .map((values) => [...ANCHORS, ...values.map((text, index) => `k${index}: ${text}`)].join('\n'));

const indented = (text: string, spaces: number) => text.replace(/^/gm, ' '.repeat(spaces));
/** Turns -0 into 0, as JSON does. */
const asJson = (data: unknown) => JSON.parse(JSON.stringify(data));

function folderWith(files: Record<string, string>) {
  const folder = mkdtempSync(`${process.env.HOME}/values-`);
  mkdirSync(`${folder}/templates`);
  for (const [name, text] of Object.entries(files)) writeFileSync(`${folder}/${name}`, text);
  return folder;
}

/** What `render` shows of the add-ons. */
async function rendered(settings: string, files: Record<string, string> = {}) {
  const folder = folderWith({ ...files, 'cluster.yaml': `control-planes: 10.77.0.11\n${settings}` });
  const report = JSON.parse(await execute('homelab-k8s', ['render', '--json', '--config', `${folder}/cluster.yaml`]));
  return (report.files as { node: string; content: string }[])
    .filter(({ node }) => /^(app|manifests)$/.test(node))
    .map(({ content }) => asJson(parse(content, { version: '1.1' })));
}

async function valuesInHelm(text: string) {
  const chart = folderWith({
    'Chart.yaml': 'apiVersion: v2\nname: echo\nversion: 1.0.0\n',
    'templates/values.yaml': 'json: {{ toJson .Values | b64enc }}',
    given: text,
  });
  const { json } = parse(await helm(`template ${chart} --values ${chart}/given`));
  return asJson(JSON.parse(Buffer.from(json, 'base64').toString()));
}

const CHART = 'charts:\n- name: app\n  chart: oci://registry.example/app\n  version: 1.0.0\n  values:';

/** `render` may hide a long number among the keys of a values file, if it is also one of its values. */
const withoutLongNumericKeys = (values: unknown) =>
  JSON.parse(JSON.stringify(values).replace(/"[-+\d.e]{4,}":/g, '"[secret]":'));

/** `render` hides the strings and large numbers of a values file. */
const withSecretsHidden = (values: unknown) =>
  JSON.parse(JSON.stringify(values), (_key, item) =>
    typeof item === 'string' || (typeof item === 'number' && Math.abs(item) >= 1000) ? '[secret]' : item,
  );

/** One text with each sample under a key of its own, so that the programs start only once. */
const samples = () =>
  fc
    .sample(document, sampling)
    .map((text, index) => `sample${index}:\n${indented(text, 2)}\n`)
    .join('');

// The settings file may have 100 aliases.
const inlineSamples = () => fc.sample(document, { ...sampling, numRuns: 3 });

test('a chart gets the values that `helm template` gives it, from a values file', async () => {
  const text = samples();
  const [{ values }] = await rendered(`${CHART} {file: values.yaml}`, { 'values.yaml': text });
  expect(withoutLongNumericKeys(values)).toEqual(withoutLongNumericKeys(withSecretsHidden(await valuesInHelm(text))));
});

test.each(inlineSamples().map((text, index) => [index, `${text}\n`] as const))(
  'a chart gets the values that `helm template` gives it, from the settings file: sample %d',
  async (_index, text) => {
    const object = `apiVersion: example.org/v1\nkind: Sample\nmetadata: {name: inline}\nspec:\n${indented(text.trimEnd(), 2)}\n`;
    const settings = `${CHART}\n${indented(text.trimEnd(), 4)}\nmanifests:\n-\n${indented(object.trimEnd(), 2)}\n`;
    const [{ values }, manifest] = await rendered(settings);
    expect(values).toEqual(await valuesInHelm(text));
    expect([manifest]).toEqual(await objectsInKubectl(object));
  },
);

async function objectsInKubectl(text: string) {
  const output = await kubectl('patch --local --filename - --type merge --patch {} --output json', text);
  return parseAllDocuments(output.replace(/^\}$\n(?=\{)/gm, '}\n---\n')).map((one) => asJson(one.toJS()));
}

test('a manifest holds the objects that kubectl reads in it', async () => {
  const text = [
    `apiVersion: example.org/v1\nkind: Sample\nmetadata: {name: one}\n${samples()}`,
    '# only a comment\n',
    'apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: {name: two}\n  data:\n    last: |\n      no line end',
  ].join('---\n');
  expect(await rendered('manifests: objects.yaml', { 'objects.yaml': text })).toEqual(await objectsInKubectl(text));
});

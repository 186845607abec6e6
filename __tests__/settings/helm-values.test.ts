import { describe, expect, test } from '@jest/globals';
import { formatKubeYaml, readHelmValues } from '../../src/system/kube-yaml.ts';
import { scratchFolder } from '../support/scratch.ts';
import { ONE_NODE, problemsOf, settingsOf, type Written } from '../support/settings.ts';

const inline = (values: string, rest: Written = {}): Written => ({
  file: `${ONE_NODE}longhorn: {values: ${values}}`,
  ...rest,
});
const byFile = (text: string) => inline('{file: values.yaml}', { files: { 'values.yaml': text } });
const valuesOf = (written: Written) => settingsOf(written).longhorn?.values;
const CHART = 'name: app, chart: "oci://registry.example/app", version: 1.0.0';
const OBJECT = 'apiVersion: v1, kind: Sample, metadata: {name: a}';

describe('YAML is read as Helm 3.19 and kubectl read it', () => {
  const TEXT = '{a: no, b: Off, c: 0644, d: 0.50, e: 1e3, f: "no", g: 0o17, h: 1:30, i: 2024-01-02, on: 1, 1.10: 2}';
  const DATA = {
    a: false,
    b: false,
    c: 420,
    d: 0.5,
    e: 1000,
    f: 'no',
    g: 15,
    h: '1:30',
    i: '2024-01-02',
    true: 1,
    '1.1': 2,
  };

  test.each<[string, Written]>([
    ['in the settings file', inline(TEXT)],
    ['in a values file', byFile(TEXT)],
    ['in a variable', inline('{env: VALUES}', { variables: { VALUES: TEXT } })],
    ['in an input', { file: ONE_NODE, inputs: { longhorn: `{values: ${TEXT}}` } }],
    ['behind an anchor', { file: `${ONE_NODE}x-a: &a {values: ${TEXT}}\nlonghorn: {<<: *a}` }],
  ])('%s', (_name, written) => {
    expect(valuesOf(written)).toEqual(DATA);
  });

  test.each<[string, Written]>([
    ['in a list', { file: `${ONE_NODE}charts: [{${CHART}, values: ${TEXT}}]` }],
    ['alone', { file: `${ONE_NODE}charts: {${CHART}, values: ${TEXT}}` }],
    ['in a file of charts', { file: `${ONE_NODE}charts: {file: c}`, files: { c: `- {${CHART}, values: ${TEXT}}` } }],
  ])('for a chart %s', (_name, written) => {
    expect(settingsOf(written).charts?.[0].values).toEqual(DATA);
  });

  test.each<[string, Written]>([
    ['in the settings file', { file: `${ONE_NODE}manifests: [{${OBJECT}, spec: ${TEXT}}]` }],
    ['in a file', { file: `${ONE_NODE}manifests: m.yaml`, files: { 'm.yaml': `{${OBJECT}, spec: ${TEXT}}` } }],
    ['in a variable', { file: `${ONE_NODE}manifests: [{env: M}]`, variables: { M: `{${OBJECT}, spec: ${TEXT}}` } }],
  ])('for a manifest %s', (_name, written) => {
    expect(settingsOf(written).manifests?.[0].spec).toEqual(DATA);
  });

  test("an anchor that values share with this tool's own settings is read by the rules of each", () => {
    const file = 'control-planes: [{address: 192.0.2.11, labels: &os {os: 22.10}}]\nlonghorn: {values: *os}';
    expect(settingsOf({ file })).toMatchObject({
      'control-planes': [{ labels: { os: '22.10' } }],
      longhorn: { values: { os: 22.1 } },
    });
  });

  test.each([
    ['# nothing yet\n', {}],
    ['a: 1\na: 2\n', { a: 2 }],
    ['a: 1\n<<: {a: 2}\n', { a: 2 }],
    ['a: 1\n---\nb: 2\n', { a: 1 }],
    ['a: |\n  x\n', { a: 'x\n' }],
    ['a: |\n  x', { a: 'x' }],
    ['a: |+\n  x\n\n', { a: 'x\n\n' }],
  ])('the values file %j', (text, values) => {
    expect(valuesOf(byFile(text))).toEqual(values);
  });

  test.each([
    ['a: 1\nb: .inf', 'its line 2: JSON has no such number'],
    ['~: 1', 'its line 1: a key cannot be null'],
    ['---\n---\na: 1', 'expected one YAML document'],
  ])('the values file %j is refused', (text, message) => {
    expect(problemsOf(byFile(text))).toEqual([expect.stringContaining(message)]);
  });

  test('keys keep their order, on which the digest of an installed release depends', () => {
    const values = '{z: &z {q: 1, b: [x, true]}, m: {k: 1, <<: [*z, {c: null}], q: 2}}';
    const json = '{"z":{"q":1,"b":["x",true]},"m":{"k":1,"q":2,"b":["x",true],"c":null}}';
    expect([inline(values), byFile(values)].map((written) => JSON.stringify(valuesOf(written)))).toEqual([json, json]);
  });

  test('text that Helm would take for something else is written in quotes', () => {
    const values = { a: ['no', '0644', '0o17', '0X1F', '1e3', '', '~', 'text'], '0o7': 1 };
    expect(readHelmValues(formatKubeYaml(values))).toEqual(values);
  });
});

describe('a map with the key env, file or stack', () => {
  const sources = { variables: { PASSWORD: 'hunter2', N: '3', lower: 'x' }, files: { pw: 'hunter3\n' } };
  const inManifest = (map: string) => ({ file: `${ONE_NODE}manifests: [{${OBJECT}, a: ${map}}]`, ...sources });
  const inValues = (map: string) => inline(`{a: ${map}}`, sources);

  test.each<[string, unknown]>([
    ['{env: PASSWORD}', 'hunter2'],
    ['{env: N}', '3'],
    ['{file: pw}', 'hunter3'],
    ['{env: prod}', { env: 'prod' }],
    ['{env: {A: {env: PASSWORD}}}', { env: { A: 'hunter2' } }],
    ['{stack: web, size: 1}', { stack: 'web', size: 1 }],
    ['{stack: ipv4, output: json, level: 1}', { stack: 'ipv4', output: 'json', level: 1 }],
    ['{file: false}', { file: false }],
    ['!!map {file: pw}', { file: 'pw' }],
    ['!!map {env: PASSWORD}', { env: 'PASSWORD' }],
  ])('%s gives %j', (map, expected) => {
    expect(valuesOf(inValues(map))).toEqual({ a: expected });
    expect(settingsOf(inManifest(map)).manifests?.[0].a).toEqual(expected);
  });

  test.each([
    ['{env: PROD}', /the variable PROD is not set.*write !!map \{env: …\}/],
    ['{env: lower}', /give it an upper-case name.*write !!map \{env: …\}/],
    ['{file: app.log}', /cannot read app.log.*write !!map \{file: …\}/],
    ['{file: /etc/hosts}', /write \{file: file:\/\/\/etc\/hosts\}.*write !!map \{file: …\}/],
    ['{stack: web, output: json}', /ORGANIZATION\/PROJECT\/STACK.*write !!map \{stack: …\}/],
  ])('%s is refused, with how to write it as a reference and as data', (map, message) => {
    expect(problemsOf(inValues(map))).toEqual([expect.stringMatching(message)]);
    expect(problemsOf(inManifest(map))).toEqual([expect.stringMatching(message)]);
  });

  test("may be all of a chart's values", () => {
    expect(valuesOf(inline('{env: prod}'))).toEqual({ env: 'prod' });
  });

  test('reads a file elsewhere on the runner by its URL, and a values file by any path', () => {
    const folder = scratchFolder({ it: 'b: 1\n' });
    expect(valuesOf(inValues(`{file: file://${folder}/it}`))).toEqual({ a: 'b: 1' });
    expect(valuesOf(inline(`{file: ${folder}/it}`))).toEqual({ b: 1 });
  });

  test('is never a reference in a values file', () => {
    expect(valuesOf(byFile('a: {env: HOME}\nb: {file: /etc/hosts}'))).toEqual({
      a: { env: 'HOME' },
      b: { file: '/etc/hosts' },
    });
  });
});

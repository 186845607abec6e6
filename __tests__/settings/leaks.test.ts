import { describe, expect, test } from '@jest/globals';
import { loadSettings } from '../../src/settings/load.ts';
import { Redactor } from '../../src/system/redaction.ts';
import { scratchFolder } from '../support/scratch.ts';
import { collectFrom, ONE_NODE, settingsOf } from '../support/settings.ts';
import { step } from '../support/step.ts';

const CHART = 'name: app, chart: "oci://registry.example/app", version: 1.0.0';
const OBJECT = 'apiVersion: v1, kind: ConfigMap, metadata: {name: settings}';
const SECRET = 'Zebra-7Quartz';

/** All that the action prints and writes. */
async function render(settings: string, IT: string) {
  const { exitCode, log, summary, report } = await step({ command: 'render' }, ONE_NODE + settings, { IT });
  return { exitCode, log, all: [log, summary, report].join('\n') };
}

const PLACES = [
  `charts: [{${CHART}, values: {it: {env: IT}}}]`,
  `charts: {${CHART}, values: {it: {env: IT}}}`,
  'longhorn: {values: {a: [{it: {env: IT}}]}}',
  'traefik: {values: {it: {env: IT}}}',
  `manifests: [{${OBJECT}, data: {it: {env: IT}}}]`,
  `manifests: {${OBJECT}, data: {it: {env: IT}}}`,
  'secrets: [{name: a, data: {it: {env: IT}}}]',
];

describe.each(PLACES)('%s', (settings) => {
  test('hides the value', async () => {
    const { exitCode, all } = await render(settings, `${SECRET} "it's" \\ #`);
    expect([exitCode, all]).toEqual([0, expect.not.stringContaining('Quartz')]);
  });

  test('hides a short value in its place, and changes no other text', async () => {
    const { log } = await render(settings, SECRET);
    expect(log).toContain('it: "[secret]"');
    for (const short of ['1', 'true']) expect((await render(settings, short)).log).toBe(log);
  });
});

test.each([
  ['hooks: {after-up: {env: IT}}', `login ${SECRET}`],
  ['hooks: {after-up: [ls, {run: {env: IT}}]}', `cd /\nx ${SECRET}\n`],
  ['hooks: {env: IT}', `after-up: [login ${SECRET}]`],
  ['longhorn: {values: {env: IT}}', `a: {b: ${SECRET}, pin: 902817}`],
  ['traefik: {values: {env: IT}}', `a: [${SECRET}, 902817]`],
  ['charts: {env: IT}', `[{${CHART}, values: {a: ${SECRET}}}]`],
  ['manifests: [{env: IT}]', `{${OBJECT}, data: {a: ${SECRET}}}`],
  ['longhorn: {repository: {env: IT}}', `https://me:${SECRET}@charts.example`],
  ['longhorn: {repository: {env: IT}}', `https://${SECRET}@charts.example`],
  [`longhorn: {repository: "oci://me:${SECRET}@charts.example/a"}`, '-'],
])('%s hides what is in %j', async (settings, text) => {
  const { exitCode, all } = await render(settings, text);
  expect(exitCode).toBe(0);
  expect(all).toContain('[secret]');
  expect(all).not.toMatch(/Quartz|902817/);
});

test.each([
  ['longhorn: {values: {env: IT}}', SECRET.repeat(9)],
  ['longhorn: {values: {env: IT}}', `a: *${SECRET}`],
  ['longhorn: {values: {env: IT}}', `a: !${SECRET}! x`],
  ['longhorn: {values: {env: IT}}', `a: "\\U${SECRET}"`],
  ['manifests: [{env: IT}]', `a: 1\nb: *${SECRET}\n`],
  ['manifests: [{env: IT}]', SECRET.repeat(30)],
  ['manifests: [{apiVersion: v1, kind: A, metadata: {env: IT}}]', SECRET],
  ['secrets: [{name: a, data: {env: IT}}]', SECRET],
  ['hooks: {env: IT}', SECRET],
  ['longhorn: {repository: {env: IT}}', `https://me:${SECRET.repeat(9)}@charts.example?a`],
  ['flux: {url: {env: IT}}', `https://${SECRET.repeat(9)}@git.example/a`],
])('%s is refused without printing any of %j', async (settings, text) => {
  const { exitCode, all } = await render(settings, text);
  expect([exitCode, all]).toEqual([3, expect.not.stringContaining('Zebra')]);
});

test("a values file's switches and small numbers are shown as Helm reads them", async () => {
  const { log } = await render('longhorn: {values: {env: IT}}', 'a: no\nmode: 0644\nname: x');
  expect(log).toContain('  a: false\n  mode: 420\n  name: "[secret]"\n');
});

describe('in the output of Helm, Kubernetes or a download', () => {
  function redactorFor(settings: string, IT: string) {
    const redactor = new Redactor();
    settingsOf({ file: ONE_NODE + settings, variables: { IT } }, redactor);
    return redactor;
  }

  test('a value is hidden in each encoding', () => {
    const redactor = redactorFor('longhorn: {values: {a: {env: IT}}}', "a<b 'Quartz'");
    const texts = ["a\\u003cb 'Quartz'", "a<b ''Quartz''", "a%3Cb%20'Quartz'"];
    const inBase64 = ['u:', 'us:', 'use:'].map((before) => btoa(`${before}a<b 'Quartz'@host`));
    expect(texts.map((text) => redactor.redact(text))).toEqual(texts.map(() => '[secret]'));
    for (const text of inBase64) expect(redactor.redact(text)).toMatch(/^.{3,6}\[secret\]/);
  });

  test('a short value is hidden as a word, but not within another', () => {
    const redactor = redactorFor('longhorn: {values: {a: {env: IT}}}', 'prod');
    expect(redactor.redact('prod, "prod", letsencrypt-prod')).toBe('[secret], "[secret]", letsencrypt-prod');
  });

  test('the ordinary words of a values file are hidden only where they are quoted', () => {
    const redactor = redactorFor('longhorn: {values: {env: IT}}', '{a: default, b: longhorn, password: hunter2}');
    expect(redactor.redact('"longhorn": default class: invalid value "default", hunter2')).toBe(
      '"longhorn": default class: invalid value "[secret]", [secret]',
    );
  });

  test("a URL's password is hidden as Node respells it and as it is sent", () => {
    const url = 'https://me:p@ss^Quartz@charts.example';
    const redactor = redactorFor('longhorn: {repository: {env: IT}}', url);
    expect(redactor.redact(`${new URL(url).href} Basic ${btoa('me:p@ss^Quartz')}`)).toBe(
      'https://[secret]@charts.example/ Basic [secret]',
    );
  });

  test("another stack's output is hidden, although the stack has it in clear", () => {
    const redactor = new Redactor();
    const collected = collectFrom({ file: `${ONE_NODE}longhorn: {values: {a: {stack: a/b/c, output: d}}}` });
    const [output] = collected.given.get('longhorn')?.stackOutputs ?? [];
    loadSettings(collected, new Map([[output, { dsn: SECRET }]]), redactor);
    expect(redactor.redact(SECRET)).toBe('[secret]');
  });

  test('a field of a manifest counts as a secret for the state, however short its value', () => {
    const redactor = redactorFor(`manifests: [{${OBJECT}, data: {a: {env: IT}}}]`, '1');
    expect([{ a: '1' }, { b: '1' }].map((data) => redactor.holdsSecret(data, ['data']))).toEqual([true, false]);
  });

  test("a file's content is hidden", () => {
    const redactor = new Redactor();
    const folder = scratchFolder({ it: `${SECRET}\n` });
    settingsOf({ file: `${ONE_NODE}manifests: [{${OBJECT}, data: {a: {file: file://${folder}/it}}}]` }, redactor);
    expect(redactor.redact(SECRET)).toBe('[secret]');
  });
});

import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { expect, test } from '@jest/globals';
import Ajv from 'ajv';
import { parse, stringify } from 'yaml';
import { COMMANDS, runInputs, settingKeys, variableOf } from '../../src/settings/schema.ts';
import { newKey } from '../support/keys.ts';
import { scratchFolder } from '../support/scratch.ts';
import { BLOCKS, bundle, filesIn, read } from './pages.ts';

interface Call {
  uses?: string;
  with?: Record<string, unknown>;
  secrets?: Record<string, unknown>;
  steps?: Call[];
}

/** What a fragment of the settings is laid over. */
const BASE = { 'control-planes': ['192.0.2.11', '192.0.2.12', '192.0.2.13'] };
const PRODUCT = 'org/homelab-k8s';
const SSH_KEY = newKey().openSsh;
const fitsSchema = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(read('cluster.schema.json')));

const examples = [
  ...filesIn('examples')
    .filter((file) => !file.startsWith('examples/pulumi/'))
    .map((file) => ({ place: file, file, content: read(file) })),
  ...BLOCKS.filter(({ language }) => /^ya?ml$/.test(language)).map((block) => ({ ...block, file: undefined })),
].map((example) => ({ ...example, value: parse(example.content, { merge: true }) }));

/** The jobs and steps of a workflow, or of a piece of one. Anything else is taken for settings. */
function callsIn(value: Call[] | (Call & { jobs?: Record<string, Call> })): Call[] | undefined {
  if (Array.isArray(value)) return value;
  return value.jobs ? Object.values(value.jobs).flatMap((job) => job.steps ?? [job]) : value.steps;
}

const settings = examples.filter(({ value }) => !callsIn(value));
const workflows = examples.flatMap(({ place, value }) => {
  const calls = callsIn(value)?.filter(({ uses }) => uses?.includes('homelab-k8s'));
  return calls ? [{ place, calls }] : [];
});

/** A value of the right form for a secret or a variable. */
function standIn(name: string) {
  if (name.endsWith('PRIVATE_KEY')) return SSH_KEY;
  if (name.endsWith('_CA')) return rootCertificates[0];
  if (name.endsWith('SHA512')) return 'a'.repeat(128);
  return /PVE|PROXMOX/.test(name) ? 'a@pve!b=1234' : 'a-made-up-secret';
}

const standIns = (names: string[]) => Object.fromEntries(names.map((name) => [name, standIn(name)]));
const fileOf = (value: object) => join(scratchFolder({ 'cluster.yaml': stringify(value) }), 'cluster.yaml');

function expectValid(config: string, variables: object) {
  let printed;
  try {
    printed = bundle(['validate', '--json', '--config', config], variables);
  } catch (error) {
    printed = (error as { stdout: string }).stdout;
  }
  const { exitCode, errors, findings } = JSON.parse(printed);
  const remarks = findings.filter(({ message }: { message: string }) => !message.endsWith('is not read offline.'));
  expect({ exitCode, errors, remarks }).toEqual({ exitCode: 0, errors: [], remarks: [] });
}

function expectToFitSchema(value: object) {
  fitsSchema({ ...BASE, ...value });
  expect(fitsSchema.errors).toBeNull();
}

/** The inputs and secrets of the action or reusable workflow that `uses` names. */
function declaredBy(uses = '') {
  expect(uses).toMatch(new RegExp(`^${PRODUCT}(/.+)?@v1$`));
  const path = `.${uses.slice(PRODUCT.length).split('@')[0]}`;
  return path.endsWith('.yml') ? parse(read(path)).on.workflow_call : parse(read(`${path}/action.yml`));
}

test('each block names its language, so that no YAML goes unchecked', () => {
  expect(BLOCKS.filter(({ language }) => language === '')).toEqual([]);
});

test('the scan finds settings and steps, in files and in pages', () => {
  const places = (list: { place: string }[]) => list.map(({ place }) => place.split(':')[0]);
  expect(places(settings)).toEqual(expect.arrayContaining(['examples/cluster.yaml', 'docs/backups.md']));
  expect(places(workflows)).toEqual(expect.arrayContaining(['examples/reusable/drift.yml', 'README.md']));
});

test.each(settings)('$place holds settings that the bundle and an editor accept', ({ file, content, value }) => {
  const referenced = [...content.matchAll(/\benv: ([A-Z]\w*)/g)].map(([, name]) => name);
  const token = value.proxmox ? [variableOf('proxmox-api-token')] : [];
  expectValid(file ?? fileOf({ ...BASE, ...value }), standIns([...referenced, ...token]));
  expectToFitSchema(value);
});

// Most steps give the same inputs, and each start of the bundle takes a while.
const accepted = new Set<string>();

test.each(workflows)('$place gives real inputs, which the bundle and an editor accept', ({ calls }) => {
  expect(calls).not.toEqual([]);
  for (const { uses, with: given = {}, secrets = {} } of calls) {
    const declared = declaredBy(uses);
    expect(Object.keys(declared.inputs)).toEqual(expect.arrayContaining(Object.keys(given)));
    expect(Object.keys(declared.secrets ?? {})).toEqual(expect.arrayContaining(Object.keys(secrets)));
    const { command = 'up', ...rest } = given;
    expect(Object.keys(COMMANDS)).toContain(command);

    const inputs = Object.entries(rest).filter(([name]) => name in settingKeys || name in runInputs);
    const literal = inputs.filter(([, value]) => !String(value).includes('${{'));
    const secret = inputs.filter(([, value]) => String(value).includes('${{ secrets.'));
    expectToFitSchema(Object.fromEntries(literal.filter(([name]) => name in settingKeys)));

    const variables = {
      ...Object.fromEntries(literal.map(([name, value]) => [variableOf(name), String(value)])),
      ...standIns(secret.map(([name]) => variableOf(name))),
    };
    if (!accepted.has(JSON.stringify(variables))) expectValid(fileOf(BASE), variables);
    accepted.add(JSON.stringify(variables));
  }
});

test('an editor accepts references, and flags a misspelt key and a secret in clear', () => {
  expect(
    fitsSchema({
      'k3s-token': { env: 'TOKEN' },
      workers: [{ address: { stack: 'a/b/c', output: 'd' } }],
      'api-vip': false,
    }),
  ).toBe(true);
  expect(fitsSchema({ workers: [{ adress: '192.0.2.21' }] })).toBe(false);
  expect(fitsSchema({ 'k3s-token': 'hunter2' })).toBe(false);
});

test('no input of the action has a default, which would override the file', () => {
  expect(Object.values<object>(parse(read('action.yml')).inputs).filter((input) => 'default' in input)).toEqual([]);
});

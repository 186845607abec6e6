import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { rootCertificates } from 'node:tls';
import { expect, test } from '@jest/globals';
import Ajv from 'ajv';
import { parse } from 'yaml';

const read = (path: string) => readFileSync(path, 'utf8');
const action = parse(read('action.yml'));
const fitsSchema = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(read('cluster.schema.json')));

function validate(flags: string[], env = {}) {
  const options = { env, stdio: 'pipe', encoding: 'utf8' } as const;
  return JSON.parse(execFileSync(process.execPath, ['dist/homelab-k8s.js', 'validate', '--json', ...flags], options));
}

const steps = [
  ...readdirSync('examples')
    .filter((name) => name.endsWith('.yml'))
    .map((name) => [
      name,
      Object.values<{ steps: object[] }>(parse(read(`examples/${name}`)).jobs).flatMap((job) => job.steps),
    ]),
  ['README.md', parse(/```yaml\n([^]*?)```/.exec(read('README.md'))?.[1] ?? '')],
].flatMap(([place, list]) =>
  list.filter(({ uses = '' }) => uses.includes('homelab-k8s')).map((step: { with: object }) => [place, step.with]),
);

test.each(steps)('the step in %s has only inputs of the action, and the bundle accepts them', (_place, inputs) => {
  expect(Object.keys(action.inputs)).toEqual(expect.arrayContaining(Object.keys(inputs)));
  const flags = Object.entries(inputs).flatMap(([name, value]) =>
    String(value).includes('${{') ? [] : [`--${name}`, String(value)],
  );
  expect(validate(flags).nodes).toHaveLength(5);
});

test('the example settings are valid for the bundle and for an editor', () => {
  expect(validate(['--config', 'examples/cluster.yaml'])).toMatchObject({ errors: [], findings: [] });
  expect(fitsSchema(parse(read('examples/cluster.yaml')))).toBe(true);
});

test.each(['proxmox.yaml', 'proxmox-existing.yaml', 'talos.yaml', 'talos-proxmox.yaml', 'openstack.yaml'])(
  '%s is valid for the bundle and for an editor',
  (name) => {
    const tokens = ['HOMELAB_K8S_PROXMOX_API_TOKEN', 'PVE_CCM_TOKEN', 'PVE_CSI_TOKEN'].map((key) => [
      key,
      'a@pve!b=1234',
    ]);
    const env = { ...Object.fromEntries(tokens), PVE_CA: rootCertificates[0], IMAGE_SHA512: 'a'.repeat(128) };
    const report = validate(['--config', `examples/${name}`], env);
    expect(report.errors).toEqual([]);
    expect(
      report.findings.filter(({ message }: { message: string }) => !message.endsWith('is not read offline.')),
    ).toEqual([]);
    expect(report.nodes).toHaveLength(5);
    expect(fitsSchema(parse(read(`examples/${name}`)))).toBe(true);
  },
);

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
  expect(Object.values<object>(action.inputs).filter((input) => 'default' in input)).toEqual([]);
});

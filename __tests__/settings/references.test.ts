import { describe, expect, test } from '@jest/globals';
import { loadSettings } from '../../src/settings/load.ts';
import { Redactor } from '../../src/system/redaction.ts';
import { collectFrom, ONE_NODE, problemsOf, settingsOf } from '../support/settings.ts';

const STACK = '{stack: organization/infra/dev, output: it}';

describe('references', () => {
  test('a value may come from a variable or a file', () => {
    const file =
      'control-planes: {file: nodes.txt}\napi-vip: {env: VIP}\nk3s: {config: {etcd-s3-bucket: {file: bucket}}}';
    const files = { 'nodes.txt': '192.0.2.11\r\n192.0.2.12\r\n', bucket: 'backups\n' };
    expect(settingsOf({ file, files, variables: { VIP: '192.0.2.10' } })).toMatchObject({
      'control-planes': [{ address: ['192.0.2.11'] }, { address: ['192.0.2.12'] }],
      'api-vip': { address: '192.0.2.10' },
      k3s: { config: { 'etcd-s3-bucket': 'backups' } },
    });
  });

  test('a reference that does not resolve is reported once', () => {
    const file = 'control-planes: {env: NODES}\nworkers: {file: pis.txt}\napi-vip: {env: VIP}';
    expect(problemsOf({ file, variables: { VIP: '' } })).toEqual([
      'cluster.yaml:1: control-planes: the variable NODES is not set',
      'cluster.yaml:2: workers: cannot read pis.txt: there is no such file',
      'cluster.yaml:3: api-vip: the variable VIP is empty',
    ]);
  });

  test('a reference that an input overrides need not resolve', () => {
    expect(problemsOf({ file: 'control-planes: {env: NODES}', inputs: { 'control-planes': '192.0.2.11' } })).toEqual(
      [],
    );
  });

  test.each([{ env: 'prod' }, { file: 'server' }, { stack: 'web' }])('labels: %j is a label', (labels) => {
    const file = `control-planes: [{address: 192.0.2.11, labels: ${JSON.stringify(labels)}}]`;
    expect(settingsOf({ file })['control-planes'][0].labels).toEqual(labels);
  });

  test("a patch's own env is no reference", () => {
    const file = `${ONE_NODE}distribution: talos\ntalos: {patches: [{machine: {env: {TZ: {env: ZONE}}}}]}`;
    expect(settingsOf({ file, variables: { ZONE: 'UTC' } }).talos?.patches).toEqual([
      'machine:\n  env:\n    TZ: UTC\n',
    ]);
  });

  test.each([
    `control-planes: ${STACK}`,
    `control-planes: [${STACK}, ${STACK}]`,
    `control-planes: [{address: ${STACK}, port: ${STACK}, name: ${STACK}}]`,
    `${ONE_NODE}api-vip: ${STACK}\nssh-private-key: ${STACK}\nworkers: ${STACK}`,
    `${ONE_NODE}api-vip: {address: ${STACK}}`,
  ])("offline, another stack's output is left unresolved: %j", (file) => {
    expect(problemsOf({ file })).toEqual([]);
  });

  test("once read, a stack's output is checked like any value", () => {
    const collected = collectFrom({ file: `${ONE_NODE}workers: ${STACK}` });
    const outputs = collected.given.get('workers')?.stackOutputs ?? [];
    const load = (value: unknown) => loadSettings(collected, new Map([[outputs[0], value]]), new Redactor());
    expect(load(['192.0.2.21']).workers).toMatchObject([{ address: ['192.0.2.21'] }]);
    expect(() => load(['192.0.2'])).toThrow(/cluster.yaml:2: workers\[0\].address: expected an IP address/);
  });

  test('a stack needs its full name', () => {
    expect(problemsOf({ file: 'control-planes: {stack: dev, output: nodes}' })).toEqual([
      expect.stringContaining('expected ORGANIZATION/PROJECT/STACK'),
    ]);
  });
});

describe('secrets', () => {
  test.each([
    'sudo-password: hunter2',
    'state-passphrase: [hunter2]',
    'k3s-token: hunter2',
    'ssh-private-key: hunter2',
    'workers: {stack: a/b/c, output: d, passphrase: hunter2}',
    'k3s: {config: {etcd-s3-secret-key: hunter2}}',
    'k3s: {registries: {configs: {nas: {auth: {password: hunter2}}}}}',
    'k3s: {registries: {auths: {nas: {password: hunter2}}}}',
    'k3s: {registries: "configs: {nas: {auth: {password: hunter2}}}"}',
  ])('%s is refused in the file, and not repeated', (line) => {
    const problems = problemsOf({ file: ONE_NODE + line });
    expect(problems).toEqual([expect.stringMatching(/^cluster.yaml:2: .*a secret must not be written in the file/)]);
    expect(problems[0]).not.toContain('hunter2');
  });

  test('a secret in the file is refused even if an input overrides it', () => {
    const written = { file: `${ONE_NODE}sudo-password: hunter2`, inputs: { 'sudo-password': 'other' } };
    expect(problemsOf(written)).toEqual([expect.stringContaining('a secret must not be written')]);
  });

  test.each(['*hunter2', '!hunter2', '|hunter2', '"hunter2', '@hunter2', '"a"hunter2', ']hunter2'])(
    '%s, which is not valid YAML, is not repeated',
    (password) => {
      const problems = problemsOf({ file: `${ONE_NODE}sudo-password: ${password}` }).join();
      expect(problems).toContain('cluster.yaml:2');
      expect(problems).not.toContain('hunter2');
    },
  );

  test('a broken registries.yaml is not quoted', () => {
    const files = { 'r.yaml': 'configs: {nas: {auth: {password: hunter2' };
    expect(problemsOf({ file: `${ONE_NODE}k3s: {registries: {file: r.yaml}}`, files })).toEqual([
      'cluster.yaml:2: k3s.registries: its line 1: not valid YAML: Flow map in block collection must be sufficiently indented and end with a }',
    ]);
  });

  test('a password of digits in registries.yaml stays as it was written', () => {
    const files = { 'r.yaml': 'configs: {nas: {auth: {password: 007123}}}' };
    const { k3s } = settingsOf({ file: `${ONE_NODE}k3s: {registries: {file: r.yaml}}`, files });
    expect(k3s.registries).toEqual({ configs: { nas: { auth: { password: '007123' } } } });
  });

  test('a secret loses its final line end, and keeps its spaces and quotes', () => {
    const file = `${ONE_NODE}k3s: {config: {etcd-s3-secret-key: {env: S3}}}`;
    expect(
      settingsOf({ file, variables: { S3: 'key\r\n' }, inputs: { 'sudo-password': ' "a b" \r\n' } }),
    ).toMatchObject({
      'sudo-password': ' "a b" ',
      k3s: { config: { 'etcd-s3-secret-key': 'key' } },
    });
  });

  test("a password in the mirror's URL is a secret too", () => {
    const redactor = new Redactor();
    const { mirror = '' } = settingsOf(
      { file: ONE_NODE, inputs: { mirror: 'https://me:hunter2@nas.example' } },
      redactor,
    );
    expect(redactor.redact(mirror)).toBe('https://[secret]@nas.example');
  });
});

import { homedir } from 'node:os';
import { describe, expect, jest, test } from '@jest/globals';
import { parse, stringify } from 'yaml';
import { issueCertificates } from '../../lab/stand-ins/proxmox/certificates.ts';
import { main } from '../../src/cli/main.ts';
import { CONFIG } from '../../src/distributions/k3s/paths.ts';
import { evaluate } from '../../src/settings/derive.ts';
import { objectsFor, TOKEN } from '../add-ons/platform.ts';
import { nodeSettingsFor, filesFor } from '../k3s/host.ts';
import { printedBy } from '../support/printed.ts';
import { scratchFolder, setVariables } from '../support/scratch.ts';
import { collectFrom, ONE_NODE, problemsOf, settingsOf } from '../support/settings.ts';

const variables = { ACCESS: 'the-access-key', SECRET: 'the/secret+key' };
const s3 = { 'access-key': { env: 'ACCESS' }, 'secret-key': { env: 'SECRET' } };
const written = (backups: object) => ({ file: ONE_NODE + stringify({ backups }), variables });

describe('backups', () => {
  test.each([
    ['kept', /\/homelab-k8s-test-\w+\/kept$/],
    ['/mnt/why? 100% #1', /^\/mnt\/why\? 100% #1$/],
    ['file:///mnt/my%20nas', /^\/mnt\/my nas$/],
    ['file:///mnt/100%', /^\/mnt\/100%$/],
    ['~/kept', new RegExp(`^${homedir()}/kept$`)],
    ['s3://attic/k8s', /^s3:\/\/attic\/k8s$/],
  ])('to: %s is made independent of the current folder', (to, place) => {
    expect(settingsOf(written({ to, s3 })).backups?.to).toMatch(place);
  });

  test.each([
    [{ to: 'gs://attic' }, 'to: expected a folder, or s3://bucket/path'],
    [{ to: 'nas:/backups' }, 'to: expected a folder, or s3://bucket/path'],
    [{ to: 's3:/attic', s3 }, 'to: expected a folder, or s3://bucket/path'],
    [{ to: 's3://attic?region=eu', s3 }, 'to: expected a folder, or s3://bucket/path'],
    [{ to: 's3://attic' }, 'to: an S3 target needs backups.s3'],
    [{ keep: 0 }, 'keep: expected a number from 1 to 99'],
    [{ schedule: 'nightly' }, 'schedule: expected a cron schedule'],
    [{ s3: { ...s3, endpoint: 'https://nas/attic' } }, 's3.endpoint: expected a host with its port'],
    [{ s3: { ...s3, ca: 'nas-ca.pem' } }, 's3.ca: expected a certificate in PEM form'],
    [{ s3: { ...s3, 'secret-key': undefined } }, 's3.secret-key: '],
  ])('%j is refused', (backups, message) => {
    expect(problemsOf(written(backups))).toEqual([expect.stringContaining(`backups.${message}`)]);
  });

  test.each([
    { s3: { ...s3, 'secret-key': 'hunter2' } },
    { s3: { ...s3, 'access-key': 'hunter2' } },
    { s3: { ...s3, endpoint: 'https://me:hunter2@nas' } },
    { to: 's3://me:hunter2@attic', s3 },
  ])('a key that is written out is refused, and not repeated (%#)', (backups) => {
    expect(problemsOf(written(backups))).toEqual([expect.not.stringContaining('hunter2')]);
  });
});

describe("k3s's own snapshots", () => {
  const all = { to: 's3://attic/k8s/', keep: 7, schedule: '0 3 * * *', s3: { ...s3, endpoint: 'http://nas:9000' } };
  const etcdKeys = (settings: object) => {
    const config = parse(filesFor(nodeSettingsFor(settings, variables)).get(CONFIG)?.content ?? '');
    return Object.fromEntries(Object.entries(config).filter(([key]) => key.startsWith('etcd-')));
  };

  test('follow backups on a control plane, into a folder of their own', () => {
    expect(etcdKeys({ backups: all })).toEqual({
      'etcd-snapshot-schedule-cron': '0 3 * * *',
      'etcd-snapshot-retention': 7,
      'etcd-s3': true,
      'etcd-s3-bucket': 'attic',
      'etcd-s3-folder': 'k8s/k3s',
      'etcd-s3-region': 'us-east-1',
      'etcd-s3-endpoint': 'nas:9000',
      'etcd-s3-insecure': true,
      'etcd-s3-access-key': variables.ACCESS,
      'etcd-s3-secret-key': variables.SECRET,
    });
  });

  test('go over HTTPS unless the endpoint says otherwise', () => {
    const keys = etcdKeys({ backups: { ...all, s3: { ...s3, endpoint: 'nas:9000' } } });
    expect([keys['etcd-s3-endpoint'], keys['etcd-s3-insecure']]).toEqual(['nas:9000', undefined]);
  });

  test.each([{}, { backups: { to: '/mnt/nas', s3 } }, { backups: all, workers: ['192.0.2.21'] }])(
    "keep k3s's defaults without settings, with a folder, and on a worker (%#)",
    (settings) => {
      expect(etcdKeys(settings)).toEqual({});
    },
  );

  test("trust the server's own authority, as Longhorn's backups do", async () => {
    const { ca } = await issueCertificates([]);
    const server = { endpoint: 'nas:9000', ca };
    expect(etcdKeys({ backups: { ...all, s3: { ...s3, ...server } } })['etcd-s3-endpoint-ca']).toBe(btoa(ca));

    const backups = { s3: { ...server, 'access-key': TOKEN, 'secret-key': TOKEN } };
    const objects = objectsFor({ backups, longhorn: { backups: { to: 's3://attic/volumes' } } }, 'longhorn');
    expect(objects.find(({ kind }) => kind === 'Secret')).toMatchObject({ data: { AWS_CERT: btoa(ca.trim()) } });
  });

  test("are overridden by k3s's own keys", () => {
    const k3s = { config: { 'etcd-snapshot-retention': 20 } };
    expect(etcdKeys({ backups: { keep: 7 }, k3s })).toEqual(k3s.config);
  });

  test.each([[[]], [['--json']]])('are rendered without the S3 keys (%j)', async (flags) => {
    setVariables(variables);
    const cwd = jest.spyOn(process, 'cwd').mockReturnValue(scratchFolder({ 'cluster.yaml': written(all).file }));
    const { result, stdout, stderr } = await printedBy(() => main(['render', ...flags])).finally(() =>
      cwd.mockRestore(),
    );
    expect([result, stdout]).toEqual([0, expect.stringContaining('etcd-s3-secret-key: ')]);
    expect(stdout + stderr).not.toMatch(/the-access-key|secret\+key/);
  });
});

describe('nodes and snapshot', () => {
  const run = (inputs: Record<string, string>) => ({
    file: ONE_NODE,
    inputs: { 'state-passphrase': 'open sesame', ...inputs },
  });

  test.each([
    ['CP1, 192.0.2.21', ['cp1', '192.0.2.21']],
    ['All', ['all']],
  ])('rebuild takes %s', (nodes, read) => {
    expect(collectFrom(run({ command: 'rebuild', nodes }))).toMatchObject({ nodes: read, problems: [] });
  });

  test.each(['', ' \n', '[]', ',', 'false', '""'])('rebuild with the blank nodes %j is refused', (nodes) => {
    expect(problemsOf(run({ command: 'rebuild', nodes }))).toEqual([expect.stringMatching(/^(input )?nodes: /)]);
  });

  test.each([
    [{ command: 'rebuild', nodes: 'all, cp1' }, 'input nodes: expected either all, or names'],
    [{ command: 'up', nodes: 'cp1' }, 'input nodes: is for rebuild, not for up'],
    [{ command: 'destroy', nodes: 'cp1' }, 'input nodes: is for rebuild, not for destroy'],
    [{ command: 'up', snapshot: 'latest' }, 'input snapshot: is for restore, not for up'],
    [{ command: 'rebuild', nodes: 'all', snapshot: 'latest' }, 'input snapshot: is for restore, not for rebuild'],
  ])('%j is refused', (inputs, problem) => {
    expect(problemsOf(run(inputs))).toEqual([problem]);
  });

  test.each<Record<string, string>>([
    { command: 'up', nodes: '', snapshot: '' },
    { command: 'validate', nodes: 'cp1', snapshot: 'latest' },
    { command: 'restore', snapshot: 'latest' },
  ])('%j is accepted', (inputs) => {
    expect(problemsOf(run(inputs))).toEqual([]);
  });

  test.each(['nodes', 'snapshot'])('%s is refused in the file', (key) => {
    expect(problemsOf({ file: `${ONE_NODE}${key}: all\n` })).toEqual([
      expect.stringContaining(`cluster.yaml:2: ${key}: belongs to one run`),
    ]);
  });
});

test.each(['config', 'control-planes'])('local volumes follow a data-dir under k3s.%s', (level) => {
  const file = ONE_NODE + stringify({ k3s: { [level]: { 'data-dir': '/mnt/ssd/k3s' } } });
  expect(evaluate(settingsOf({ file })).cluster.localPathFolder).toBe('/mnt/ssd/k3s/storage');
});

// Without backups.to, backups go to the server that Pulumi keeps the state on.
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import * as os from 'node:os';
import { expect, jest, test } from '@jest/globals';
import { Bucket } from '../../src/system/s3-bucket.ts';
import { s3Place, statePlace } from '../../src/system/s3.ts';
import { listen } from '../support/loopback.ts';
import { recordedRun } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';
import { backup, cheapenPassphrases, PASSPHRASE } from './backup.ts';
import { holding, KEYS, setAwsEnvironment } from './s3-server.ts';

let home = '';
jest.unstable_mockModule('node:os', () => ({ ...os, homedir: () => home }));
const { backupStoreOf } = await import('../../src/commands/backup-store.ts');

const IN_VARIABLES = { AWS_ACCESS_KEY_ID: 'variable', AWS_SECRET_ACCESS_KEY: 'secret' };
const FILES = {
  config: `[profile nas]
region = attic
endpoint_url = http://127.0.0.1:3
[profile shed]
services = own
endpoint_url = http://127.0.0.1:3
[services own]
s3 =
  endpoint_url = http://127.0.0.1:4
`,
  credentials: ['default', 'nas', 'shed']
    .map((name) => `[${name}]\naws_access_key_id = ${name}\naws_secret_access_key = secret\n`)
    .join(''),
};

/** The signed request for an upload, which is stopped before it is sent. */
async function upload(place: Parameters<typeof Bucket.open>[1]) {
  const bucket = await Bucket.open(recordedRun(), place);
  let request;
  const keep = () => async (call) => {
    request = call.request;
    return { response: {}, output: { $metadata: {} } };
  };
  bucket.client.middlewareStack.add(keep, { step: 'deserialize', priority: 'high' });
  await bucket.put('a', Buffer.from('content'));
  const { protocol, headers, path } = request;
  const [, key, region] = /Credential=([^/]+)\/\d+\/([^/]+)/.exec(headers.authorization) ?? [];
  return { summary: `${protocol}//${headers.host} ${region} ${key}`, path, headers };
}

const ENDPOINT = { ...IN_VARIABLES, AWS_ENDPOINT_URL: 'http://127.0.0.1:1' };

test.each([
  ['', ENDPOINT, 'http://127.0.0.1:1 us-east-1 variable'],
  ['', { ...ENDPOINT, AWS_ENDPOINT_URL_S3: 'http://127.0.0.1:2' }, 'http://127.0.0.1:2 us-east-1 variable'],
  ['', { AWS_ENDPOINT_URL: 'http://127.0.0.1:1' }, 'http://127.0.0.1:1 us-east-1 default'],
  ['', { ...ENDPOINT, AWS_DEFAULT_REGION: 'eu-west-1' }, 'http://127.0.0.1:1 eu-west-1 variable'],
  ['', { ...ENDPOINT, AWS_DEFAULT_REGION: 'a', AWS_REGION: 'b' }, 'http://127.0.0.1:1 b variable'],
  ['', { AWS_PROFILE: 'nas' }, 'http://127.0.0.1:3 attic nas'],
  ['', { AWS_DEFAULT_PROFILE: 'shed' }, 'http://127.0.0.1:4 us-east-1 shed'],
  ['', { ...IN_VARIABLES, AWS_PROFILE: 'nas' }, 'http://127.0.0.1:3 attic variable'],
  ['?profile=nas', { ...IN_VARIABLES, AWS_PROFILE: 'shed' }, 'http://127.0.0.1:3 attic nas'],
  ['?endpoint=127.0.0.1:5&region=c', { ...ENDPOINT, AWS_REGION: 'b' }, 'https://127.0.0.1:5 c variable'],
  ['?endpoint=127.0.0.1:5&disableSSL=1', ENDPOINT, 'http://127.0.0.1:5 us-east-1 variable'],
  ['?endpoint=https://127.0.0.1:5&disableSSL=true', ENDPOINT, 'https://127.0.0.1:5 us-east-1 variable'],
  ['?endpoint=127.0.0.1:5&disable_https=true', ENDPOINT, 'http://127.0.0.1:5 us-east-1 variable'],
])('s3://attic/state%s with %j goes to: %s', async (query, variables, summary) => {
  setAwsEnvironment(variables, FILES);
  const request = await upload(statePlace(`s3://attic/state${query}`, 'backups'));
  expect(request).toMatchObject({ summary, path: '/attic/state/backups/a' });
});

test("the state's server-side encryption is asked for too", async () => {
  setAwsEnvironment(ENDPOINT);
  expect((await upload(statePlace('s3://attic?ssetype=aws:kms&kmskeyid=mine', 'backups'))).headers).toMatchObject({
    'x-amz-server-side-encryption': 'aws:kms',
    'x-amz-server-side-encryption-aws-kms-key-id': 'mine',
  });
});

test("backups.s3 does not follow the state's variables", async () => {
  setAwsEnvironment({ ...ENDPOINT, AWS_PROFILE: 'nas' }, FILES);
  const { summary } = await upload(s3Place('s3://attic', KEYS));
  expect(summary).toBe('https://s3.eu-west-1.amazonaws.com eu-west-1 the-access-key');
});

async function storeBeside(query: string, variables = {}) {
  const objects = new Map<string, Buffer>();
  const { port } = await listen(createServer(holding(objects)));
  const profile = `[nas]
region = ${KEYS.region}
endpoint_url = http://127.0.0.1:${port}
aws_access_key_id = ${KEYS['access-key']}
aws_secret_access_key = ${KEYS['secret-key']}`;
  setAwsEnvironment(variables, { credentials: profile });
  home = scratchFolder({ '.homelab-k8s/backups/homelab-20260101T000000Z.backup': 'from release 1.0.0' });
  const settings = { 'state-backend': `s3://attic${query}`, 'state-passphrase': PASSPHRASE, backups: { keep: 2 } };
  const context = { run: recordedRun(), spec: { name: 'homelab' }, settings, environment: process.env };
  return { objects, store: backupStoreOf(context as never), folder: `${home}/.homelab-k8s/backups` };
}

test('with a profile, backups in the home folder are still found, until newer ones in the bucket replace them', async () => {
  cheapenPassphrases();
  const { objects, store, folder } = await storeBeside('?profile=nas');
  const latest = await store.find('latest');
  expect(latest && String(await store.read(latest))).toBe('from release 1.0.0');

  await store.prune(await store.add(backup, 'on-request', new Date('2026-01-02')));
  expect([[...objects.keys()], readdirSync(folder).length]).toEqual([['backups/homelab-20260102T000000Z.backup'], 1]);
  await store.prune(await store.add(backup, 'on-request', new Date('2026-01-03')));
  expect([objects.size, readdirSync(folder)]).toEqual([2, []]);
});

test("with keys in the environment, the home folder's backups are another cluster's", async () => {
  const keys = { AWS_ACCESS_KEY_ID: KEYS['access-key'], AWS_SECRET_ACCESS_KEY: KEYS['secret-key'] };
  const { store } = await storeBeside('', { ...keys, AWS_PROFILE: 'nas' });
  expect([store.location, await store.entries()]).toEqual(['s3://attic/backups/', []]);
});

test('with a role in the URL, backups stay in the home folder', async () => {
  const { store, folder } = await storeBeside('?profile=nas&role=arn:aws:iam::111122223333:role/state');
  expect(store.location).toBe(folder);
});

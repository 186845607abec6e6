import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import * as https from 'node:https';
import { connect } from 'node:net';
import { beforeEach, expect, test } from '@jest/globals';
import { issueCertificates } from '../../lab/stand-ins/proxmox/certificates.ts';
import { BackupStore } from '../../src/backups/store.ts';
import { bucketStorage } from '../../src/backups/storage.ts';
import { s3Place, statePlace } from '../../src/system/s3.ts';
import { listen } from '../support/loopback.ts';
import { recordedRun } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';
import { backup, cheapenPassphrases, PASSPHRASE } from './backup.ts';
import { failure, holding, KEYS, setAwsEnvironment } from './s3-server.ts';

async function storageAt(listener: RequestListener, { to = 's3://attic/k8s', keys = KEYS, run = recordedRun() } = {}) {
  const { address, port } = await listen(createServer(listener));
  return bucketStorage(run, s3Place(to, { ...keys, endpoint: `http://${address}:${port}` }));
}

const objectsNamed = (...keys: string[]) => new Map(keys.map((key) => [key, Buffer.from('older')]));

// The first load of the SDK would otherwise count against a test's time.
await import('../../src/system/s3-bucket.ts');
beforeEach(() => setAwsEnvironment());

test('a listing follows every page, and has only what is right inside its folder', async () => {
  const objects = objectsNamed('k8s/a', 'k8s/b&c', 'k8s/d', 'k8s/e', 'k8s/f', 'k8s/k3s/g', 'k8s-2/h', 'i');
  const storage = await storageAt(holding(objects));
  expect(await Promise.all(['', 'k3s/', 'none/'].map((folder) => storage.list(folder)))).toEqual([
    ['a', 'b&c', 'd', 'e', 'f'],
    ['g'],
    [],
  ]);
});

test.each(['', 'k8s/', "jo's+(é)&=/100%/"])('backups are written, read back and pruned under "%s"', async (prefix) => {
  cheapenPassphrases();
  const [older, newer] = [1, 2].map((day) => `${prefix}homelab-2026010${day}T000000Z.backup`);
  const objects = objectsNamed(older, `${prefix}k3s/etcd-snapshot-cp1`);
  const storage = await storageAt(holding(objects), { to: `s3://attic/${prefix}` });
  const store = new BackupStore({ storage, cluster: 'homelab', passphrase: PASSPHRASE, keep: 1 });
  await store.prune(await store.add(backup, 'on-request', new Date('2026-01-02')));
  expect([...objects.keys()]).toEqual([`${prefix}k3s/etcd-snapshot-cp1`, newer]);
  expect((await store.find(`s3://attic/${newer}`))?.name).toBe('homelab-20260102T000000Z');
});

test('a refusal names the server, and quotes its message', async () => {
  const storage = await storageAt(holding(new Map()), { keys: { ...KEYS, 'secret-key': 'wrong' } });
  await expect(storage.list('')).rejects.toThrow(/^127\.0\.0\.1:\d+ answered 403: The "signature" does not match\.$/);
  await expect((await storageAt(holding(new Map()))).get('gone')).rejects.toThrow('answered 404: No such key.');
});

test.each([
  [502, 'answered 502: Bad Gateway'],
  [307, 'answered 307: Temporary Redirect'],
  [200, 'does not answer as an S3 server does'],
])('a web page with the status %d is not mistaken for an empty bucket', async (status, message) => {
  const storage = await storageAt((_request, response) => response.writeHead(status, { location: '/' }).end('<html/>'));
  await expect(storage.list('')).rejects.toThrow(message);
});

test('an answer that breaks off is an error', async () => {
  const storage = await storageAt((_request, response) => {
    response.writeHead(200, { 'content-length': 100 }).write('half', () => response.destroy());
  });
  await expect(storage.get('a')).rejects.toThrow();
});

test('a request to a silent server times out', async () => {
  const storage = await storageAt(() => undefined, { run: recordedRun({ timeoutMs: 50 }) });
  await expect(storage.list('')).rejects.toThrow('no answer within');
});

test('a cancelled run closes its connection', async () => {
  const cancellation = new AbortController();
  let closed: Promise<unknown> | undefined;
  const cancel = ({ socket }: IncomingMessage) => {
    closed = once(socket, 'close');
    cancellation.abort(new Error('cancelled'));
  };
  const storage = await storageAt(cancel, { run: recordedRun({ signal: cancellation.signal }) });
  await expect(storage.get('a')).rejects.toThrow('cancelled');
  await closed;
}, 30_000);

test.each([
  ['a 503', (_request, response) => response.writeHead(503).end(failure('Please reduce your request rate.'))],
  ['a 429', (_request, response) => response.writeHead(429).end()],
  ['a broken connection', ({ socket }) => socket.destroy()],
  [
    'half an answer',
    (_, response) => response.writeHead(200, { 'content-length': 9 }).write('a', () => response.destroy()),
  ],
] as [string, RequestListener][])('each request is repeated after %s', async (_, fault) => {
  const server = holding(new Map());
  let requests = 0;
  const storage = await storageAt((request, response) => (requests++ % 2 === 0 ? fault : server)(request, response));
  await storage.put('a', Buffer.from('content'));
  expect([await storage.list(''), String(await storage.get('a'))]).toEqual([['a'], 'content']);
  await storage.delete('a');
  expect(requests).toBe(8);
});

/** The certificate is for nas.localhost and 127.0.0.1. */
async function privateServer() {
  const { ca, certified } = await issueCertificates([{ name: 'nas.localhost', address: '127.0.0.1' }]);
  const { port } = await listen(https.createServer(certified[0], holding(objectsNamed('k8s/a'))));
  return { ca, port };
}

test('a server with a private certificate is trusted by backups.s3.ca, or beside the state by AWS_CA_BUNDLE', async () => {
  const { ca, port } = await privateServer();
  const endpoint = `127.0.0.1:${port}`;
  const list = (place: Parameters<typeof bucketStorage>[1]) => bucketStorage(recordedRun(), place).list('');
  await expect(list(s3Place('s3://attic/k8s', { ...KEYS, endpoint }))).rejects.toThrow(/not trusted .* backups.s3.ca/);
  expect(await list(s3Place('s3://attic/k8s', { ...KEYS, endpoint, ca }))).toEqual(['a']);

  const besideState = statePlace(`s3://attic?endpoint=${endpoint}&region=${KEYS.region}`, 'k8s');
  setAwsEnvironment({ AWS_ACCESS_KEY_ID: KEYS['access-key'], AWS_SECRET_ACCESS_KEY: KEYS['secret-key'] });
  await expect(list(besideState)).rejects.toThrow(/not trusted .* AWS_CA_BUNDLE/);
  process.env.AWS_CA_BUNDLE = `${scratchFolder({ 'ca.pem': ca })}/ca.pem`;
  expect(await list(besideState)).toEqual(['a']);
});

test('requests go through https_proxy and http_proxy, but not to this machine', async () => {
  const { ca, port } = await privateServer();
  const plain = await listen(createServer(holding(objectsNamed('k8s/a'))));
  const asked: string[] = [];
  const proxy = createServer().on('connect', ({ url = '' }, socket) => {
    asked.push(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(Number(url.split(':')[1]), '127.0.0.1').on('error', () => undefined)).pipe(socket);
  });
  const url = `http://127.0.0.1:${(await listen(proxy)).port}`;
  setAwsEnvironment({ https_proxy: url, http_proxy: url });
  for (const endpoint of [`nas.localhost:${port}`, `http://nas.localhost:${plain.port}`, `127.0.0.1:${port}`]) {
    expect(await bucketStorage(recordedRun(), s3Place('s3://attic/k8s', { ...KEYS, endpoint, ca })).list('')).toEqual([
      'a',
    ]);
  }
  expect(asked).toEqual([`nas.localhost:${port}`, `nas.localhost:${plain.port}`]);
});

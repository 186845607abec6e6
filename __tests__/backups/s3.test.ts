import { createHash, createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { beforeEach, expect, test } from '@jest/globals';
import { Library } from '../../src/backups/library.ts';
import { bucketShelf } from '../../src/backups/shelf.ts';
import { s3Place } from '../../src/system/s3.ts';
import { listen } from '../support/loopback.ts';
import { recordedRun } from '../support/run.ts';
import { setVariables } from '../support/scratch.ts';
import { backup, cheapenPassphrases, PASSPHRASE } from './backup.ts';

const KEYS = { region: 'eu-west-1', 'access-key': 'the-access-key', 'secret-key': 'the/secret+key' };
const PAGE = 2;

const sha256 = (content: string | Buffer) => createHash('sha256').update(content).digest('hex');
const hmac = (key: string | Buffer, text: string) => createHmac('sha256', key).update(text).digest();
const strictly = (text: string) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&#34;');
const failure = (message: string) => `<Error><Code>Some</Code><Message>${escaped(message)}</Message></Error>`;

/** Signature Version 4, worked out from what arrived. */
function isSigned({ method, headers }: IncomingMessage, url: URL, body: Buffer) {
  const [, scope = '', names = '', signature] =
    /Credential=the-access-key\/(\S+), SignedHeaders=(\S+), Signature=(\w+)/.exec(headers.authorization ?? '') ?? [];
  const request = [
    method,
    decodeURIComponent(url.pathname).split('/').map(strictly).join('/'),
    [...url.searchParams]
      .map((pair) => pair.map(strictly).join('='))
      .sort()
      .join('&'),
    names
      .split(';')
      .map((name) => `${name}:${headers[name]}\n`)
      .join(''),
    names,
    sha256(body),
  ];
  const key = scope.split('/').reduce<string | Buffer>(hmac, `AWS4${KEYS['secret-key']}`);
  const text = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha256(request.join('\n'))].join('\n');
  return scope.endsWith('/eu-west-1/s3/aws4_request') && hmac(key, text).toString('hex') === signature;
}

function listing(keys: string[], query: URLSearchParams) {
  const prefix = query.get('prefix') ?? '';
  const inside = keys.filter(
    (key) => key.startsWith(prefix) && !key.slice(prefix.length).includes(query.get('delimiter') ?? '\0'),
  );
  const start = Number(/^1\/\+<&"(\d+)==$/.exec(query.get('continuation-token') ?? '1/+<&"0==')?.[1]);
  const contents = inside.slice(start, start + PAGE).map((key) => `<Contents><Key>${escaped(key)}</Key></Contents>`);
  const next = `<NextContinuationToken>${escaped(`1/+<&"${start + PAGE}==`)}</NextContinuationToken>`;
  return `<ListBucketResult xmlns="s3">${contents.join('')}${start + PAGE < inside.length ? next : ''}</ListBucketResult>`;
}

/** The bucket "attic". */
function holding(objects: Map<string, Buffer>): RequestListener {
  return async (request, response) => {
    const [url, body] = [new URL(request.url ?? '', 'http://s3'), await buffer(request)];
    const key = decodeURIComponent(url.pathname).replace('/attic/', '');
    const answer = (status: number, content?: string | Buffer) => void response.writeHead(status).end(content);
    if (!isSigned(request, url, body)) return answer(403, failure('The "signature" does not match.'));
    if (key === '') return answer(200, listing([...objects.keys()].sort(), url.searchParams));
    if (request.method === 'DELETE') return answer(objects.delete(key) ? 204 : 404);
    if (request.method === 'GET') {
      return objects.has(key) ? answer(200, objects.get(key)) : answer(404, failure('No such key.'));
    }
    if (!request.headers['content-length']) return answer(411);
    if (request.headers['content-type']?.includes('form')) return answer(400);
    objects.set(key, body);
    answer(200);
  };
}

async function shelfAt(listener: RequestListener, { to = 's3://attic/k8s', keys = KEYS, run = recordedRun() } = {}) {
  const { address, port } = await listen(createServer(listener));
  return bucketShelf(run, s3Place(to, { ...keys, endpoint: `http://${address}:${port}` }));
}

const objectsNamed = (...keys: string[]) => new Map(keys.map((key) => [key, Buffer.from('older')]));

beforeEach(() => setVariables({}));

test('a listing follows every page, and has only what is right inside its folder', async () => {
  const objects = objectsNamed('k8s/a', 'k8s/b&c', 'k8s/d', 'k8s/e', 'k8s/f', 'k8s/k3s/g', 'k8s-2/h', 'i');
  const shelf = await shelfAt(holding(objects));
  expect(await Promise.all(['', 'k3s/', 'none/'].map((folder) => shelf.list(folder)))).toEqual([
    ['a', 'b&c', 'd', 'e', 'f'],
    ['g'],
    [],
  ]);
});

test.each(['', 'k8s/', "jo's+(é)&=/100%/"])('backups are written, read back and pruned under "%s"', async (prefix) => {
  cheapenPassphrases();
  const [older, newer] = [1, 2].map((day) => `${prefix}homelab-2026010${day}T000000Z.backup`);
  const objects = objectsNamed(older, `${prefix}k3s/etcd-snapshot-cp1`);
  const shelf = await shelfAt(holding(objects), { to: `s3://attic/${prefix}` });
  const library = new Library({ shelf, cluster: 'homelab', passphrase: PASSPHRASE, keep: 1 });
  await library.pruneAround(await library.add(backup, 'on-request', new Date('2026-01-02')));
  expect([...objects.keys()]).toEqual([`${prefix}k3s/etcd-snapshot-cp1`, newer]);
  expect((await library.find(`s3://attic/${newer}`))?.name).toBe('homelab-20260102T000000Z');
});

test("a refusal names the server, and has the server's own words", async () => {
  const shelf = await shelfAt(holding(new Map()), { keys: { ...KEYS, 'secret-key': 'wrong' } });
  await expect(shelf.list('')).rejects.toThrow(/^127\.0\.0\.1:\d+ answered 403: The "signature" does not match\.$/);
  await expect((await shelfAt(holding(new Map()))).get('gone')).rejects.toThrow('answered 404: No such key.');
});

test.each([
  [502, 'answered 502: Bad Gateway'],
  [307, 'answered 307: Temporary Redirect'],
  [200, 'does not answer as an S3 server does'],
])('a web page with the status %d is no empty bucket', async (status, message) => {
  const shelf = await shelfAt((_request, response) => response.writeHead(status, { location: '/' }).end('<html/>'));
  await expect(shelf.list('')).rejects.toThrow(message);
});

test('an answer that breaks off is an error', async () => {
  const shelf = await shelfAt((_request, response) => {
    response.writeHead(200, { 'content-length': 100 }).write('half', () => response.destroy());
  });
  await expect(shelf.get('a')).rejects.toThrow();
});

test('a silent server is given up', async () => {
  const shelf = await shelfAt(() => undefined, { run: recordedRun({ timeoutMs: 50 }) });
  await expect(shelf.list('')).rejects.toThrow('no answer within');
});

test('a cancelled run hangs up', async () => {
  const cancellation = new AbortController();
  let closed: Promise<unknown> | undefined;
  const cancel = ({ socket }: IncomingMessage) => {
    closed = once(socket, 'close');
    cancellation.abort(new Error('cancelled'));
  };
  const shelf = await shelfAt(cancel, { run: recordedRun({ signal: cancellation.signal }) });
  await expect(shelf.get('a')).rejects.toThrow('cancelled');
  await closed;
}, 5000);

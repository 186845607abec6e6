import { createServer } from 'node:https';
import { connect } from 'node:net';
import { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { describe, expect, jest, test } from '@jest/globals';
import { issueCertificates } from '../../lab/stand-ins/proxmox/certificates.ts';
import { KubernetesApi } from '../../src/cluster/api/kubernetes.ts';
import { evict } from '../../src/cluster/api/pods.ts';
import { listen } from '../support/loopback.ts';
import { afterThisTest } from '../support/scratch.ts';

type Answer = [status: number, headers?: Record<string, string>];

const { ca, certified } = await issueCertificates([{ name: 'api', address: '127.0.0.1' }]);
const [{ key, cert }] = certified;

/** An API server that requires a client certificate. `answer` is given the number of the request, from 1. */
async function startApi(
  answer: (count: number) => Answer,
  { host = 'api', signal = new AbortController().signal } = {},
) {
  const seen = { requests: [] as string[], connections: 0 };
  const server = createServer({ ca, key, cert, requestCert: true }, async (request, response) => {
    const count = seen.requests.push(`${request.method} ${request.url} ${await text(request)}`.trim());
    response.writeHead(...answer(count)).end('{"message":"storage is initializing"}');
  });
  const { address, port } = await listen(server);
  // Like an SSH channel, the stream is not a socket.
  const dial = async () => {
    seen.connections++;
    const socket = connect(port, address).on('error', () => undefined);
    const channel = new Duplex({ read: () => undefined, write: (chunk, _, done) => socket.write(chunk, done) });
    socket.on('data', (chunk) => channel.push(chunk)).on('close', () => channel.destroy());
    return channel;
  };
  return { api: new KubernetesApi({ host, credentials: { ca, key, cert }, dial }, signal), seen };
}

test('requests reuse the connections that were dialled', async () => {
  const { api, seen } = await startApi(() => [200]);
  for (const path of ['/a?b=c%3Dd', '/b', '/c', '/d']) await api.get(path);
  await api.delete('/a', { gracePeriodSeconds: 0 });
  expect(seen.requests).toEqual(['GET /a?b=c%3Dd', 'GET /b', 'GET /c', 'GET /d', 'DELETE /a {"gracePeriodSeconds":0}']);
  expect(seen.connections).toBeLessThan(4);
});

test('nothing is sent to a server whose certificate is for another name', async () => {
  const { api, seen } = await startApi(() => [200], { host: 'other' });
  await expect(api.get('/a')).rejects.toThrow('does not match');
  expect(seen.requests).toEqual([]);
});

test('more requests than connections all fail when the server cannot be dialled', async () => {
  const dial = () => Promise.reject(new Error('no route'));
  const api = new KubernetesApi({ host: 'api', credentials: { ca, key, cert }, dial });
  await Promise.all(Array.from({ length: 30 }, () => expect(api.get('/a')).rejects.toThrow('no route')));
});

describe('after a 429', () => {
  test('a list is repeated after the pause in Retry-After', async () => {
    const { api, seen } = await startApi((count) => (count === 1 ? [429, { 'retry-after': '1' }] : [200]));
    const start = Date.now();
    await api.get('/api/v1/nodes');
    expect(Date.now() - start).toBeGreaterThan(950);
    expect(seen.requests).toHaveLength(2);
  });

  test('a write is repeated with its body, also without Retry-After', async () => {
    const { api, seen } = await startApi((count) => [count === 1 ? 429 : 201]);
    await api.create('/a', { b: 1 });
    expect(seen.requests).toEqual(['POST /a {"b":1}', 'POST /a {"b":1}']);
  });

  test('the retries end after two minutes, with the message of the server', async () => {
    let now = Date.now();
    const clock = jest.spyOn(Date, 'now').mockImplementation(() => now);
    afterThisTest(() => clock.mockRestore());
    const { api, seen } = await startApi(() => {
      now += 50_000;
      return [429];
    });
    await expect(api.get('/a')).rejects.toThrow('answered 429: storage is initializing');
    expect(seen.requests).toHaveLength(3);
  });

  test('cancelling the run ends the pause, and later requests are still sent', async () => {
    const run = new AbortController();
    const answer = (count: number): Answer => {
      run.abort(new Error('cancelled'));
      return count === 1 ? [429, { 'retry-after': '60' }] : [200];
    };
    const { api, seen } = await startApi(answer, { signal: run.signal });
    await expect(api.get('/a')).rejects.toThrow('cancelled');
    await api.delete('/lease');
    expect(seen.requests).toEqual(['GET /a', 'DELETE /lease']);
  });

  test('an eviction is not repeated, because the drain waits for the disruption budget', async () => {
    const { api, seen } = await startApi(() => [429, { 'retry-after': '10' }]);
    expect(await evict(api, { namespace: 'default', name: 'web', uid: '1' })).toContain('answered 429');
    expect(seen.requests).toHaveLength(1);
  });
});

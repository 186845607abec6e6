import { createServer, type RequestListener } from 'node:http';
import { connect, createServer as createTcpServer } from 'node:net';
import { beforeEach, describe, expect, test } from '@jest/globals';
import { agentOver, isConnectionLost, send } from '../../src/system/http.ts';
import { listen } from '../support/loopback.ts';
import { setVariables } from '../support/scratch.ts';

const LIMIT = { timeoutMs: 10_000 };

const serve = async (listener: RequestListener) => `http://127.0.0.1:${(await listen(createServer(listener))).port}`;

beforeEach(() => setVariables({}));

test("a response has the server's own status text, and a redirect is not followed by default", async () => {
  const url = await serve((_, response) => response.writeHead(302, 'Try elsewhere', { location: '/x' }).end('moved'));
  expect(await send(url, LIMIT)).toMatchObject({ status: 302, statusText: 'Try elsewhere', body: 'moved' });
});

test('a dropped connection is recognised', async () => {
  const url = await serve((_, response) => response.destroy());
  expect(await send(url, LIMIT).catch(isConnectionLost)).toBe(true);
});

describe('the time limit and cancellation end a request', () => {
  const neverConnects = agentOver(() => new Promise(() => undefined), {});

  test.each<[string, RequestListener, object]>([
    ['that gets no connection', () => undefined, { agent: neverConnects }],
    ['that gets no response', () => undefined, {}],
    ['whose response stalls', (_, response) => response.write('the start'), {}],
  ])('%s', async (_, listener, more) => {
    const url = await serve(listener);
    await expect(send(url, { timeoutMs: 100, ...more })).rejects.toThrow('no answer within 0.1 s');

    const run = new AbortController();
    const sending = send(url, { ...LIMIT, signal: run.signal, ...more });
    run.abort(new Error('cancelled'));
    await expect(sending).rejects.toThrow('cancelled');
  });
});

describe('http_proxy', () => {
  // 127.0.0.1 and localhost never go through a proxy.
  const ORIGIN = 'http://origin.localhost:8080';

  test('gets the login in its URL, which the server does not', async () => {
    const { port } = await listen(createServer(({ headers }, response) => response.end(JSON.stringify(headers))));
    const logins: unknown[] = [];
    const proxy = createServer().on('connect', ({ headers }, socket) => {
      logins.push(headers['proxy-authorization']);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(connect(port, '127.0.0.1').on('error', () => undefined)).pipe(socket);
    });
    setVariables({ http_proxy: `http://me:p%40ss@127.0.0.1:${(await listen(proxy)).port}` });
    expect((await send(ORIGIN, LIMIT)).body).not.toContain('authorization');
    expect(logins).toEqual([`Basic ${btoa('me:p@ss')}`]);
  });

  test.each([
    ['closes the connection', '', /closed/],
    ['refuses the tunnel', 'HTTP/1.1 403 Forbidden\r\n\r\n', /403/],
  ])('that %s fails the request after one attempt', async (_, answer, reason) => {
    let attempts = 0;
    const proxy = createTcpServer((socket) =>
      socket.once('data', () => {
        attempts++;
        socket.end(answer);
      }),
    );
    setVariables({ http_proxy: `http://127.0.0.1:${(await listen(proxy)).port}` });
    await expect(send(ORIGIN, LIMIT)).rejects.toThrow(reason);
    expect(attempts).toBe(1);
  });
});

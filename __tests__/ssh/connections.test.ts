import { createServer } from 'node:net';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from '@jest/globals';
import { LockedOut } from '../../src/system/ssh/errors.ts';
import { waitFor } from '../../src/system/wait.ts';
import { newKey } from '../support/keys.ts';
import { listen } from '../support/loopback.ts';
import { recordedRun } from '../support/run.ts';
import { hello, poolWith, startHost } from '../support/ssh-host.ts';

describe('a script', () => {
  test("gets its input, and is not in any process's arguments", async () => {
    const host = await startHost();
    const script = { script: ': hunter2; wc -c', input: () => Readable.from([Buffer.alloc(300_000)]) };
    expect((await poolWith().run(host, script, 10_000)).trim()).toBe('300000');
    expect(host.seen.commands.join()).not.toContain('hunter2');
  });

  test('stops at its first failure, and says why', async () => {
    const running = poolWith().run(await startHost(), { script: 'echo disk full >&2; (exit 7); echo on' }, 10_000);
    await expect(running).rejects.toThrow('disk full\n(exit status 7)');
  });

  test('is not confused by a noisy login', async () => {
    const host = await startHost({ loginScript: 'echo Welcome; echo no locale >&2; printf "no new line"' });
    expect(await hello(poolWith(), host)).toBe('hello');
  });

  test('that hangs times out', async () => {
    const host = await startHost({ loginScript: 'read -r never; exit' });
    await expect(poolWith().run(host, { script: ':' }, 100)).rejects.toThrow('no answer within 0.1 s');
  });
});

describe('sudo', () => {
  const sudoPassword = ` it's $ecret\\`;

  test('is not used by root', async () => {
    const host = await startHost({ sudoPassword });
    expect(await hello(poolWith(), { ...host, user: 'root' })).toBe('hello');
  });

  test('gets the password when it asks, and never in the command', async () => {
    const host = await startHost({ sudoPassword });
    expect(await hello(poolWith({}, { sudoPassword }), host)).toBe('hello');
    expect(host.typed()).toBe(`${sudoPassword}\n`);
    expect(host.seen.commands.join()).not.toContain('$ecret');
  });

  test('that does not ask leaves no password for the script to read', async () => {
    expect(await poolWith({}, { sudoPassword }).run(await startHost(), { script: 'cat' }, 10_000)).toBe('');
  });

  test('gets a wrong password only once', async () => {
    const host = await startHost({ sudoPassword });
    await expect(hello(poolWith({}, { sudoPassword: 'wrong' }), host)).rejects.toThrow('did not accept sudo-password');
    expect(host.typed()).toBe('wrong\n');
  });

  test('that asks when no password was given names the setting', async () => {
    await expect(hello(poolWith(), await startHost({ sudoPassword }))).rejects.toThrow('Give sudo-password');
  });

  test('that refuses the user is quoted', async () => {
    const host = await startHost({ loginScript: 'echo pi is not in the sudoers file >&2; exit 1' });
    await expect(hello(poolWith(), host)).rejects.toThrow('pi cannot run commands as root: pi is not in the sudoers');
  });
});

describe('connections', () => {
  test('each host has one connection, however many commands run', async () => {
    const [host, pool] = [await startHost(), poolWith()];
    await Promise.all([hello(pool, host), hello(pool, host)]);
    await hello(pool, host);
    expect(host.seen.connections).toHaveLength(1);
  });

  test('a lost connection fails its command, and is opened again for the next', async () => {
    const [host, pool] = [await startHost(), poolWith()];
    const input = () => {
      host.seen.connections[0].end();
      return new Readable({ read: () => undefined });
    };
    await expect(pool.run(host, { script: 'cat', input }, 10_000)).rejects.toThrow('the connection was lost');
    expect(await hello(pool, host)).toBe('hello');
  });

  test('a connection through the jump host is opened again after the host has ended it, as for a reboot', async () => {
    const [jump, host] = await Promise.all([startHost({ halfOpen: true }), startHost()]);
    const pool = poolWith({ jump });
    await hello(pool, host);
    host.hangUp();
    await setTimeout(100);
    expect(await waitFor(recordedRun({ timeoutMs: 2000 }), 'host', 'it', () => hello(pool, host))).toBe('hello');
  });

  test('a cancelled run stops waiting for a host that stays silent', async () => {
    const cancel = new AbortController();
    const silent = await listen(createServer(() => cancel.abort(new Error('cancelled'))));
    const running = poolWith({}, { signal: cancel.signal }).run({ ...silent, user: 'pi' }, { script: ':' }, 10_000);
    await expect(running).rejects.toThrow('cancelled');
  });

  test('all connections share one connection to the jump host, whose key is pinned too', async () => {
    const [jump, ...hosts] = await Promise.all([startHost(), startHost(), startHost()]);
    const pool = poolWith({ jump });
    expect(await Promise.all(hosts.map((host) => hello(pool, host)))).toEqual(['hello', 'hello']);
    expect(jump.seen).toMatchObject({ connections: [expect.anything()], forwarded: hosts.map(({ port }) => port) });
    expect(Object.keys(pool.options.hostKeys.pins)).toHaveLength(3);
  });

  test.each([
    ['refuses the key', { authorized: newKey() }],
    ['forbids forwarding', { forwarding: false }],
  ])('a jump host that %s is blamed, and not the node', async (_name, options) => {
    const running = hello(poolWith({ jump: await startHost(options) }), await startHost());
    await expect(running).rejects.toThrow(/^the jump host 127.0.0.1:\d+ cannot be used/);
    await expect(running).rejects.toBeInstanceOf(LockedOut);
  });

  test.each([
    ['from the node', true, 1],
    ['directly, where the node forbids forwarding', false, 0],
  ])('the API is reached %s', async (_name, forwarding, forwarded) => {
    const api = await listen(createServer((socket) => socket.end('ok')));
    const host = await startHost({ forwarding });
    expect(await text(await poolWith().dialFrom(host, api))).toBe('ok');
    expect(host.seen.forwarded).toHaveLength(forwarded);
  });
});

import { createHmac } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import sshpk from 'sshpk';
import { HostKeys } from '../../src/system/ssh/host-keys.ts';
import { knownHostName, parseKnownHosts } from '../../src/system/ssh/known-hosts.ts';
import { newKey } from '../support/keys.ts';
import { hello, poolWith, startHost } from '../support/ssh-host.ts';

const [key, other] = [newKey(), newKey()];

test("a host's key is pinned at first contact", async () => {
  const [host, pool] = [await startHost({ hostKeys: [key] }), poolWith()];
  await hello(pool, host);
  expect(pool.options.hostKeys.pins).toEqual({ [`[127.0.0.1]:${host.port}`]: key.public });
});

test('a changed key is refused with its fingerprint, before any login', async () => {
  const host = await startHost({ hostKeys: [other] });
  const pins = { [knownHostName(host)]: key.public };
  const pool = poolWith({ pins });
  await expect(hello(pool, host)).rejects.toThrow(sshpk.parseKey(other.public).fingerprint('sha256').toString());
  expect(host.seen.logins).toBe(0);
  expect(pool.options.hostKeys.pins).toEqual(pins);
});

test.each(['ecdsa', 'rsa'] as const)('a host pinned by its %s key may offer another type too', async (type) => {
  const pinned = newKey(type);
  const host = await startHost({ hostKeys: [key, pinned] });
  expect(await hello(poolWith({ pins: { [knownHostName(host)]: pinned.public } }), host)).toBe('hello');
});

describe('ssh-known-hosts', () => {
  const salt = Buffer.alloc(20, 7);
  const hashed = (name: string) =>
    `|1|${salt.toString('base64')}|${createHmac('sha1', salt).update(name).digest('base64')}`;
  const trusts = (text: string, offered: string, address = '192.0.2.11', port = 22) =>
    new HostKeys(parseKnownHosts(text), {}).accept({ address, port }, offered);

  test('replaces the pin of a reinstalled host', async () => {
    const host = await startHost({ hostKeys: [other] });
    const name = knownHostName(host);
    const pool = poolWith({ pins: { [name]: key.public }, knownHosts: parseKnownHosts(`${name} ${other.public}`) });
    await hello(pool, host);
    expect(pool.options.hostKeys.pins).toEqual({ [name]: other.public });
  });

  test.each([
    ['192.0.2.11', '192.0.2.11', 22],
    ['cp1,192.0.2.11', '192.0.2.11', 22],
    ['[192.0.2.11]:2222', '192.0.2.11', 2222],
    ['[2001:db8::11]:2222', '2001:db8::11', 2222],
    [hashed('192.0.2.11'), '192.0.2.11', 22],
    [hashed('[192.0.2.11]:2222'), '192.0.2.11', 2222],
    ['192.0.2.1?', '192.0.2.11', 22],
    ['*.Home.example', 'cp1.home.example', 22],
  ])('a line for %s allows only its key', (hosts, address, port) => {
    const text = `# scanned\r\n\r\n  ${hosts} ${key.public} root@cp1\r\n`;
    expect([key, other].map((offered) => trusts(text, offered.public, address, port))).toEqual([true, false]);
  });

  test.each(['192.0.2.1', '[192.0.2.11]:2222', '192.0.2.*,!192.0.2.11', hashed('192.0.2.12')])(
    'a line for %s says nothing of 192.0.2.11',
    (hosts) => {
      expect(trusts(`${hosts} ${key.public}`, other.public)).toBe(true);
    },
  );

  test('a revoked key is refused even where it is listed', () => {
    expect(trusts(`192.0.2.11 ${key.public}\n@revoked * ${key.public}`, key.public)).toBe(false);
  });

  test.each([
    [`# ours\n${key.public}`, 'its line 2 is not "HOST TYPE KEY"'],
    [`@cert-authority * ${key.public}`, 'certificate authority'],
  ])('a line that cannot be used is named (%#)', (text, message) => {
    expect(() => parseKnownHosts(text)).toThrow(message);
  });
});

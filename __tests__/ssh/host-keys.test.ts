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

describe('a host that is to be rebuilt', () => {
  const [one, two] = ['192.0.2.11', '192.0.2.12'].map((address) => ({ address, port: 22 }));
  const pins = { '192.0.2.11': 'ssh-ed25519 one', '192.0.2.12': 'ssh-ed25519 two' };
  const [ofOne, ofTwo, fresh, fresher] = [...Object.values(pins), key.public, other.public];

  function expecting(hosts: (typeof one)[], knownHosts = '') {
    const keys = new HostKeys(parseKnownHosts(knownHosts), pins);
    for (const host of hosts) keys.expectNewKey(host);
    return keys;
  }

  test('may show a new key once, and no other host may', () => {
    const keys = expecting([one]);
    expect([fresh, fresh, fresher, ofOne].map((offered) => keys.accept(one, offered))).toEqual([
      true,
      true,
      false,
      false,
    ]);
    expect([keys.accept(two, fresher), keys.pins]).toEqual([false, { ...pins, '192.0.2.11': fresh }]);
  });

  test('must keep its old key once it has shown that key', () => {
    const keys = expecting([one]);
    expect([ofOne, fresh].map((offered) => keys.accept(one, offered))).toEqual([true, false]);
  });

  test.each([[[one]], [[one, two]]])('may not swap addresses with another host (%#)', (hosts) => {
    const keys = expecting(hosts);
    const attempt = () => [keys.accept(one, ofTwo), keys.accept(two, ofOne)];
    expect([...attempt(), ...attempt(), keys.pins]).toEqual([false, false, false, false, pins]);
  });

  test("may not show another host's old key, even after that host's address has shown a new key", () => {
    const keys = expecting([one, two]);
    expect([keys.accept(one, fresh), keys.accept(two, ofOne), keys.isPinnedFor(one, ofOne)]).toEqual([
      true,
      false,
      true,
    ]);
  });

  test('must still match ssh-known-hosts', () => {
    const keys = expecting([one], `192.0.2.11 ${fresher}`);
    expect([keys.accept(one, fresh), keys.pins]).toEqual([false, pins]);
    expect(keys.accept(one, fresher)).toBe(true);
  });

  test('keeps its pin when it shows a revoked key', () => {
    const keys = expecting([one], `@revoked * ${fresh}`);
    expect([keys.accept(one, fresh), keys.pins]).toEqual([false, pins]);
  });
});

import { createPrivateKey, createPublicKey } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import ssh2, { type ParsedKey } from 'ssh2';
import { readPrivateKey } from '../../src/system/ssh/keys.ts';
import { newKey, type TestKey } from '../support/keys.ts';
import { afterThisTest, scratchFolder } from '../support/scratch.ts';
import { hello, poolWith, startHost } from '../support/ssh-host.ts';

const keys = { ed25519: newKey(), ecdsa: newKey('ecdsa'), rsa: newKey('rsa') };
const PASSPHRASE = 'open sesame';

function written(key: TestKey, format: 'openssh' | 'pkcs1' | 'sec1' | 'pkcs8', passphrase?: string): string {
  if (format === 'openssh') return key.openSsh;
  return String(
    key.object.export({ type: format, format: 'pem', ...(passphrase && { passphrase, cipher: 'aes-128-cbc' }) }),
  );
}

const PEM_FORMATS = [
  ['ed25519', 'pkcs8'],
  ['ecdsa', 'sec1'],
  ['ecdsa', 'pkcs8'],
  ['rsa', 'pkcs1'],
  ['rsa', 'pkcs8'],
] as const;

test.each([...PEM_FORMATS, ['ed25519', 'openssh'], ['ecdsa', 'openssh'], ['rsa', 'openssh']] as const)(
  'an %s key written as %s logs in',
  async (type, format) => {
    const host = await startHost({ authorized: keys[type] });
    expect(await hello(poolWith({ privateKey: written(keys[type], format) }), host)).toBe('hello');
  },
);

// One round, since OpenSSH's encryption is slow by design.
const encrypted = ssh2.utils.generateKeyPairSync('rsa', {
  bits: 2048,
  passphrase: PASSPHRASE,
  cipher: 'aes256-ctr',
  rounds: 1,
});

test.each([
  ['rsa', 'openssh', encrypted.private, encrypted.public],
  ...PEM_FORMATS.map(([type, format]) => [type, format, written(keys[type], format, PASSPHRASE), keys[type].public]),
])('an %s key encrypted as %s needs its passphrase, and says so', async (_type, _format, privateKey, publicKey) => {
  const host = await startHost({ authorized: { public: publicKey } });
  expect(await hello(poolWith({ privateKey, passphrase: PASSPHRASE }), host)).toBe('hello');
  expect(() => readPrivateKey(privateKey, undefined)).toThrow('the key is encrypted; give ssh-key-passphrase');
  expect(() => readPrivateKey(privateKey, 'wrong')).toThrow('ssh-key-passphrase does not open this key');
});

const { openSsh, object, public: publicKey } = keys.ed25519;

test.each([
  ['gained CRs', openSsh.replaceAll('\n', '\r\n')],
  ['lost its final new line', openSsh.trimEnd()],
  ['was indented', `\n${openSsh.replace(/^/gm, '    ')}`],
  ['became one line', openSsh.replaceAll('\n', ' ')],
  ['has \\n for its line breaks', openSsh.replaceAll('\n', '\\n')],
])('a pasted key that %s is the same key', (_name, text) => {
  expect(`ssh-ed25519 ${readPrivateKey(text, undefined).getPublicSSH().toString('base64')}`).toBe(publicKey);
});

test('an Ed25519 key whose bytes begin with zeros logs in', async () => {
  // The public half of this key begins with a zero too.
  for (let last = 0; ; last += 1) {
    const der = Buffer.from(`302e020100300506032b657004220420${last.toString(16).padStart(64, '0')}`, 'hex');
    const key = createPrivateKey({ key: der, format: 'der', type: 'pkcs8' });
    const point = createPublicKey(key).export({ type: 'spki', format: 'der' }).subarray(-32);
    if (point[0] !== 0) continue;
    const blob = Buffer.concat([Buffer.from('\0\0\0\x0bssh-ed25519\0\0\0\x20'), point]);
    const host = await startHost({ authorized: { public: `ssh-ed25519 ${blob.toString('base64')}` } });
    const privateKey = String(key.export({ type: 'pkcs8', format: 'pem' }));
    expect(await hello(poolWith({ privateKey }), host)).toBe('hello');
    return;
  }
});

test.each([
  ['a public key', publicKey, 'this is a public key'],
  [
    'a public key as PEM',
    String(createPublicKey(object).export({ type: 'spki', format: 'pem' })),
    'this is a public key',
  ],
  ['a path', '~/.ssh/id_ed25519', 'and not its path'],
  ['half a key', openSsh.slice(0, 150), 'the key is damaged'],
])('%s given by mistake is recognised', (_name, text, message) => {
  expect(() => readPrivateKey(text, undefined)).toThrow(message);
});

test('a key that the host does not know points to ssh-user and authorized_keys', async () => {
  await expect(hello(poolWith({ privateKey: openSsh }), await startHost())).rejects.toThrow(
    /does not accept ssh-private-key for the user pi.*authorized_keys/,
  );
});

describe('an SSH agent', () => {
  async function startAgent(...held: TestKey[]): Promise<string> {
    const parsed = held.map((key) => ssh2.utils.parseKey(key.openSsh) as ParsedKey);
    const server = createServer((socket) => {
      const protocol = new ssh2.AgentProtocol(false);
      protocol.on('identities', (request) => protocol.getIdentitiesReply(request, parsed));
      protocol.on('sign', (request, wanted, data) => {
        const [key] = parsed.filter((one) => one.getPublicSSH().equals(wanted.getPublicSSH()));
        protocol.signReply(request, key.sign(data));
      });
      socket
        .on('error', () => undefined)
        .pipe(protocol)
        .pipe(socket);
    });
    const path = join(scratchFolder(), 'agent');
    await once(server.listen(path), 'listening');
    afterThisTest(() => server.close());
    return path;
  }

  test('is asked for each of its keys in turn', async () => {
    const agent = await startAgent(newKey(), keys.ed25519);
    const host = await startHost({ authorized: keys.ed25519 });
    expect(await hello(poolWith({ privateKey: undefined, agent }), host)).toBe('hello');
  });

  test('that has no key for the host is named', async () => {
    const pool = poolWith({ privateKey: undefined, agent: await startAgent(newKey()) });
    await expect(hello(pool, await startHost())).rejects.toThrow('does not accept any key of the SSH agent');
  });

  test('that is gone is reported as the cause, and not the host', async () => {
    const pool = poolWith({ privateKey: undefined, agent: join(scratchFolder(), 'gone') });
    await expect(hello(pool, await startHost())).rejects.toThrow(/the SSH agent cannot be used.*SSH_AUTH_SOCK/);
  });
});

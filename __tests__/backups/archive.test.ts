import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { beforeEach, describe, expect, test } from '@jest/globals';
import { Encrypter, generateX25519Identity, identityToRecipient } from 'age-encryption';
import { encryptBackup, decryptBackup } from '../../src/backups/archive.ts';
import { backup, cheapenPassphrases, PASSPHRASE, snapshotOf } from './backup.ts';

const DAMAGED = 'is damaged, or was cut short';
const STRANGE = 'is not a file that `backup` wrote';

async function encrypted(content: string | Buffer) {
  const encrypter = new Encrypter();
  encrypter.setPassphrase(PASSPHRASE);
  return Buffer.from(await encrypter.encrypt(content));
}

test('a backup of format 1 still opens', async () => {
  expect(await decryptBackup(readFileSync(new URL('format-1.backup', import.meta.url)), PASSPHRASE)).toEqual(backup);
});

test('the passphrase is stretched, and no secret is in the file in clear', async () => {
  const text = (await encryptBackup(backup, PASSPHRASE)).toString('latin1');
  expect(Number(/^-> scrypt \S+ (\d+)$/m.exec(text)?.[1])).toBeGreaterThanOrEqual(18);
  expect(text).not.toMatch(/server-word|agent-word|hunter2|open sesame|192\.0\.2\.11/);
});

describe('decrypting a backup', () => {
  // Long enough for several of age's chunks of 64 KiB.
  const large = { ...backup, snapshot: snapshotOf(randomBytes(150_000)) };
  const opening = (file: Buffer) => expect(decryptBackup(file, PASSPHRASE)).rejects;

  beforeEach(cheapenPassphrases);

  test('returns what was encrypted', async () => {
    const { snapshot, ...rest } = await decryptBackup(
      await encryptBackup(large, 'pässword\nof two lines'),
      'pässword\nof two lines',
    );
    expect({ ...rest, snapshot: snapshot.equals(large.snapshot) }).toEqual({ ...large, snapshot: true });
  });

  test('needs the passphrase that it was encrypted with', async () => {
    await opening(await encryptBackup(backup, 'another')).toThrow('does not open with state-passphrase');
  });

  test.each([300, 70_000, -1])('notices a flipped byte at %d', async (place) => {
    const file = await encryptBackup(large, PASSPHRASE);
    file[(place + file.length) % file.length] ^= 1;
    await opening(file).toThrow(DAMAGED);
  });

  test('notices truncation anywhere, even at the end of a chunk', async () => {
    const file = await encryptBackup(large, PASSPHRASE);
    const payload = file.indexOf('\n', file.indexOf('\n--- ') + 1) + 1 + 16;
    for (const length of [60, payload - 8, payload, payload + 65_552, file.length - 1]) {
      await opening(file.subarray(0, length)).toThrow(DAMAGED);
    }
  });

  test.each([
    ['an empty file', async () => Buffer.alloc(0)],
    ['a bare snapshot', async () => backup.snapshot],
    ['a text with the same passphrase', () => encrypted('shopping list')],
    ['an archive with the same passphrase', () => encrypted(gzipSync('shopping list'))],
    [
      "a file for somebody's age key",
      async () => {
        const encrypter = new Encrypter();
        encrypter.addRecipient(await identityToRecipient(await generateX25519Identity()));
        return Buffer.from(await encrypter.encrypt('shopping list'));
      },
    ],
  ])('does not take %s for a backup', async (_what, make) => {
    await opening(await make()).toThrow(STRANGE);
  });

  test('asks for a newer release when the format is newer', async () => {
    await opening(await encrypted(gzipSync('{"format":2,"parts":[]}\n'))).toThrow('was written by a newer release');
  });

  test('checks the snapshot against its own digest', async () => {
    const file = await encryptBackup({ ...backup, snapshot: backup.snapshot.subarray(1) }, PASSPHRASE);
    await opening(file).toThrow('its snapshot does not match its digest');
  });

  test('never quotes what it cannot parse', async () => {
    const file = await encrypted(gzipSync('{"secrets": server-word}\n'));
    await opening(file).toThrow(new Error(`${STRANGE}, or its beginning is damaged.`));
  });
});

// A backup as one file: a line of JSON and then the snapshot, compressed with gzip and encrypted with age.
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { isWholeSnapshot } from '../cluster/api/etcd.ts';
import { backupManifest, type Backup } from '../cluster/backup.ts';
import { messageOf } from '../system/errors.ts';
import { jsonIn } from '../system/http.ts';

const FORMAT = 1;
/** The start of a file that age has encrypted with a passphrase, and not with a public key. */
const AGE_HEADER = 'age-encryption.org/v1\n-> scrypt ';

export async function encryptBackup({ snapshot, ...rest }: Backup, passphrase: string): Promise<Buffer> {
  const line = `${JSON.stringify({ format: FORMAT, ...rest })}\n`;
  const encrypter = new (await import('age-encryption')).Encrypter();
  encrypter.setPassphrase(passphrase);
  return Buffer.from(await encrypter.encrypt(await promisify(gzip)(Buffer.concat([Buffer.from(line), snapshot]))));
}

/** An error's message continues a sentence that begins with the file's name. */
export async function decryptBackup(file: Buffer, passphrase: string): Promise<Backup> {
  const content = await decrypt(file, passphrase);
  const end = content.indexOf('\n');
  const line = jsonIn(content.subarray(0, end).toString());
  if (typeof line.format === 'number' && line.format > FORMAT) {
    throw new Error('was written by a newer release of homelab-k8s. Use that release.');
  }
  // The parser's own error is not shown, since it might quote secrets.
  const metadata = backupManifest.safeParse(line).data;
  if (!metadata) throw notABackup();
  const snapshot = content.subarray(end + 1);
  if (!isWholeSnapshot(snapshot)) {
    throw new Error('is damaged: its snapshot does not match its digest. Name another backup.');
  }
  return { ...metadata, snapshot };
}

async function decrypt(file: Buffer, passphrase: string): Promise<Buffer> {
  if (file.subarray(0, AGE_HEADER.length).toString() !== AGE_HEADER) throw notABackup();
  const decrypter = new (await import('age-encryption')).Decrypter();
  decrypter.addPassphrase(passphrase);
  const compressed = await decrypter.decrypt(file).catch((error: unknown) => {
    throw new Error(
      messageOf(error).startsWith('no identity matched')
        ? 'does not open with state-passphrase. Give the passphrase that it was taken with.'
        : 'is damaged, or was cut short. Name another backup.',
    );
  });
  return promisify(gunzip)(compressed).catch(() => Promise.reject(notABackup()));
}

function notABackup(): Error {
  return new Error('is not a file that `backup` wrote, or its beginning is damaged.');
}

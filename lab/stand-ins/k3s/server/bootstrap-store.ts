// The bootstrap data in the datastore, under k3s's key and in its encryption.
import { createCipheriv, createDecipheriv, createHash, pbkdf2Sync, randomBytes } from 'node:crypto';
import { readBootstrapFiles, type BootstrapData } from './bootstrap-files.ts';
import { EtcdClient } from './etcd-client.ts';
import { newestRecord } from './etcd-database.ts';
import type { Server } from './server.ts';

const prefix = '/bootstrap/';
const hashLength = 12;
const nonceLength = 12;
const tagLength = 16;

const keyOf = (password: string): string =>
  prefix + createHash('sha256').update(password).digest('hex').slice(0, hashLength);
const cipherKey = (password: string, salt: string): Buffer => pbkdf2Sync(password, salt, 4096, 32, 'sha1');

function encrypt(password: string, text: string): string {
  const salt = randomBytes(8).toString('hex');
  const nonce = randomBytes(nonceLength);
  const cipher = createCipheriv('aes-256-gcm', cipherKey(password, salt), nonce);
  const sealed = Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]);
  return `${salt}:${sealed.toString('base64')}`;
}

function decrypt(password: string, value: string): string {
  const [salt = '', encoded = ''] = value.split(':');
  const sealed = Buffer.from(encoded, 'base64');
  const cipher = createDecipheriv('aes-256-gcm', cipherKey(password, salt), sealed.subarray(0, nonceLength));
  cipher.setAuthTag(sealed.subarray(-tagLength));
  return Buffer.concat([cipher.update(sealed.subarray(nonceLength, -tagLength)), cipher.final()]).toString();
}

/** Needs neither a running etcd nor a quorum. */
export function loadBootstrapData(etcdFolder: string, password: string): BootstrapData | undefined {
  const record = newestRecord(etcdFolder, prefix, prefix.length + hashLength);
  if (!record) return undefined;
  if (record.key !== keyOf(password)) {
    throw new Error('bootstrap data already found and encrypted with different token');
  }
  return JSON.parse(decrypt(password, record.value)) as BootstrapData;
}

/** For a new datastore only: k3s does not update the data when a file changes. */
export async function saveBootstrapData(server: Server): Promise<void> {
  const etcd = new EtcdClient(server);
  const { server: password } = server.passwords;
  // The stand-in's move from SQLite brings along the old key, which k3s leaves behind.
  await etcd.call('del', '--prefix', prefix);
  await etcd.put(keyOf(password), encrypt(password, JSON.stringify(readBootstrapFiles(server.folder))));
}

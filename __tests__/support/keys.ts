// Keys come from Node: about one in 256 of ssh2's own Ed25519 keys is malformed.
import { generateKeyPairSync, type KeyObject } from 'node:crypto';
import sshpk from 'sshpk';

export interface TestKey {
  object: KeyObject;
  openSsh: string;
  /** As in authorized_keys, without a comment. */
  public: string;
}

export function newKey(type: 'ed25519' | 'ecdsa' | 'rsa' = 'ed25519'): TestKey {
  const { privateKey: object } =
    type === 'rsa'
      ? generateKeyPairSync('rsa', { modulusLength: 2048 })
      : type === 'ecdsa'
        ? generateKeyPairSync('ec', { namedCurve: 'P-256' })
        : generateKeyPairSync('ed25519');
  const key = sshpk.parsePrivateKey(object.export({ type: 'pkcs8', format: 'pem' }), 'pem');
  return { object, openSsh: key.toString('openssh'), public: key.toPublic().toString('ssh').split(' ', 2).join(' ') };
}

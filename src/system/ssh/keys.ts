import { createPrivateKey } from 'node:crypto';
import ssh2, { type ParsedKey } from 'ssh2';
import sshpk from 'sshpk';
import type { Identity } from './connect.ts';

/** Reads OpenSSH, PEM, PKCS#8 and PuTTY keys, also after a paste has changed their line ends or indentation. */
export function readPrivateKey(pasted: string, passphrase: string | undefined): ParsedKey {
  const text = repairPaste(pasted);
  if (/^(ssh-|ecdsa-|sk-|-+ ?BEGIN (SSH2 |RSA )?PUBLIC)/.test(text)) {
    throw new Error('this is a public key; give the private one, from the file without ".pub"');
  }
  if (!/^(-----BEGIN |PuTTY-User-Key-File)/.test(text)) {
    throw new Error('expected the text of a private key, from its "-----BEGIN" line on, and not its path');
  }

  const parsed = ssh2.utils.parseKey(text, passphrase);
  if (!(parsed instanceof Error)) return parsed;

  const encrypted = /passphrase/i.test(parsed.message) || /ENCRYPTED|^Encryption: (?!none)/m.test(text);
  if (encrypted && passphrase === undefined) throw new Error('the key is encrypted; give ssh-key-passphrase');
  try {
    const converted = ssh2.utils.parseKey(toOpenSsh(text, passphrase));
    if (converted instanceof Error) throw converted;
    return converted;
  } catch {
    throw new Error(
      encrypted
        ? 'ssh-key-passphrase does not open this key'
        : 'the key is damaged, or of a type other than Ed25519, ECDSA or RSA',
    );
  }
}

function repairPaste(pasted: string): string {
  const lines = pasted.trim().split(/\r\n?|\n|\\n/);
  const text = lines.map((line) => line.trim()).join('\n');
  // A one-line form field turns line breaks into spaces.
  const [, begin, body, end] = /^(-----BEGIN [^-]+-----) ([^-\n]+) (-----END [^-]+-----)$/.exec(text) ?? [];
  return `${begin && body && end ? [begin, ...body.split(/ +/), end].join('\n') : text.trim()}\n`;
}

function toOpenSsh(text: string, passphrase: string | undefined): string {
  const readable = text.startsWith('PuTTY')
    ? text
    : createPrivateKey({ key: text, passphrase }).export({ type: 'pkcs8', format: 'pem' });
  return sshpk.parsePrivateKey(readable, 'auto', { passphrase }).toString('openssh');
}

/** The lines of an authorized_keys file that would let this identity in. */
export async function publicKeysOf(identity: Identity): Promise<string[]> {
  const keys = identity.type === 'publickey' ? [identity.key] : await keysInAgent(identity.agent);
  return keys.map((key) => `${key.type} ${key.getPublicSSH().toString('base64')} homelab-k8s`);
}

/** An agent's error is ignored here, and reported when the agent is used to log in. */
function keysInAgent(socket: string): Promise<ParsedKey[]> {
  return new Promise((resolve) => {
    ssh2.createAgent(socket).getIdentities((_error, keys = []) => resolve(keys as ParsedKey[]));
  });
}

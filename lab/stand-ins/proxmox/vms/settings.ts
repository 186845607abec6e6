// Proxmox does not keep every value as it was given.
import { randomBytes, randomUUID } from 'node:crypto';
import { fail } from '../errors.ts';
import { isNetKey, parseNet, printNet } from '../schema/devices.ts';
import { splitList } from '../schema/formats.ts';
import type { Values } from '../schema/parameters.ts';
import { vmKeys } from '../schema/vm-keys.ts';

export const randomMac = (): string => `BC:24:11${randomBytes(3).toString('hex').toUpperCase().replace(/../g, ':$&')}`;

export const publicKeys = (sshkeys = ''): string[] =>
  decodeURIComponent(sshkeys)
    .split('\n')
    .filter((line) => line.trim());

function isPublicKey(line: string): boolean {
  const [, type = '', blob = ''] = /(?:^|\s)((?:ssh|ecdsa|sk)-\S+) (\S+)/.exec(line) ?? [];
  return type !== '' && Buffer.from(blob, 'base64').toString('latin1', 4, 4 + type.length) === type;
}

function normalise(key: string, value: string): string {
  if (isNetKey(key)) return printNet({ macaddr: randomMac(), ...parseNet(value) });
  if (key === 'tags') return [...new Set(splitList(value.toLowerCase()))].sort().join(';');
  if (key === 'description') return value.trimEnd();
  if (key === 'vmgenid' && value === '1') return randomUUID();
  if (key === 'sshkeys' && !publicKeys(value).every(isPublicKey)) fail('SSH public key validation error');
  return value;
}

/** The VM's own keys among a call's parameters, as they will be stored. */
export const settingsAmong = (parameters: Values): Values =>
  Object.fromEntries(
    Object.entries(parameters)
      .filter(([key]) => key in vmKeys)
      .map(([key, value]) => [key, normalise(key, value)]),
  );

/** Integers and switches come back as numbers; `memory` is a property string, and so stays text. */
export function shown(key: string, value: string | undefined): string | number | undefined {
  if (value === undefined) return undefined;
  if (key === 'cipassword') return '**********';
  return ['integer', 'boolean'].includes(vmKeys[key]?.type ?? '') ? Number(value) : value;
}

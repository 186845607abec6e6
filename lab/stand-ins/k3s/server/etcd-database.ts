// Reads from the database file of an etcd that need not run. k3s starts a temporary etcd on a copy, which takes seconds.
import { existsSync, readFileSync } from 'node:fs';

export interface EtcdRecord {
  key: string;
  value: string;
  revision: number;
}

// The protocol buffer tags of etcd's KeyValue, in the order in which it writes them.
const tags = { key: 0x0a, created: 0x10, modified: 0x18, version: 0x20, value: 0x2a };

export const databaseFile = (etcdFolder: string): string => `${etcdFolder}/member/snap/db`;

function recordAt(database: Buffer, start: number, keyLength: number): EtcdRecord | undefined {
  let position = start + keyLength;
  const numberAfter = (tag: number): number => {
    if (database[position++] !== tag) return NaN;
    let number = 0;
    for (let weight = 1; ; weight *= 128) {
      const byte = database[position++] ?? 0;
      number += (byte % 128) * weight;
      if (byte < 128) return number;
    }
  };
  const numbers = [tags.created, tags.modified, tags.version, tags.value].map(numberAfter);
  if (numbers.some(Number.isNaN)) return undefined;
  const [, revision = 0, , length = 0] = numbers;
  return {
    key: database.toString('utf8', start, start + keyLength),
    value: database.toString('utf8', position, position + length),
    revision,
  };
}

/** The last value written to any key of this prefix and length. A deletion goes unnoticed. */
export function newestRecord(etcdFolder: string, prefix: string, keyLength: number): EtcdRecord | undefined {
  if (!existsSync(databaseFile(etcdFolder))) return undefined;
  const database = readFileSync(databaseFile(etcdFolder));
  const header = Buffer.from([tags.key, keyLength]);
  const opening = Buffer.concat([header, Buffer.from(prefix)]);
  let newest: EtcdRecord | undefined;
  for (let at = database.indexOf(opening); at >= 0; at = database.indexOf(opening, at + 1)) {
    const record = recordAt(database, at + header.length, keyLength);
    if (record && record.revision > (newest?.revision ?? 0)) newest = record;
  }
  return newest;
}

import { createHash } from 'node:crypto';
import { jest } from '@jest/globals';
import { Encrypter } from 'age-encryption';
import type { Backup } from '../../src/cluster/backup.ts';
import { afterThisTest } from '../support/scratch.ts';

export const PASSPHRASE = 'open sesame';

/** etcd ends a snapshot with the digest of the rest. */
export const snapshotOf = (data: Buffer) => Buffer.concat([data, createHash('sha256').update(data).digest()]);

/** The content of format-1.backup. It must not change. */
export const backup: Backup = {
  distribution: 'k3s',
  cluster: 'homelab',
  version: 'v1.34.3+k3s1',
  secrets: { token: 'server-word', agentToken: 'agent-word' },
  fixed: { 'pod-cidr': '10.42.0.0/16', 'secrets-encryption': 'true' },
  record: {
    clusterId: '6f1c1a52-0000-4000-8000-000000000001',
    authority: 'abc123',
    nodes: [
      { name: 'cp1', role: 'control-plane', address: '192.0.2.11', port: 22, user: 'ubuntu', nodeIp: '192.0.2.11' },
    ],
  },
  snapshot: snapshotOf(Buffer.from('\0\n/registry/secrets/default/db\nhunter2\n')),
};

/** Until the test ends, a passphrase costs a millisecond and not a second. */
export function cheapenPassphrases() {
  const { setPassphrase } = Encrypter.prototype;
  const spy = jest.spyOn(Encrypter.prototype, 'setPassphrase').mockImplementation(function (this: Encrypter, text) {
    this.setScryptWorkFactor(4);
    setPassphrase.call(this, text);
  });
  afterThisTest(() => spy.mockRestore());
}

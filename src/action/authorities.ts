import { readFileSync } from 'node:fs';
import tls from 'node:tls';
import { certificatesIn } from '../system/tls.ts';

/** The action runs on Node 24. The project's types are those of Node 20, which lacks these. */
interface DefaultAuthorities {
  getCACertificates(): string[];
  setDefaultCACertificates(certificates: string[]): void;
}

/** Does what NODE_EXTRA_CA_CERTS does. Node reads that variable only when it starts. */
export function trustAuthoritiesIn(file: string): void {
  const extra = certificatesIn(readFileSync(file, 'utf8')).map(String);
  if (extra.length === 0) throw new Error('the file holds no PEM certificate');
  const defaults = tls as typeof tls & DefaultAuthorities;
  defaults.setDefaultCACertificates([...defaults.getCACertificates(), ...extra]);
}

import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { connect, type TLSSocket } from 'node:tls';

/** PEM texts for mutual TLS. */
export interface Credentials {
  readonly ca: string;
  readonly cert: string;
  readonly key: string;
}

/** A server, and the way to it. */
export interface TlsTarget {
  /** The name or address that its certificate must hold. */
  readonly host: string;
  readonly credentials: Credentials;
  readonly dial: () => Promise<Duplex>;
}

export async function connectTls({ host, credentials, dial }: TlsTarget, protocol: string): Promise<TLSSocket> {
  const transport = await dial();
  const socket = connect({ socket: transport, host, ...credentials, ALPNProtocols: [protocol] });
  transport.on('error', (error) => socket.destroy(error));
  socket.on('close', () => transport.destroy());
  await once(socket, 'secureConnect');
  return socket;
}

export function certificatesIn(pem: string): X509Certificate[] {
  return (pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []).flatMap((block) => {
    try {
      return [new X509Certificate(block)];
    } catch {
      return [];
    }
  });
}

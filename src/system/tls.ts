import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import type { Duplex } from 'node:stream';
import { connect, type TLSSocket } from 'node:tls';
import { closingOnFailure, within } from './wait.ts';

const HANDSHAKE_TIMEOUT_MS = 10_000;

/** PEM texts for mutual TLS. */
export interface Credentials {
  readonly ca: string;
  readonly cert: string;
  readonly key: string;
}

export interface TlsTarget {
  /** The name or address that the server's certificate must hold. */
  readonly host: string;
  readonly credentials: Credentials;
  /** For a server that has no trusted certificate yet, such as Talos in maintenance mode. */
  readonly skipVerification?: boolean;
  /** Opens the connection that TLS runs on, directly or through SSH. */
  readonly dial: () => Promise<Duplex>;
}

export async function connectTls(target: TlsTarget, protocol: string): Promise<TLSSocket> {
  const { host, credentials, skipVerification } = target;
  const transport = await target.dial();
  const socket = connect({
    ...credentials,
    socket: transport,
    host,
    ALPNProtocols: [protocol],
    rejectUnauthorized: !skipVerification,
  });
  transport.on('error', (error) => socket.destroy(error));
  socket.on('close', () => transport.destroy());
  await closingOnFailure(socket, within(HANDSHAKE_TIMEOUT_MS, undefined, once(socket, 'secureConnect')));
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

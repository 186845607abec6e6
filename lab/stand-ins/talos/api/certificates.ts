// A node's certificates for its own API. A worker lacks the authority's key, and asks a control plane's trustd.
import { isIP } from 'node:net';
import { credentials, type ChannelCredentials } from '@grpc/grpc-js';
import { issue, newKey } from '../../shared/certificates.ts';
import { read, readOrCreate } from '../../shared/files.ts';
import { run } from '../../shared/programs.ts';
import type { Machine } from '../machine/machine.ts';
import { secretsFolder, writeAuthority } from '../machine/secrets.ts';
import { ask } from './client.ts';
import type { Call, Handlers } from './server.ts';
import { GrpcError } from './protobuf.ts';

export const trustdPort = 50001;

const authority = `${secretsFolder}/os-ca`;
const keyFile = `${secretsFolder}/apid.key`;

export const ownKey = (): Buffer => Buffer.from(readOrCreate(keyFile, newKey));

async function signingRequest({ hostname }: Machine, names: string[]): Promise<Buffer> {
  const alternatives = names.map((name) => `${isIP(name) ? 'IP' : 'DNS'}:${name}`).join(',');
  const options = ['-key', keyFile, '-subj', `/CN=${hostname}`, '-addext', `subjectAltName=${alternatives}`];
  return Buffer.from(await run(['openssl', 'req', '-config', '/dev/null', '-new', ...options]));
}

async function sign(request: Buffer): Promise<Buffer> {
  const options = ['-copy_extensions', 'copy', '-days', '365', '-CA', `${authority}.crt`, '-CAkey', `${authority}.key`];
  return Buffer.from(await run(['openssl', 'x509', '-req', ...options], request.toString()));
}

export async function serverCertificate(machine: Machine, names: string[]): Promise<Buffer> {
  const { ca, token } = machine.config.machine;
  writeAuthority(authority, ca);
  ownKey();
  const request = await signingRequest(machine, names);
  if (machine.isControlPlane) return sign(request);
  const trust = credentials.createSsl(Buffer.from(ca.crt));
  const answers = machine.controlPlanes.map((address) =>
    ask<{ certificate: Buffer }>(
      { address: `${address}:${trustdPort}`, credentials: trust },
      'Certificate',
      { request },
      { token },
    ),
  );
  return (await Promise.any(answers)).certificate;
}

/** Lets a control plane call other nodes on behalf of its caller. */
export async function peerCredentials({ isControlPlane }: Machine): Promise<ChannelCredentials> {
  const trusted = Buffer.from(read(`${authority}.crt`));
  if (!isControlPlane) return credentials.createSsl(trusted);
  const certificate = await issue(keyFile, { authority, subject: '/O=os:impersonator', usage: 'clientAuth' });
  return credentials.createSsl(trusted, ownKey(), Buffer.from(certificate));
}

export const trustd = (machine: Machine): Handlers => ({
  async Certificate({ request }: { request: Buffer }, { metadata }: Call) {
    const { ca, token } = machine.config.machine;
    if (metadata.get('token')[0] !== token) throw new GrpcError('UNAUTHENTICATED', 'token mismatch');
    return { authority: Buffer.from(ca.crt), certificate: await sign(request) };
  },
});

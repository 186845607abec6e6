// One Proxmox host's REST API.
import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { connect, type TLSSocket } from 'node:tls';
import { isIP } from 'node:net';
import { addressIn } from '../../system/address.ts';
import { isRecord } from '../../system/collections.ts';
import { hasCode, messageOf, refuse } from '../../system/errors.ts';
import { jsonIn } from '../../system/json.ts';
import { splitToken } from '../../system/proxmox-token.ts';
import type { Run } from '../../system/run.ts';
import { pause, within } from '../../system/wait.ts';
import type { HostSettings } from './settings.ts';

const CONNECT_TIMEOUT_MS = 5000;
// pveproxy gives a call up after 30 s itself.
const REQUEST_TIMEOUT_MS = 40_000;
const RETRY_PAUSES_MS = [250, 1000];
// 595 and 596 are pveproxy's own: it could not reach the next hop, or not in time.
const GATEWAY_ERRORS = [502, 503, 504, 595, 596];

export type Method = 'GET' | 'POST' | 'PUT' | 'DELETE';
export type Parameters = Readonly<Record<string, string | number | boolean | undefined>>;

/** Proxmox has answered, with an error. */
export class ProxmoxError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export class ProxmoxApi {
  readonly name: string;
  /** Without its secret. */
  readonly tokenId: string;
  private readonly run: Run;
  private readonly host: HostSettings;

  constructor(run: Run, name: string, host: HostSettings) {
    this.run = run;
    this.name = name;
    this.host = host;
    this.tokenId = splitToken(host.token).id;
  }

  /** Repeated after an error that may pass. A host that is down is not waited for. */
  async get<T>(path: string, parameters: Parameters = {}): Promise<T> {
    for (const pauseMs of RETRY_PAUSES_MS) {
      try {
        return await this.call('GET', path, parameters);
      } catch (error) {
        const mayPass =
          error instanceof ProxmoxError ? GATEWAY_ERRORS.includes(error.status) : hasCode(error, 'ECONNRESET');
        if (!mayPass) throw error;
      }
      await pause(this.run, pauseMs);
    }
    return this.call('GET', path, parameters);
  }

  async call<T>(method: Method, path: string, parameters: Parameters): Promise<T> {
    const { url, token = '' } = this.host;
    const form = formOf(parameters);
    // Proxmox refuses a body on DELETE, and any that is sent in chunks.
    const [query, body] = ['POST', 'PUT'].includes(method) ? ['', form] : [form && `?${form}`, ''];
    const headers = {
      host: new URL(url).host,
      authorization: `PVEAPIToken=${token}`,
      ...(body !== '' && { 'content-type': 'application/x-www-form-urlencoded' }),
      'content-length': Buffer.byteLength(body),
    };
    const socket = await this.open();
    const exchange = async (): Promise<T> => {
      const outgoing = request({ createConnection: () => socket, method, path: `/api2/json${path}${query}`, headers });
      const [response] = (await once(outgoing.on('error', () => undefined).end(body), 'response')) as [IncomingMessage];
      return this.dataIn(response, await text(response)) as T;
    };
    return within(REQUEST_TIMEOUT_MS, this.run.signal, exchange()).finally(() => socket.destroy());
  }

  /** The token is sent only once the certificate has passed. */
  private async open(): Promise<TLSSocket> {
    const { url, ca, fingerprint, insecure } = this.host;
    const [host = '', port] = [addressIn(url), Number(new URL(url).port || 443)];
    const socket = connect({ host, port, ca, servername: isIP(host) ? undefined : host, rejectUnauthorized: false });
    try {
      await within(CONNECT_TIMEOUT_MS, this.run.signal, once(socket, 'secureConnect'));
      const shown = socket.getPeerCertificate().fingerprint256;
      if (insecure === true || (fingerprint === undefined ? socket.authorized : fingerprint === shown)) return socket;
      const fault = fingerprint === undefined ? String(socket.authorizationError) : 'it is not the one in fingerprint';
      return this.refuse(
        `${url} shows a certificate that is not trusted (${fault}), with the fingerprint ${shown}. ` +
          "Give the host's /etc/pve/pve-root-ca.pem as ca, or that fingerprint once you have seen it under System > Certificates.",
      );
    } catch (error) {
      socket.on('error', () => undefined).destroy();
      throw error;
    }
  }

  private dataIn({ statusCode = 0, statusMessage = '' }: IncomingMessage, body: string): unknown {
    const answer = jsonIn(body);
    if (statusCode === 200 && 'data' in answer) return answer.data;
    if (statusCode === 401) {
      this.refuse(`does not accept the token ${this.tokenId}. Check its secret, and that it has not expired.`);
    }
    if (statusCode === 200) {
      this.refuse(`${this.host.url} does not answer as Proxmox does. Check the URL and its port.`);
    }
    // Older releases have the message in the status line alone.
    const message = typeof answer.message === 'string' ? answer.message.trim() : statusMessage;
    const details = Object.entries(isRecord(answer.errors) ? answer.errors : {}).map(
      ([key, error]) => ` ${key}: ${messageOf(error).trim()}`,
    );
    throw new ProxmoxError(statusCode, `${this.name} answered ${statusCode}: ${message}${details.join(';')}`);
  }

  private refuse(message: string): never {
    return refuse(`proxmox.hosts.${this.name}`, message);
  }
}

function formOf(parameters: Parameters): string {
  const given = Object.entries(parameters).flatMap(([key, value]): [string, string][] =>
    value === undefined ? [] : [[key, valueOf(value)]],
  );
  return new URLSearchParams(given).toString();
}

export function valueOf(value: string | number | boolean): string {
  return String(typeof value === 'boolean' ? Number(value) : value);
}

// One Proxmox host's REST API.
import { once } from 'node:events';
import { isIP } from 'node:net';
import { connect, type TLSSocket } from 'node:tls';
import type { Dispatcher } from 'undici';
import { addressIn } from '../../system/address.ts';
import { isRecord } from '../../system/collections.ts';
import { messageOf, refuse } from '../../system/errors.ts';
import {
  agentOver,
  hasStatus,
  HttpError,
  isConnectionLost,
  jsonIn,
  send,
  type HttpResponse,
} from '../../system/http.ts';
import { splitToken } from '../../system/proxmox-token.ts';
import type { Run } from '../../system/run.ts';
import { closingOnFailure, pause, within } from '../../system/wait.ts';
import type { HostSettings } from './settings.ts';

const CONNECT_TIMEOUT_MS = 5000;
// pveproxy's own limit for a call is 30 s.
const REQUEST_TIMEOUT_MS = 40_000;
const RETRY_PAUSES_MS = [250, 1000];
// 595 and 596 are pveproxy's own: it could not reach the next hop, or not in time.
const GATEWAY_ERRORS = [502, 503, 504, 595, 596];

export type Method = 'GET' | 'POST' | 'PUT' | 'DELETE';
export type Parameters = Readonly<Record<string, string | number | boolean | undefined>>;

export class ProxmoxApi {
  /** The token without its secret. */
  readonly tokenId: string;
  // Each request gets a new connection, so that a write never fails on one that went stale.
  private readonly agent: Dispatcher = agentOver(() => this.connect(), { pipelining: 0 });

  constructor(
    private readonly run: Run,
    readonly name: string,
    private readonly host: HostSettings,
  ) {
    this.tokenId = splitToken(host.token).id;
  }

  /** Retries after a temporary error, but does not wait for a host that is down. */
  async get<T>(path: string, parameters: Parameters = {}): Promise<T> {
    for (const pauseMs of RETRY_PAUSES_MS) {
      try {
        return await this.call('GET', path, parameters);
      } catch (error) {
        if (!hasStatus(error, ...GATEWAY_ERRORS) && !isConnectionLost(error)) throw error;
      }
      await pause(this.run, pauseMs);
    }
    return this.call('GET', path, parameters);
  }

  async call<T>(method: Method, path: string, parameters: Parameters): Promise<T> {
    const { url, token = '' } = this.host;
    const form = formOf(parameters);
    // Proxmox refuses a body on DELETE.
    const [query, body] = ['POST', 'PUT'].includes(method) ? ['', form] : [form && `?${form}`, ''];
    const response = await send(`${url}/api2/json${path}${query}`, {
      method,
      headers: {
        authorization: `PVEAPIToken=${token}`,
        ...(body !== '' && { 'content-type': 'application/x-www-form-urlencoded' }),
      },
      body,
      timeoutMs: REQUEST_TIMEOUT_MS,
      signal: this.run.signal,
      agent: this.agent,
    });
    return this.dataIn(response) as T;
  }

  /** Checks the certificate before any request can send the token. */
  private async connect(): Promise<TLSSocket> {
    const { url, ca, fingerprint, insecure } = this.host;
    const [host = '', port] = [addressIn(url), Number(new URL(url).port || 443)];
    const socket = connect({ host, port, ca, servername: isIP(host) ? undefined : host, rejectUnauthorized: false });
    await closingOnFailure(socket, within(CONNECT_TIMEOUT_MS, this.run.signal, once(socket, 'secureConnect')));
    const shown = socket.getPeerCertificate().fingerprint256;
    if (insecure === true || (fingerprint === undefined ? socket.authorized : fingerprint === shown)) return socket;

    const fault = fingerprint === undefined ? String(socket.authorizationError) : 'it is not the one in fingerprint';
    socket.on('error', () => undefined).destroy();
    return this.refuse(
      `${url} shows a certificate that is not trusted (${fault}), with the fingerprint ${shown}. ` +
        "Give the host's /etc/pve/pve-root-ca.pem as ca, or that fingerprint once you have seen it under System > Certificates.",
    );
  }

  private dataIn({ status, statusText, body }: HttpResponse): unknown {
    const answer = jsonIn(body);
    if (status === 200 && 'data' in answer) return answer.data;
    if (status === 401) {
      this.refuse(`does not accept the token ${this.tokenId}. Check its secret, and that it has not expired.`);
    }
    if (status === 200) {
      this.refuse(`${this.host.url} does not answer as Proxmox does. Check the URL and its port.`);
    }
    // Older releases have the message in the status line alone.
    const message = typeof answer.message === 'string' ? answer.message.trim() : statusText;
    const details = Object.entries(isRecord(answer.errors) ? answer.errors : {}).map(
      ([key, error]) => ` ${key}: ${messageOf(error).trim()}`,
    );
    throw new HttpError(status, `${this.name} answered ${status}: ${message}${details.join(';')}`);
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

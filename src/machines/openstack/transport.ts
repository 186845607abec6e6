// One exchange of JSON with an OpenStack service, repeated where that is safe.
import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { text } from 'node:stream/consumers';
import { isRecord } from '../../system/collections.ts';
import { messageOf, refuse } from '../../system/errors.ts';
import { jsonIn } from '../../system/json.ts';
import type { Run } from '../../system/run.ts';
import { withShortTimeout, pause } from '../../system/wait.ts';
import type { Credentials } from './credentials.ts';

const MOST_AT_ONCE = 8;
const SILENCE_MS = 60_000;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 8000;
const MOST_MISHAPS = 3;
const GATEWAY_TROUBLE = [502, 503, 504];
const UNTRUSTED = /CERT|SIGNATURE/;

export interface Request {
  readonly method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  readonly body?: object;
  readonly headers?: Readonly<Record<string, string>>;
  /** A 409 means that it is still at work or still in use, and will pass. */
  readonly mayBeBusy?: boolean;
  /** It does no harm if it arrives twice. Default: true, but for POST. */
  readonly repeatable?: boolean;
}

export interface Reply {
  readonly status: number;
  readonly headers: http.IncomingHttpHeaders;
  readonly body: Readonly<Record<string, unknown>>;
}

export class Transport {
  private readonly run: Run;
  private readonly agents: Readonly<Record<string, http.Agent>>;

  constructor(run: Run, tls: Credentials['tls']) {
    this.run = run;
    this.agents = {
      'http:': new http.Agent({ maxSockets: MOST_AT_ONCE }),
      'https:': new https.Agent({ maxSockets: MOST_AT_ONCE, ...tls }),
    };
  }

  /** Resolves to the last reply, whatever its status. */
  async send(url: string, request: Request): Promise<Reply> {
    const { method, mayBeBusy, repeatable = method !== 'POST' } = request;
    const deadline = Date.now() + withShortTimeout(this.run).timeoutMs;
    let mishaps = 0;
    const mayTryAgain = (): boolean => repeatable && ++mishaps < MOST_MISHAPS;

    for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
      const reply = await this.exchange(new URL(url), request).catch((error: unknown) => {
        this.run.signal.throwIfAborted();
        if (isRecord(error) && UNTRUSTED.test(String(error.code))) refuseCertificate(url, error);
        if (mayTryAgain()) return undefined;
        throw new Error(`${new URL(url).origin} does not answer: ${messageOf(error)}`, { cause: error });
      });
      const waitMs = Math.max(pauseMs, Number(reply?.headers['retry-after']) * 1000 || 0);
      if (reply) {
        const { status } = reply;
        const isPassing =
          status === 429 ||
          (status === 409 && mayBeBusy === true) ||
          (GATEWAY_TROUBLE.includes(status) && mayTryAgain());
        if (!isPassing || Date.now() + waitMs > deadline) return reply;
      }
      await pause(this.run, waitMs);
    }
  }

  private async exchange(url: URL, { method, body, headers }: Request): Promise<Reply> {
    const outgoing = (url.protocol === 'https:' ? https : http).request(url, {
      ...{ method, agent: this.agents[url.protocol], signal: this.run.signal, timeout: SILENCE_MS },
      headers: { accept: 'application/json', ...(body && { 'content-type': 'application/json' }), ...headers },
    });
    outgoing.on('timeout', () => outgoing.destroy(new Error('it has gone silent'))).on('error', () => undefined);
    const [response] = (await once(outgoing.end(body && JSON.stringify(body)), 'response')) as [http.IncomingMessage];
    return { status: response.statusCode ?? 0, headers: response.headers, body: jsonIn(await text(response)) };
  }
}

function refuseCertificate(url: string, error: unknown): never {
  refuse(
    'openstack',
    `${new URL(url).origin} shows a certificate that is not trusted (${messageOf(error)}). ` +
      "Give the cloud's authority as cacert in clouds.yaml, or in OS_CACERT.",
  );
}

/** Each service wraps its message in an object of another name. */
export function complaintIn({ status, body }: Reply): string {
  const message = [body, ...Object.values(body)].filter(isRecord).find((part) => typeof part.message === 'string');
  return `${status}: ${message ? messageOf(message).trim() : (http.STATUS_CODES[status] ?? '')}`;
}

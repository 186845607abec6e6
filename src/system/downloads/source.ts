import { createReadStream } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { unescape } from 'node:querystring';
import type { Readable } from 'node:stream';
import { HttpClient } from '@actions/http-client';

const IDLE_TIMEOUT_MS = 30_000;
const MOST_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

/** The source has answered that it does not have the file. */
export class NotThere extends Error {}

export class Unauthorized extends NotThere {
  /** How the server wants to be logged in to. */
  readonly challenge: string;

  constructor(challenge: string) {
    super('the server answered 401 Unauthorized');
    this.challenge = challenge;
  }
}

export type Headers = Readonly<Record<string, string>>;

/** Where to get what upstream publishes at `url`. A mirror, a URL or a folder, holds it under HOST/PATH. */
export function locate(url: string, mirror: string | undefined): string {
  if (mirror === undefined) return url;
  const { host, pathname } = new URL(url);
  return isUrl(mirror)
    ? `${mirror.replace(/\/+$/, '')}/${host}${pathname}`
    : join(mirror, host, decodeURIComponent(pathname));
}

export function isUrl(location: string): boolean {
  return /^https?:\/\//i.test(location);
}

/** Follows redirects, and honours https_proxy, http_proxy and no_proxy. */
export async function open(location: string, headers: Headers = {}): Promise<Readable> {
  if (!isUrl(location)) return createReadStream(location);

  const message = await request(new URL(location), headers, MOST_REDIRECTS);
  const status = message.statusCode ?? 0;
  if (status === 200) return message;

  message.destroy();
  if (status === 401) throw new Unauthorized(message.headers['www-authenticate'] ?? '');
  const passing = status >= 500 || status === 408 || status === 429;
  throw new (passing ? Error : NotThere)(`the server answered ${status} ${message.statusMessage ?? ''}`.trim());
}

/** The library cannot follow a relative redirect. A login goes to its own server only. */
async function request(url: URL, headers: Headers, redirectsLeft: number): Promise<IncomingMessage> {
  const login = Buffer.from(unescape(`${url.username}:${url.password}`)).toString('base64');
  const client = new HttpClient('homelab-k8s', [], { socketTimeout: IDLE_TIMEOUT_MS, allowRedirects: false });
  const { message } = await client.get(url.href, {
    ...(url.username && { authorization: `Basic ${login}` }),
    ...headers,
  });
  const { location } = message.headers;
  if (!REDIRECTS.includes(message.statusCode ?? 0) || location === undefined || redirectsLeft === 0) return message;

  message.destroy();
  const next = new URL(location, url);
  if (url.protocol === 'https:' && next.protocol !== 'https:') throw new NotThere('it redirects away from HTTPS');
  if (next.origin === url.origin) Object.assign(next, { username: url.username, password: url.password });
  return request(next, next.origin === url.origin ? headers : {}, redirectsLeft - 1);
}

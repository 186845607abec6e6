// Reads a file from upstream, or from a mirror that is a server or a folder.
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { stream, type Headers, type HttpRequest } from '../http.ts';
import { within } from '../wait.ts';

export type { Headers };

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

/** The source has answered that it does not have the file, so a retry cannot help. */
export class NotThere extends Error {}

export class Unauthorized extends NotThere {
  /** The WWW-Authenticate header. */
  readonly challenge: string;

  constructor(challenge: string) {
    super('the server answered 401 Unauthorized');
    this.challenge = challenge;
  }
}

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

/** Follows redirects. The headers, and a login in the URL, are never sent to another server. */
export function readSource<T>(
  location: string,
  request: HttpRequest,
  consume: (body: Readable) => Promise<T>,
  redirectsLeft = MAX_REDIRECTS,
): Promise<T> {
  if (!isUrl(location)) return within(request.timeoutMs, request.signal, consume(createReadStream(location)));

  return stream(location, request, async ({ status, statusText, headers, body }) => {
    if (status === 200) return consume(body);
    if (status === 401) throw new Unauthorized(String(headers['www-authenticate'] ?? ''));
    if (!REDIRECTS.includes(status) || typeof headers.location !== 'string' || redirectsLeft === 0) {
      const isTemporary = status >= 500 || status === 408 || status === 429;
      throw new (isTemporary ? Error : NotThere)(`the server answered ${status} ${statusText}`.trim());
    }

    const [url, next] = [new URL(location), new URL(headers.location, location)];
    if (url.protocol === 'https:' && next.protocol !== 'https:') throw new NotThere('it redirects away from HTTPS');
    if (!isUrl(next.href)) throw new NotThere('it redirects away from HTTP');
    const isSameServer = next.origin === url.origin;
    if (isSameServer) Object.assign(next, { username: url.username, password: url.password });
    return readSource(next.href, isSameServer ? request : { ...request, headers: {} }, consume, redirectsLeft - 1);
  });
}

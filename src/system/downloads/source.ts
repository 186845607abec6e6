// Reads a file from upstream, or from a mirror that is a server or a folder.
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { stream, type HttpRequest } from '../http.ts';
import { PermanentError, within } from '../wait.ts';

export class Unauthorized extends PermanentError {
  constructor(
    /** The WWW-Authenticate header. */
    readonly challenge: string,
  ) {
    super('the server answered 401 Unauthorized');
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

/** Throws a PermanentError if the server has answered that it does not have the file. */
export function readSource<T>(
  location: string,
  request: HttpRequest,
  consume: (body: Readable) => Promise<T>,
): Promise<T> {
  if (!isUrl(location)) return within(request.timeoutMs, request.signal, consume(createReadStream(location)));

  return stream(location, { ...request, followRedirects: true }, async ({ status, statusText, headers, body }) => {
    if (status === 200) return consume(body);
    if (status === 401) throw new Unauthorized(String(headers['www-authenticate'] ?? ''));
    const isTemporary = status >= 500 || status === 408 || status === 429;
    throw new (isTemporary ? Error : PermanentError)(`the server answered ${status} ${statusText}`.trim());
  });
}

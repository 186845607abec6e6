import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { HttpClient } from '@actions/http-client';

const IDLE_TIMEOUT_MS = 30_000;

/** The source has answered that it does not have the file. */
export class NotThere extends Error {}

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
export async function open(location: string): Promise<Readable> {
  if (!isUrl(location)) return createReadStream(location);

  const { username, password } = new URL(location);
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
  const client = new HttpClient('homelab-k8s', [], { socketTimeout: IDLE_TIMEOUT_MS });
  const { message } = await client.get(location, username ? { authorization: `Basic ${login}` } : {});
  const status = message.statusCode ?? 0;
  if (status === 200) return message;

  message.destroy();
  const passing = status >= 500 || status === 408 || status === 429;
  throw new (passing ? Error : NotThere)(`the server answered ${status} ${message.statusMessage ?? ''}`.trim());
}

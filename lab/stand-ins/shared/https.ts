import type { IncomingMessage } from 'node:http';
import { request, type RequestOptions } from 'node:https';
import { isIPv6 } from 'node:net';
import { text } from 'node:stream/consumers';

export class HttpError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const hasStatus = (error: unknown, status: number): boolean =>
  error instanceof HttpError && error.status === status;

export const hostAndPort = (host: string, port: number): string => `${isIPv6(host) ? `[${host}]` : host}:${port}`;

export const hostOf = (url: string): string => new URL(url).hostname.replace(/^\[|\]$/g, '');

export async function open(url: string, options: RequestOptions, body?: string): Promise<IncomingMessage> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url, options, resolve).on('error', reject).end(body);
  });
  const status = response.statusCode ?? 0;
  if (status < 300) return response;
  throw new HttpError(status, `${url}: ${status} ${response.statusMessage ?? ''}: ${(await text(response)).trim()}`);
}

export async function fetchText(url: string, options: RequestOptions, body?: string): Promise<string> {
  return text(await open(url, { signal: AbortSignal.timeout(10_000), ...options }, body));
}

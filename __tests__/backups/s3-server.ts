// An S3 server for tests, on loopback.
import { createHash, createHmac } from 'node:crypto';
import type { IncomingMessage, RequestListener } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { scratchFolder, setVariables, type Files } from '../support/scratch.ts';

export const KEYS = { region: 'eu-west-1', 'access-key': 'the-access-key', 'secret-key': 'the/secret+key' };
const PAGE = 2;

const sha256 = (content: string | Buffer) => createHash('sha256').update(content).digest('hex');
const hmac = (key: string | Buffer, text: string) => createHmac('sha256', key).update(text).digest();
const strictly = (text: string) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&#34;');
export const failure = (message: string) => `<Error><Code>Some</Code><Message>${escaped(message)}</Message></Error>`;

/** Signature Version 4, computed from the request. */
function isSigned({ method, headers }: IncomingMessage, url: URL, body: Buffer) {
  const [, scope = '', names = '', signature] =
    /Credential=the-access-key\/(\S+), SignedHeaders=(\S+), Signature=(\w+)/.exec(headers.authorization ?? '') ?? [];
  const request = [
    method,
    decodeURIComponent(url.pathname).split('/').map(strictly).join('/'),
    [...url.searchParams]
      .map((pair) => pair.map(strictly).join('='))
      .sort()
      .join('&'),
    names
      .split(';')
      .map((name) => `${name}:${headers[name]}\n`)
      .join(''),
    names,
    sha256(body),
  ];
  const key = scope.split('/').reduce<string | Buffer>(hmac, `AWS4${KEYS['secret-key']}`);
  const text = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha256(request.join('\n'))].join('\n');
  return scope.endsWith('/eu-west-1/s3/aws4_request') && hmac(key, text).toString('hex') === signature;
}

function listing(keys: string[], query: URLSearchParams) {
  const prefix = query.get('prefix') ?? '';
  const inside = keys.filter(
    (key) => key.startsWith(prefix) && !key.slice(prefix.length).includes(query.get('delimiter') ?? '\0'),
  );
  const start = Number(/^1\/\+<&"(\d+)==$/.exec(query.get('continuation-token') ?? '1/+<&"0==')?.[1]);
  const contents = inside.slice(start, start + PAGE).map((key) => `<Contents><Key>${escaped(key)}</Key></Contents>`);
  const next = `<NextContinuationToken>${escaped(`1/+<&"${start + PAGE}==`)}</NextContinuationToken>`;
  const isTruncated = start + PAGE < inside.length;
  const end = `<IsTruncated>${isTruncated}</IsTruncated>${isTruncated ? next : ''}`;
  return `<ListBucketResult xmlns="s3">${contents.join('')}${end}</ListBucketResult>`;
}

/** The bucket "attic". */
export function holding(objects: Map<string, Buffer>): RequestListener {
  return async (request, response) => {
    const [url, body] = [new URL(request.url ?? '', 'http://s3'), await buffer(request)];
    const key = decodeURIComponent(url.pathname).replace('/attic/', '');
    const answer = (status: number, content?: string | Buffer) => void response.writeHead(status).end(content);
    if (!isSigned(request, url, body)) return answer(403, failure('The "signature" does not match.'));
    if (key === '') return answer(200, listing([...objects.keys()].sort(), url.searchParams));
    if (request.method === 'DELETE') return answer(objects.delete(key) ? 204 : 404);
    if (request.method === 'GET') {
      return objects.has(key) ? answer(200, objects.get(key)) : answer(404, failure('No such key.'));
    }
    if (!request.headers['content-length']) return answer(411);
    if (request.headers['content-type']?.includes('form')) return answer(400);
    // Many S3-compatible servers behave like this.
    if (Object.keys(request.headers).some((name) => name.includes('checksum'))) return answer(501);
    objects.set(key, body);
    answer(200);
  };
}

/** Until the test ends, AWS's SDK sees only these variables and files, and never asks an instance metadata service. */
export function setAwsEnvironment(variables: Record<string, string> = {}, files: Files = {}) {
  const folder = scratchFolder(files);
  setVariables({});
  process.env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('AWS_'))),
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: `${folder}/config`,
    AWS_SHARED_CREDENTIALS_FILE: `${folder}/credentials`,
    ...variables,
  };
}

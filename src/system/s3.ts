// The four S3 requests that keeping backups takes.
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { HttpClient } from '@actions/http-client';
import aws4 from 'aws4';
import type { Run } from './run.ts';
import { within } from './wait.ts';

const IDLE_TIMEOUT_MS = 60_000;
const ENTITIES: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** The settings under backups.s3. */
export interface S3Server {
  readonly endpoint?: string | undefined;
  readonly region: string;
  readonly 'access-key': string;
  readonly 'secret-key': string;
}

export interface S3Place {
  /** Without one, Amazon's. */
  readonly endpoint: URL | undefined;
  readonly region: string;
  readonly bucket: string;
  /** Empty, or ending in a slash. */
  readonly prefix: string;
  readonly accessKey: string;
  readonly secretKey: string;
  readonly sessionToken?: string | undefined;
}

export function endpointUrl(endpoint: string): string {
  return endpoint.includes('://') ? endpoint : `https://${endpoint}`;
}

/** `url` is s3://bucket/path. */
export function s3Place(url: string, server: S3Server): S3Place {
  const [bucket = '', ...folders] = url
    .replace(/^s3:\/\//i, '')
    .split('/')
    .filter(Boolean);
  return {
    endpoint: server.endpoint === undefined ? undefined : new URL(endpointUrl(server.endpoint)),
    region: server.region,
    bucket,
    prefix: folders.map((folder) => `${folder}/`).join(''),
    accessKey: server['access-key'],
    secretKey: server['secret-key'],
  };
}

/** Keys are relative to the place's prefix. */
export class Bucket {
  private readonly run: Run;
  private readonly place: S3Place;

  constructor(run: Run, place: S3Place) {
    this.run = run;
    this.place = place;
  }

  /** The names of the objects right inside `folder`, which is empty or ends in a slash. */
  async list(folder: string, page = ''): Promise<string[]> {
    const query = {
      'list-type': '2',
      delimiter: '/',
      prefix: this.place.prefix + folder,
      ...(page && { 'continuation-token': page }),
    };
    const pairs = Object.entries(query).map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
    const xml = (await this.request('GET', `?${pairs.join('&')}`)).toString();
    // A web console answers any path with its page, which must not pass for an empty bucket.
    if (!xml.includes('<ListBucketResult')) throw new Error(`${this.server.host} does not answer as an S3 server does`);
    const [next] = textsOf(xml, 'NextContinuationToken');
    const names = textsOf(xml, 'Key').map((key) => key.slice(key.lastIndexOf('/') + 1));
    return next ? [...names, ...(await this.list(folder, next))] : names;
  }

  get(key: string): Promise<Buffer> {
    return this.request('GET', this.pathOf(key));
  }

  async put(key: string, content: Buffer): Promise<void> {
    await this.request('PUT', this.pathOf(key), content);
  }

  async delete(key: string): Promise<void> {
    await this.request('DELETE', this.pathOf(key));
  }

  private get server(): URL {
    return this.place.endpoint ?? new URL(`https://s3.${this.place.region}.amazonaws.com`);
  }

  private pathOf(key: string): string {
    return (this.place.prefix + key).split('/').map(encodeURIComponent).join('/');
  }

  private async request(method: string, resource: string, body?: Buffer): Promise<Buffer> {
    const { region, bucket, accessKey: accessKeyId, secretKey: secretAccessKey, sessionToken } = this.place;
    const { origin, host } = this.server;
    // Without a type, the signer would call the content a web form.
    const content = body && { body, headers: { 'Content-Type': 'application/octet-stream' } };
    const unsigned = { service: 's3', region, host, method, path: `/${bucket}/${resource}`, ...content };
    const { path = '', headers } = aws4.sign(unsigned, { accessKeyId, secretAccessKey, sessionToken });

    const client = new HttpClient('homelab-k8s', [], { socketTimeout: IDLE_TIMEOUT_MS, allowRedirects: false });
    const exchange = async (): Promise<Buffer> => {
      const { message } = await client.request(method, origin + path, body ? Readable.from(body) : null, headers);
      const answer = await buffer(message);
      if ((message.statusCode ?? 0) < 300) return answer;
      const [said = message.statusMessage] = textsOf(answer.toString(), 'Message');
      throw new Error(`${host} answered ${message.statusCode ?? 0}: ${said ?? ''}`);
    };
    // A request that was given up would otherwise keep its connection, and the process, alive.
    return within(this.run.timeoutMs, this.run.signal, exchange()).finally(() => client.dispose());
  }
}

function textsOf(xml: string, tag: string): string[] {
  return [...xml.matchAll(new RegExp(`<${tag}>([^<]*)</${tag}>`, 'g'))].map(([, text = '']) =>
    text.replace(/&(?:#(x[\da-f]{1,4}|\d{1,5})|(\w+));/gi, (whole, code: string | undefined, name: string) =>
      code ? String.fromCharCode(Number(`0${code}`)) : (ENTITIES[name] ?? whole),
    ),
  );
}

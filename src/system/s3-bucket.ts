// Lists, reads, writes and deletes the objects of an S3 bucket.
import * as http from 'node:http';
import * as https from 'node:https';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { getProxyUrl } from '@actions/http-client';
import {
  DeleteObjectCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  S3Client,
  S3ServiceException,
} from '@aws-sdk/client-s3';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { isRecord } from './collections.ts';
import { messageOf } from './errors.ts';
import type { Run } from './run.ts';
import { connectionTo, type Connection } from './s3-connection.ts';
import type { S3Place, StatePlace } from './s3.ts';
import { within } from './wait.ts';

const IDLE_TIMEOUT_MS = 60_000;
const MAX_ATTEMPTS = 5;

type Handle = NodeHttpHandler['handle'];

/** Keys are relative to the place's prefix. */
export class Bucket {
  readonly client: S3Client;
  /** Where the last request went. */
  private host = 'S3';

  static async open(run: Run, place: S3Place | StatePlace): Promise<Bucket> {
    return new Bucket(run, place, await connectionTo(place));
  }

  private constructor(
    private readonly run: Run,
    private readonly place: S3Place | StatePlace,
    private readonly connection: Connection,
  ) {
    this.client = new S3Client({
      ...connection.config,
      // The connection has the endpoint already. A variable that is meant for the state must not redirect backups.s3.
      ignoreConfiguredEndpointUrls: true,
      // Many S3-compatible servers support neither buckets as host names nor the SDK's default checksums.
      forcePathStyle: true,
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
      expectContinueHeader: false,
      maxAttempts: MAX_ATTEMPTS,
      requestHandler: { handle: (...request: Parameters<Handle>) => this.exchange(...request) },
    });
  }

  /** The names of the objects right inside `folder`, which is empty or ends in a slash. */
  async list(folder: string, token?: string): Promise<string[]> {
    const { bucket, prefix } = this.place;
    const input = { Bucket: bucket, Prefix: prefix + folder, Delimiter: '/', ContinuationToken: token };
    const page = await this.request((options) => this.client.send(new ListObjectsV2Command(input), options));
    // A web console answers any path with its page, which must not pass for an empty bucket.
    if (page.IsTruncated === undefined) throw new Error(`${this.host} does not answer as an S3 server does`);
    const names = (page.Contents ?? []).map(({ Key = '' }) => Key.slice(Key.lastIndexOf('/') + 1));
    return page.NextContinuationToken ? [...names, ...(await this.list(folder, page.NextContinuationToken))] : names;
  }

  async get(key: string): Promise<Buffer> {
    const { Body } = await this.request((options) => this.client.send(new GetObjectCommand(this.object(key)), options));
    return buffer(Body as Readable);
  }

  async put(key: string, content: Buffer): Promise<void> {
    const input = { ...this.object(key), ...this.connection.encryption, Body: content };
    await this.request((options) => this.client.send(new PutObjectCommand(input), options));
  }

  async delete(key: string): Promise<void> {
    await this.request((options) => this.client.send(new DeleteObjectCommand(this.object(key)), options));
  }

  private object(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.place.bucket, Key: this.place.prefix + key };
  }

  private async request<T>(send: (options: { abortSignal: AbortSignal }) => Promise<T>): Promise<T> {
    const abort = new AbortController();
    const answer = send({ abortSignal: abort.signal }).catch((error: unknown) => {
      throw new Error(this.explain(error), { cause: error });
    });
    // An abandoned request would otherwise keep its connection, and the process, alive.
    return within(this.run.timeoutMs, this.run.signal, answer).finally(() => abort.abort());
  }

  /** One attempt, directly or through the proxy that the environment names for its host. */
  private async exchange(...[request, options]: Parameters<Handle>): ReturnType<Handle> {
    const { protocol, hostname, port } = request;
    this.host = port ? `${hostname}:${port}` : hostname;
    const agent = agentFor(`${protocol}//${this.host}`, this.connection.ca);
    const handler = new NodeHttpHandler({ httpAgent: agent, httpsAgent: agent, socketTimeout: IDLE_TIMEOUT_MS });
    const { response } = await handler.handle(request, options);
    // The body is read here, so that the SDK also retries a download that breaks off.
    response.body = Readable.from([await buffer(response.body as Readable)]);
    return { response };
  }

  private explain(error: unknown): string {
    const { $metadata } = isRecord(error) ? error : {};
    const status = isRecord($metadata) ? Number($metadata.httpStatusCode) : NaN;
    if (status === 200) return `${this.host} does not answer as an S3 server does`;
    if (status) {
      const isFromS3 = error instanceof S3ServiceException && !error.name.startsWith('Unknown');
      return `${this.host} answered ${status}: ${isFromS3 ? error.message : (http.STATUS_CODES[status] ?? '')}`;
    }
    if (!messageOf(error).includes('certificate')) return `${this.host}: ${messageOf(error)}`;
    const where = 'parameters' in this.place ? 'in a file named by AWS_CA_BUNDLE' : 'as backups.s3.ca';
    return `${this.host} shows a certificate that is not trusted (${messageOf(error)}). Give its authority ${where}.`;
  }
}

function agentFor(origin: string, ca: string | undefined): http.Agent {
  const proxy = getProxyUrl(origin);
  if (!proxy) return origin.startsWith('https:') ? new https.Agent({ ca }) : new http.Agent();
  const agent = new HttpsProxyAgent(proxy);
  // The constructor's options are for the connection to the proxy, and these for the one to the server.
  agent.options.ca = ca;
  return agent;
}

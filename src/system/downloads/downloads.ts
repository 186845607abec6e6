import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { getOrCreate } from '../collections.ts';
import { hasCode, messageOf } from '../errors.ts';
import { makeAtomically } from '../files.ts';
import type { Headers } from '../http.ts';
import type { Run } from '../run.ts';
import { pause, PermanentError } from '../wait.ts';
import { locate, readSource } from './source.ts';

const RETRY_PAUSES_MS = [1000, 3000, 9000];

/** A file's URL, and the digest that its publisher states. */
export interface Publication {
  readonly url: string;
  readonly sha256: string;
  readonly headers?: Headers;
}

/** Reads a small document, from the mirror if there is one. With `'as is'`, the mirror is bypassed. */
export type ReadText = (url: string, headers?: Headers, where?: 'as is') => Promise<string>;

interface Named {
  readonly name: string;
  readonly version: string;
  readonly platform: string;
}

/** A file that is released beside a list of SHA-256 digests. */
export interface Asset extends Named {
  readonly url: string;
  readonly checksumsUrl: string;
}

/** An asset, or a file whose URL and digest are looked up in an index. */
export type Artifact =
  Asset | (Named & { readonly file: string; readonly lookUp: (read: ReadText) => Promise<Publication> });

interface VerifiedFile {
  readonly path: string;
  readonly sha256: string;
}

/** A cache that outlives the runner's disk. Its methods never throw, because a run works without it. */
export interface RemoteCache {
  restore(path: string, key: string, signal: AbortSignal): Promise<void>;
  save(path: string, key: string, signal: AbortSignal): Promise<void>;
}

interface DownloadOptions {
  readonly folder: string;
  readonly mirror: string | undefined;
  readonly remoteCache: RemoteCache | undefined;
}

/** Downloads each artifact once, and returns only files that match their published digest. */
export class Downloads {
  private readonly started = new Map<string, Promise<VerifiedFile>>();

  constructor(
    private readonly run: Run,
    private readonly options: DownloadOptions,
  ) {}

  folderOf({ name, version, platform }: Artifact): string {
    return join(this.options.folder, name, version, platform);
  }

  get(artifact: Artifact): Promise<VerifiedFile> {
    const path = join(this.folderOf(artifact), 'file' in artifact ? artifact.file : basename(artifact.url));
    return getOrCreate(this.started, path, () =>
      this.run.progress.during(artifact.name, `getting ${artifact.version}`, () => this.obtain(artifact, path)),
    );
  }

  private async obtain(artifact: Artifact, path: string): Promise<VerifiedFile> {
    const digestPath = `${path}.sha256`;
    const stored = existsSync(digestPath) ? await readFile(digestPath, 'utf8') : undefined;
    if (stored !== undefined && stored === (await digestOf(path))) return { path, sha256: stored };

    const publication = await this.lookUp(artifact);
    const { sha256 } = publication;
    const cacheKey = `homelab-k8s-${artifact.name}-${sha256}`;
    await this.options.remoteCache?.restore(path, cacheKey, this.run.signal);
    if ((await digestOf(path)) !== sha256) {
      await this.download(publication, path);
      this.run.progress.say(artifact.name, `downloaded ${basename(path)} of ${artifact.version}; its digest matches`);
      await this.options.remoteCache?.save(path, cacheKey, this.run.signal);
    }
    await makeAtomically(digestPath, (draft) => writeFile(draft, sha256));
    return { path, sha256 };
  }

  private async lookUp(artifact: Artifact): Promise<Publication> {
    const { mirror } = this.options;
    const readText: ReadText = (url, headers, where) => this.read(where ? url : locate(url, mirror), text, headers);
    if ('lookUp' in artifact) return artifact.lookUp(readText);
    const { url, checksumsUrl } = artifact;
    const digestIn = async (body: Readable): Promise<string> => publishedDigest(await text(body), basename(url));
    return { url, sha256: await this.read(locate(checksumsUrl, mirror), digestIn) };
  }

  private async download({ url, sha256, headers }: Publication, path: string): Promise<void> {
    const source = locate(url, this.options.mirror);
    await makeAtomically(path, async (draft) => {
      const save = (body: Readable): Promise<void> =>
        pipeline(body, createWriteStream(draft), { signal: this.run.signal });
      await this.read(source, save, headers);
      const actual = await digestOf(draft);
      if (actual === sha256) return;
      throw new Error(
        `${source} has the SHA-256 ${actual ?? ''}, but its checksum file says ${sha256}. ` +
          'It was not used. Check the mirror or proxy, and run again.',
      );
    });
  }

  private async read<T>(location: string, consume: (body: Readable) => Promise<T>, headers?: Headers): Promise<T> {
    const { signal, timeoutMs } = this.run;
    for (let attempt = 0; ; attempt += 1) {
      try {
        return await readSource(location, { headers, timeoutMs, signal }, consume);
      } catch (error) {
        signal.throwIfAborted();
        const pauseMs =
          error instanceof PermanentError || hasCode(error, 'ENOENT') ? undefined : RETRY_PAUSES_MS[attempt];
        if (pauseMs === undefined) {
          const advice = 'Check the version, and that the runner can reach that source, or set mirror.';
          throw new Error(`cannot get ${location}: ${messageOf(error)}. ${advice}`, { cause: error });
        }
        await pause(this.run, pauseMs);
      }
    }
  }
}

/** Reads sha256sum's format, or a lone digest. The whole name must match: "k3s" is not "k3s-arm64". */
export function publishedDigest(checksums: string, fileName: string): string {
  for (const line of checksums.split('\n')) {
    const [, digest, name = fileName] = /^([0-9a-f]{64})(?:\s+\*?(\S+))?$/i.exec(line.trim()) ?? [];
    if (digest && basename(name) === fileName) return digest.toLowerCase();
  }
  throw new PermanentError(`it lists no digest for ${fileName}`);
}

async function digestOf(path: string): Promise<string | undefined> {
  if (!existsSync(path)) return undefined;
  const hash = createHash('sha256');
  await pipeline(createReadStream(path, { highWaterMark: 1 << 20 }), hash);
  return hash.digest('hex');
}

import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { hasCode, messageOf } from '../errors.ts';
import { makeAtomically } from '../files.ts';
import type { Run } from '../run.ts';
import { pause, within } from '../wait.ts';
import { locate, NotThere, open } from './source.ts';

const RETRY_PAUSES_MS = [1000, 3000, 9000];

/** A file that upstream publishes, with the file that lists its SHA-256. */
export interface Artifact {
  readonly name: string;
  readonly version: string;
  readonly platform: string;
  readonly url: string;
  readonly checksumsUrl: string;
}

export interface VerifiedFile {
  readonly path: string;
  readonly sha256: string;
}

/** A cache that outlives the runner's disk. It never throws: a run does not depend on it. */
export interface RemoteCache {
  restore(path: string, key: string): Promise<void>;
  save(path: string, key: string): Promise<void>;
}

export interface DownloadOptions {
  readonly folder: string;
  readonly mirror: string | undefined;
  readonly remoteCache: RemoteCache | undefined;
}

/** Gets each artifact once, and hands out only what matches its published digest. */
export class Downloads {
  private readonly run: Run;
  private readonly options: DownloadOptions;
  private readonly started = new Map<string, Promise<VerifiedFile>>();

  constructor(run: Run, options: DownloadOptions) {
    this.run = run;
    this.options = options;
  }

  folderOf({ name, version, platform }: Artifact): string {
    return join(this.options.folder, name, version, platform);
  }

  get(artifact: Artifact): Promise<VerifiedFile> {
    const getting =
      this.started.get(artifact.url) ??
      this.run.progress.during(artifact.name, `getting ${artifact.version}`, () => this.obtain(artifact));
    this.started.set(artifact.url, getting);
    return getting;
  }

  private async obtain(artifact: Artifact): Promise<VerifiedFile> {
    const path = join(this.folderOf(artifact), basename(artifact.url));
    const digestPath = `${path}.sha256`;
    const noted = existsSync(digestPath) ? await readFile(digestPath, 'utf8') : undefined;
    if (noted !== undefined && noted === (await digestOf(path))) return { path, sha256: noted };

    const sha256 = await this.read(artifact.checksumsUrl, async (body) =>
      publishedDigest(await text(body), basename(artifact.url)),
    );
    const cacheKey = `homelab-k8s-${artifact.name}-${sha256}`;
    await this.options.remoteCache?.restore(path, cacheKey);
    if ((await digestOf(path)) !== sha256) {
      await this.download(artifact.url, { path, sha256 });
      this.run.progress.say(
        artifact.name,
        `downloaded ${artifact.version} for ${artifact.platform}; its digest matches`,
      );
      await this.options.remoteCache?.save(path, cacheKey);
    }
    await makeAtomically(digestPath, (draft) => writeFile(draft, sha256));
    return { path, sha256 };
  }

  private async download(url: string, { path, sha256 }: VerifiedFile): Promise<void> {
    await makeAtomically(path, async (draft) => {
      await this.read(url, (body) => pipeline(body, createWriteStream(draft), { signal: this.run.signal }));
      const actual = await digestOf(draft);
      if (actual === sha256) return;
      throw new Error(
        `${locate(url, this.options.mirror)} has the SHA-256 ${actual ?? ''}, but its checksum file says ${sha256}. ` +
          'It was not used. Check the mirror or proxy, and run again.',
      );
    });
  }

  private async read<T>(url: string, consume: (body: Readable) => Promise<T>): Promise<T> {
    const { signal, timeoutMs } = this.run;
    const location = locate(url, this.options.mirror);
    for (let attempt = 0; ; attempt += 1) {
      try {
        return await within(timeoutMs, signal, open(location).then(consume));
      } catch (error) {
        signal.throwIfAborted();
        const pauseMs = error instanceof NotThere || hasCode(error, 'ENOENT') ? undefined : RETRY_PAUSES_MS[attempt];
        if (pauseMs === undefined) {
          const advice = 'Check the version, and that the runner can reach that source; mirror names another.';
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
  throw new NotThere(`it lists no digest for ${fileName}`);
}

async function digestOf(path: string): Promise<string | undefined> {
  if (!existsSync(path)) return undefined;
  const hash = createHash('sha256');
  await pipeline(createReadStream(path, { highWaterMark: 1 << 20 }), hash);
  return hash.digest('hex');
}

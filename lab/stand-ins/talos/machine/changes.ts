import { isDeepStrictEqual } from 'node:util';
import { unixTime } from '../../shared/files.ts';

/** Wraps `work` so that it is skipped while its argument equals that of the last successful call. */
export function onChange<T>(work: (value: T) => unknown): (value: T) => Promise<void> {
  let done: { value: T } | undefined;
  return async (value) => {
    if (done && isDeepStrictEqual(done.value, value)) return;
    await work(value);
    done = { value };
  };
}

interface Revision {
  version: string;
  created: { seconds: number };
  updated: { seconds: number };
}

/** Gives each resource a version, which grows whenever `of` sees a changed spec. */
export class Revisions {
  readonly #known = new Map<string, { content: string; revision: Revision }>();

  of(key: string, spec: unknown): Revision {
    const content = JSON.stringify(spec);
    const last = this.#known.get(key);
    if (last?.content === content) return last.revision;
    const updated = { seconds: unixTime() };
    const version = String(Number(last?.revision.version ?? 0) + 1);
    const revision = { version, created: last?.revision.created ?? updated, updated };
    this.#known.set(key, { content, revision });
    return revision;
  }
}

import * as core from '@actions/core';
import type { RemoteCache } from '../system/downloads/downloads.ts';
import { messageOf } from '../system/errors.ts';
import { within } from '../system/wait.ts';

const CACHE_TIMEOUT_MS = 120_000;

type CacheLibrary = typeof import('@actions/cache');

async function tryCache(
  doing: string,
  signal: AbortSignal,
  use: (cache: CacheLibrary) => Promise<unknown>,
): Promise<void> {
  try {
    // The package is large, and a runner that keeps its tool cache never needs it.
    const cache = await import('@actions/cache');
    if (cache.isFeatureAvailable()) await within(CACHE_TIMEOUT_MS, signal, use(cache));
  } catch (error) {
    if (!signal.aborted) core.warning(`GitHub's cache could not ${doing}: ${messageOf(error)}`);
  }
}

/** GitHub's cache, for runners that start empty. It is given single downloaded files, and never state or a secret. */
export const githubCache: RemoteCache = {
  restore: (path, key, signal) => tryCache(`restore ${key}`, signal, (cache) => cache.restoreCache([path], key)),
  save: (path, key, signal) => tryCache(`save ${key}`, signal, (cache) => cache.saveCache([path], key)),
};

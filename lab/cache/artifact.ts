import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { cacheFolder, labFolder } from '../places.ts';
import { stopPrograms } from '../programs.ts';
import { withProgress } from './progress.ts';

/** A folder in the cache. Its name has a hash of all inputs of its build. */
export interface Artifact {
  name: string;
  folder: string;
  needs: Artifact[];
  build: (folder: string) => Promise<unknown>;
}

interface Recipe {
  name: string;
  /** Versions and other values that the build reads. */
  values?: string[];
  /** Files and folders that the build reads, relative to lab/. */
  sources?: string[];
  needs?: Artifact[];
  build: Artifact['build'];
}

function contentOf(path: string): string[] {
  if (!statSync(path).isDirectory()) return [readFileSync(path, 'utf8')];
  return readdirSync(path)
    .sort()
    .flatMap((entry) => [entry, ...contentOf(`${path}/${entry}`)]);
}

export function artifact({ name, values = [], sources = [], needs = [], build }: Recipe): Artifact {
  const inputs = [
    // White space is ignored, so that reformatting a recipe causes no rebuild.
    build.toString().replace(/\s/g, ''),
    values,
    sources.map((source) => contentOf(`${labFolder}/${source}`)),
    needs.map((need) => need.folder),
  ];
  const key = createHash('sha256').update(JSON.stringify(inputs)).digest('hex').slice(0, 12);
  return { name, folder: `${cacheFolder}/${name}-${key}`, needs, build };
}

const builds = new Map<string, Promise<void>>();

// Conda environments cannot be moved, so a build happens in place and counts only once its marker exists.
async function buildUnlessCached({ name, folder, needs, build }: Artifact): Promise<void> {
  if (existsSync(`${folder}.complete`) && existsSync(folder)) return;
  await Promise.all(needs.map(provide));
  await withProgress(name, async () => {
    await rm(`${folder}.complete`, { force: true });
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder);
    await build(folder);
    await writeFile(`${folder}.complete`, '');
  });
}

/** Builds the artifact and what it needs, each once and as early as possible. */
export function provide(wanted: Artifact): Promise<void> {
  const build = builds.get(wanted.folder) ?? buildUnlessCached(wanted);
  builds.set(wanted.folder, build);
  return build;
}

/** The first failure ends the other builds. */
export async function provideAll(wanted: Artifact[]): Promise<void> {
  try {
    await Promise.all(wanted.map(provide));
  } catch (error) {
    stopPrograms();
    throw error;
  }
}

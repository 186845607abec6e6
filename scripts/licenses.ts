// The licence texts of the packages that a bundle contains.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** `sources` are the bundled files, relative to `root`. */
export function licensesOf(root: string, sources: readonly string[]): string {
  const folders = new Set(sources.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const entries = new Set([...folders].map((folder) => licenseOf(join(root, folder))));
  return [...entries].sort().join('\n');
}

function licenseOf(folder: string): string {
  const read = (file: string): string => readFileSync(join(folder, file), 'utf8').trim();
  const { name, license } = JSON.parse(read('package.json')) as { name: string; license?: string };
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  return `${[name, license ?? [], files.sort().map(read)].flat().join('\n')}\n`;
}

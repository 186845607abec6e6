// webpack numbers a chunk after its root modules, and among Pulumi's, which import each other, it picks those by chance.
// Named after all their modules instead, the chunks of two builds are the same.
import { sha256 } from '../src/system/text.ts';

/** The text of each file of a bundle, by its name. */
export type Bundle = ReadonlyMap<string, string>;

const CHUNK_FILE = /^\d+(?=\.index\.js$)/;
const MODULE_HEADING = /^\/\*\*\*\/ \d+:$/gm;
// All that stands in these places, so that a form which is not known here stops the build.
const CHUNK_NUMBERS = /(?<=^exports\.id = |^exports\.ids = \[|_require__\.e\()(?:\/\* import\(\) \*\/ )?([^;\])]+)/gm;

export function withStableChunkNames(bundle: Bundle): Bundle {
  const nameOf = (number: string): string => {
    const modules = bundle.get(`${number}.index.js`)?.match(MODULE_HEADING);
    if (!modules) throw new Error(`the bundle has no chunk ${number} with modules in it`);
    return sha256(modules.join()).slice(0, 8);
  };
  const renamed = (_whole: string, numbers: string): string =>
    numbers.replace(/[^,]+/g, (number) => `"${nameOf(number)}"`);
  return new Map(
    [...bundle].map(([file, text]) => [file.replace(CHUNK_FILE, nameOf), text.replace(CHUNK_NUMBERS, renamed)]),
  );
}

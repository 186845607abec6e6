// Reads the settings file, and remembers which line each key is on.
import { closeSync, openSync, readSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { pathToFileURL } from 'node:url';
import { isRecord } from '../system/collections.ts';
import { hasCode, messageOf, Refusal, type Problem } from '../system/errors.ts';
import { isKubeData } from '../system/fields.ts';
import { decodeText } from '../system/text.ts';
import { BadYaml, readYaml, type YamlLimits, type YamlText } from '../system/yaml-text.ts';
import { LIMITS } from './schema.ts';

export interface SettingsFile extends Pick<YamlText, 'lineOf' | 'sources'> {
  readonly name: string;
  readonly content: Readonly<Record<string, unknown>>;
}

const YAML_LIMITS: YamlLimits = {
  depth: LIMITS.depth,
  aliases: LIMITS.aliases,
  // No other setting's list may be longer than that of the nodes.
  entries: (key = '') => (key === 'manifests' || key.startsWith('x-') ? Infinity : LIMITS.nodes),
};

export function resolvePath(folder: string, path: string): string {
  return resolve(folder, path.replace(/^~(?=\/|$)/, homedir()));
}

/** Pulumi runs in a folder of its own, so a relative path must be made absolute first. */
export function backendUrl(backend: string, folder: string): string {
  const [, scheme = 'file', place = '', query = ''] = /^(?:(\w+):\/\/)?([^?]*)(\?.*)?$/.exec(backend) ?? [];
  if (scheme !== 'file') return backend;
  // Unlike decodeURIComponent, `unescape` accepts a "%" that begins no escape sequence.
  const path = backend.startsWith('file:') ? unescape(place) : place;
  return pathToFileURL(resolvePath(folder, path)).href + query;
}

/** Reads no further than the limit, so that an endless pipe or device cannot hang the run. */
export function readText(path: string, limit = LIMITS.fileBytes): string {
  const buffer = Buffer.allocUnsafe(limit + 1);
  let size = 0;
  try {
    const descriptor = openSync(path, 'r');
    try {
      for (let read = -1; read !== 0 && size < buffer.length; size += read) {
        read = readSync(descriptor, buffer, size, buffer.length - size, null);
      }
    } finally {
      closeSync(descriptor);
    }
    if (size > limit) throw new Error(`it is larger than the limit of ${limit / 1024 ** 2} MiB`);
    return decodeText(buffer.subarray(0, size));
  } catch (error) {
    throw new Error(hasCode(error, 'ENOENT') ? 'there is no such file' : messageOf(error), { cause: error });
  }
}

/** The subject of a problem, with its file and line. */
export type Place = Omit<Problem, 'message'>;

export function placeIn(file: string, line?: number): Place {
  return line === undefined ? { subject: file, file } : { subject: `${file}:${line}`, file, line };
}

export function parseSettingsFile(name: string, text: string): SettingsFile {
  try {
    const { content: written, warnings, ...places } = readYaml(text, YAML_LIMITS, isKubeData);
    const content = written ?? {};
    if (warnings.length > 0) throw new BadYaml(warnings);
    if (!isRecord(content)) {
      throw new BadYaml([{ line: 1, message: 'expected keys and values, such as "control-planes: …"' }]);
    }
    return { name, content, ...places };
  } catch (error) {
    if (!(error instanceof BadYaml)) throw error;
    throw new Refusal(
      error.faults.slice(0, LIMITS.problems).map(({ line, message }) => ({ ...placeIn(name, line), message })),
    );
  }
}

// Reads the files and folders under `manifests` into the objects that they hold.
import { readdirSync, statSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { isKubeObject } from '../cluster/api/objects.ts';
import { isRecord } from '../system/collections.ts';
import { hasCode, messageOf } from '../system/errors.ts';
import { isOff, issue, type Issue } from '../system/fields.ts';
import { parseKubeYaml } from '../system/kube-yaml.ts';
import { BadYaml } from '../system/yaml-text.ts';
import { placeIn, readText, resolvePath } from './file.ts';

// An operator's whole install manifest, with its CRDs, runs to several megabytes.
const LARGEST_FILE_BYTES = 16 * 1024 * 1024;

/** An entry is a path, the text of a file that a reference has read, or an object written in place. */
export function readManifests(given: unknown, folder: string): { value: unknown; issues: Issue[] } {
  if (given === undefined) return { value: undefined, issues: [] };
  if (isOff(given)) return { value: [], issues: [] };
  const issues: Issue[] = [];
  const value = [given].flat().flatMap((entry: unknown, index) => {
    try {
      return typeof entry === 'string' ? objectsOf(entry, folder) : [entry];
    } catch (error) {
      // A secret that is mistaken for a path causes ENAMETOOLONG, whose message would print the secret.
      const isMissing = hasCode(error, 'ENOENT') || hasCode(error, 'ENAMETOOLONG');
      issues.push(issue(['manifests', index], isMissing ? 'there is no such file or folder' : messageOf(error)));
      return [];
    }
  });
  return { value, issues };
}

function objectsOf(entry: string, folder: string): unknown[] {
  const read = (path: string): unknown[] => objectsIn(readText(path, LARGEST_FILE_BYTES), relative(folder, path));
  const objects = /\n|^\s*\{/.test(entry)
    ? objectsIn(entry, 'the text')
    : filesAt(resolvePath(folder, entry)).flatMap(read);
  // An empty entry is more likely a failed checkout or build than a request to delete all its objects.
  if (objects.length === 0) throw new Error('it holds no object; take it off the list to remove those that it held');
  return objects;
}

function filesAt(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' }).filter((name) =>
    /\.(ya?ml|json)$/i.test(name),
  );
  return names.sort().map((name) => join(path, name));
}

function objectsIn(text: string, name: string): unknown[] {
  if (/^kustomization\.ya?ml$/.test(basename(name))) {
    throw new Error(`${name} needs Kustomize; list plain files, or leave it to Flux`);
  }
  try {
    return parseKubeYaml(text).flatMap((document) => {
      if (document.faults.length > 0) throw new BadYaml(document.faults);
      const content = document.toJS();
      const items = content === null ? [] : itemsOf(content);
      if (items.every(isKubeObject)) return items;
      const message = 'expected a Kubernetes object, with apiVersion, kind and metadata.name';
      throw new BadYaml([{ line: document.line, message }]);
    });
  } catch (error) {
    const [fault] = error instanceof BadYaml ? error.faults : [];
    if (!fault) throw error;
    throw new Error(`${placeIn(name, fault.line).subject}: ${fault.message}`, { cause: error });
  }
}

/** The items of a list such as a ConfigMapList may leave out their kind, as they do in the API's answers. */
function itemsOf(content: unknown): unknown[] {
  if (!isRecord(content) || !Array.isArray(content.items) || !/List$/.test(String(content.kind))) return [content];
  const inherited = { apiVersion: content.apiVersion, kind: String(content.kind).replace(/List$/, '') || undefined };
  return content.items.flatMap((item: unknown) =>
    itemsOf(isRecord(item) && !item.kind ? { ...inherited, ...item } : item),
  );
}

// Registers the settings' secrets with the redactor, and the referenced values that may be secrets.
import { unescape } from 'node:querystring';
import { isRecord } from '../system/collections.ts';
import { isHelmValues, isInsideKubeData, isKubeData, type Issue, type Path } from '../system/fields.ts';
import { loginsIn, type Redactor } from '../system/redaction.ts';
import { entries } from './entry-keys.ts';
import type { RawSetting } from './collect.ts';
import { readManifests } from './manifests.ts';
import { isSecretPath, settingKeys, type PartialSettings, type Settings } from './schema.ts';

// Redacting a shorter value everywhere would garble other text, and the gaps would reveal the value.
const SHORTEST_IN_TEXT = 4;
// A shorter value in a values file or manifest is probably an ordinary word, such as "default".
const SHORTEST_UNUSUAL = 8;
const LITERALS = ['true', 'false', 'null'];
const OBJECT_IDENTITY = ['apiVersion', 'kind', 'metadata.name', 'metadata.namespace'];

/** A chart's values, an object or a hook's script, with its path in the settings as they were written. */
interface Content {
  readonly path: Path;
  readonly data: unknown;
}

function* leavesOf(value: unknown, path: Path = []): Generator<[Path, unknown]> {
  if (!isRecord(value) && !Array.isArray(value)) yield [path, value];
  else for (const [key, item] of Object.entries(value)) yield* leavesOf(item, [...path, key]);
}

const startsWith = (path: Path, start: Path): boolean =>
  start.every((part, index) => String(part) === String(path[index]));

/** A list of one may be written without brackets. This adds the index that its paths then lack. */
function withIndex(path: Path): Path {
  const depth = path[0] === 'hooks' ? 2 : path[0] === 'charts' || path[0] === 'manifests' ? 1 : Infinity;
  return typeof path[depth] === 'string' ? path.toSpliced(depth, 0, 0) : path;
}

function valuesIn(value: unknown, path: Path): Content[] {
  if (isHelmValues(path)) return [{ path, data: value }];
  if (typeof value !== 'object' || value === null || path.length === 3) return [];
  return Object.entries(value).flatMap(([key, item]) => valuesIn(item, [...path, key]));
}

function contentsOf(key: string, settings: PartialSettings, source: RawSetting, filled: unknown): Content[] {
  if (key === 'hooks') {
    return Object.entries(settings.hooks ?? {}).flatMap(([when, hooks]) =>
      hooks.map(({ run }, index) => ({ path: [key, when, index, 'run'], data: run })),
    );
  }
  if (key !== 'manifests') return valuesIn(settings[key as keyof Settings], [key]);
  // One entry may hold many objects, so the parsed list does not show which entry an object came from.
  return [filled].flat().flatMap((entry, index) => {
    const path = [key, index];
    if (!source.referencedAt.some((at) => startsWith(path, withIndex(at).slice(0, 2)))) return [];
    return [readManifests([entry], source.folder).value].flat().map((data) => ({ path, data }));
  });
}

/** Names that reports and `confirm` need. They are not redacted, even if a chart's values repeat one. */
function publicNames(settings: PartialSettings): Set<unknown> {
  const nodes = [...(settings['control-planes'] ?? []), ...(settings.workers ?? [])];
  return new Set([
    ...Object.keys(settingKeys),
    ...LITERALS,
    settings['cluster-name'],
    settings['api-vip']?.address,
    ...(settings['api-names'] ?? []),
    ...nodes.flatMap(({ name, address }) => [name, address].flat()),
    ...(settings.charts ?? []).map(({ name }) => name),
  ]);
}

/** `filled` has each setting as it was given, with its references read. */
export function registerSecrets(
  settings: PartialSettings,
  given: ReadonlyMap<string, RawSetting>,
  filled: ReadonlyMap<string, unknown>,
  redactor: Redactor,
): void {
  const names = publicNames(settings);
  const hideInText = (value: unknown, isUnusual = true): void => {
    const text = String(value);
    if (text.trim().length < SHORTEST_IN_TEXT || names.has(text.trim())) return;
    if (isUnusual) redactor.addWord(text);
    else redactor.addQuoted(text);
  };

  for (const [path, value] of leavesOf(settings)) {
    if (!isSecretPath(path) || (typeof value !== 'string' && typeof value !== 'number')) continue;
    if (path[0] === 'secrets') hideInText(value);
    else redactor.add(String(value));
    for (const part of entries.flatMap((entry) => entry.secretParts?.(path, String(value)) ?? [])) redactor.add(part);
  }

  const stackOutputs = [...given.values()].map((source) => source.stackOutputs);
  for (const [, value] of leavesOf([...filled.values(), stackOutputs])) {
    for (const login of typeof value === 'string' ? loginsIn(value).flatMap(spellingsOfLogin) : []) {
      redactor.addWord(login);
      if (login.includes(':')) hideInText(login.slice(login.indexOf(':') + 1));
    }
  }

  for (const [key, source] of given) {
    const references = source.referencedAt.map(withIndex);
    if (references.length === 0) continue;
    for (const content of contentsOf(key, settings, source, filled.get(key))) {
      const isWholeFile = key !== 'hooks' && references.some((at) => startsWith(content.path, at));
      for (const [path, value] of leavesOf(content.data)) {
        const isDirect = !isWholeFile && references.some((at) => startsWith([...content.path, ...path], at));
        if (!isDirect && !(isWholeFile && mayBeSecret(key, path, value))) continue;
        redactor.addPlace(path, value);
        const isNamedSecret = /pass|secret|token|key$/i.test(String(path.at(-1)));
        hideInText(value, isDirect || isNamedSecret || String(value).length >= SHORTEST_UNUSUAL);
      }
    }
  }
}

/** A referenced file's booleans and small numbers are not redacted, so that `render` shows how the file was read. */
function mayBeSecret(key: string, path: Path, value: unknown): boolean {
  if (typeof value === 'number') return Math.abs(value) >= 1000;
  return typeof value === 'string' && !(key === 'manifests' && OBJECT_IDENTITY.includes(path.join('.')));
}

/** A URL's login as it is written, as it is sent, and as Node's URL encodes it. */
function spellingsOfLogin(login: string): string[] {
  const url = new URL('https://host');
  const [user = '', ...password] = login.split(':');
  Object.assign(url, { username: user, password: password.join(':') });
  return [login, unescape(login), [url.username, url.password].filter(Boolean).join(':')];
}

/** A message may quote the start of a wrong value. The redactor would not recognise that, so it is cut off. */
export function withoutReferencedValue({ path, message }: Issue, source: RawSetting | undefined): Issue {
  const isPrivate = path[0] === 'hooks' || path[0] === 'secrets' || isKubeData(path) || isInsideKubeData(path);
  const isReferenced = source?.referencedAt.some(
    (at) => path[0] === 'manifests' || startsWith(withIndex(path), withIndex(at)),
  );
  return { path, message: isPrivate && isReferenced ? message.replace(/, not ["\d-].*/s, '') : message };
}

// The building blocks of the settings schema. Each takes a value as YAML gives it, and as the text of an input.
import { parseDocument, visit } from 'yaml';
import { z } from 'zod';
import { isRecord } from './collections.ts';
import { checkCron } from './cron.ts';
import { messageOf } from './errors.ts';
import { readHelmValues } from './kube-yaml.ts';
import { withoutLogins } from './redaction.ts';
import { BadYaml, keepNumberAsWritten, readYaml, WIDE_LIMITS, type YamlText } from './yaml-text.ts';

/** A key's place in the settings, such as ['workers', 0, 'name']. */
export type Path = readonly PropertyKey[];

/** A path as messages give it, such as workers[0].name. */
export function formatPath(path: Path): string {
  return path
    .map((part, index) => (typeof part === 'number' ? `[${part}]` : `${index > 0 ? '.' : ''}${String(part)}`))
    .join('');
}

/** Something wrong with a setting. */
export interface Issue {
  readonly path: Path;
  readonly message: string;
}

/** What a check finds. Most checks are generators, which yield each issue. */
export type Issues = Iterable<Issue>;

export const issue = (path: Path, message: string): Issue => ({ path, message });

/** Whether this is the path of a chart's values, from the top of the settings or of a part that is given as text. */
export function isHelmValues(path: Path): boolean {
  return /^(([\w-]+\.)?(\d+\.)?|proxmox\.(csi|cloud-controller)\.)values$/.test(path.map(String).join('.'));
}

const isIndex = (part: PropertyKey | undefined): boolean => typeof part === 'number';

/** Whether a map at this path of the settings is a chart's values, or an object under `manifests`. */
export function isKubeData(path: Path): boolean {
  if (path[0] === 'manifests') return path.length === 1 || (path.length === 2 && isIndex(path[1]));
  return path.length > 1 && isHelmValues(path);
}

/** Whether the path leads into such a map, and not just to it. */
export function isInsideKubeData(path: Path): boolean {
  if (path[0] === 'manifests') return path.length > (isIndex(path[1]) ? 2 : 1);
  return [2, 3].some((length) => path.length > length && isHelmValues(path.slice(0, length)));
}

const TRUE = /^(true|yes|on)$/i;
const FALSE = /^(false|no|off)$/i;
// The hyphen of 192.0.2.50 - 192.0.2.99.
const HYPHEN_OF_RANGE = /(?<=\.\d{1,3}|:[\da-f]{1,4}) *[-–] *(?=\d{1,3}\.\d|[\da-f]{1,4}:)/gi;

function scalarText(value: unknown): unknown {
  return typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
}

/** Removes one pair of quotes around the whole text. Those of `"$a" or "$b"` are not such a pair, and stay. */
export function unquote(text: string): string {
  return text.trim().replace(/^"([^"]*)"$|^'([^']*)'$/, '$1$2');
}

function withoutComments(text: string): string {
  return text.replace(/(?<=^|[\s,])#.*/g, '');
}

/** Strips what people leave around a value: spaces, quotes, comments and a final comma. */
export function bare(text: string): string {
  const core = (outer: string): string => withoutComments(outer).trim().replace(/,$/, '').trim();
  return core(unquote(core(unquote(text)).replace(/^[“‘](.*)[”’]$/s, '$1')));
}

/** Tries the text as written before stripping it, since a path may hold a "#" or end in a comma. */
function leniently<T>(read: (text: string) => T, text: string): T {
  let failure: unknown;
  for (const spelling of new Set([unquote(text), withPlainScheme(bare(text)) || unquote(text)])) {
    try {
      return read(spelling);
    } catch (error) {
      // Stripping comments shifts line numbers, so a text of several lines keeps its first error.
      if (failure === undefined || !text.trim().includes('\n')) failure = error;
    }
  }
  throw failure;
}

export function withPlainScheme(text: string): string {
  return text.replace(/^\w+:\/\//, (scheme) => scheme.toLowerCase());
}

/** Makes a function a step of a schema. What the function throws is the message that the user reads. */
export function reporting<In, Out>(step: (value: In) => Out): (value: In, context: z.RefinementCtx) => Out {
  return (value, context) => {
    try {
      return step(value);
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error) });
      return z.NEVER;
    }
  };
}

/** Text exactly as given. */
export const verbatim = z.preprocess(scalarText, z.string());

/** Text that `parse` turns into a value. What `parse` throws is the message that the user reads. */
export function parsed<T>(parse: (text: string) => T): z.ZodType<T> {
  return verbatim.transform(reporting((text) => leniently(parse, text)));
}

export function unexpected(expected: string, given: string): Error {
  // Logins are removed first, because the redactor would not recognise a truncated password.
  const text = withoutLogins(given);
  return new Error(`expected ${expected}, not ${JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text)}`);
}

export function matching(pattern: RegExp, expected: string): (text: string) => string {
  return (text) => {
    if (!pattern.test(text)) throw unexpected(expected, text);
    return text;
  };
}

export function integer(min: number, max: number): z.ZodType<number> {
  return parsed((text) => {
    const isInRange = /^(0|[1-9]\d*)$/.test(text) && Number(text) >= min && Number(text) <= max;
    if (!isInRange) throw unexpected(`a number from ${min} to ${max}`, text);
    return Number(text);
  });
}

export const count = integer(1, 99);

export const cronSchedule = parsed((text) =>
  checkCron(matching(/^(\S+ +){4}\S+$/, 'a cron schedule of five fields')(text)),
);

export function isOff(value: unknown): boolean {
  return value === false || (typeof value === 'string' && FALSE.test(bare(value)));
}

/** True for yes and on, false for no and off. Other values pass as they are. */
export function switched(value: unknown): unknown {
  const word = typeof value === 'string' ? unquote(value) : '';
  return FALSE.test(word) ? false : TRUE.test(word) ? true : value;
}

function isOn(value: unknown): boolean {
  return value === true || (typeof value === 'string' && TRUE.test(bare(value)));
}

export const flag = z.preprocess((value) => (isOff(value) ? false : isOn(value) || value), z.boolean());

export function oneOf<const T extends readonly string[]>(choices: T): z.ZodType<T[number]> {
  return z.preprocess((value) => (typeof value === 'string' ? bare(value).toLowerCase() : value), z.enum(choices));
}

/** Normalises line ends and strips the final ones, which a file or a paste adds. Nothing else is changed. */
export const secret = verbatim
  .transform((text) => text.replace(/\r\n?/g, '\n').replace(/(?<!\n)\n+$/, ''))
  .meta({ secret: true });

export function optionalSecret(description: string, schema: z.ZodType<string> = secret): z.ZodOptional<typeof schema> {
  return schema.optional().meta({ secret: true, description });
}

/** Parses YAML or JSON that a program wrote. Other values, and text that is neither, pass as they are. */
export function structured(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  try {
    const document = parseDocument(value, { logLevel: 'error', merge: true });
    if (document.errors.length > 0) return value;
    visit(document, { Scalar: (_key, scalar) => keepNumberAsWritten(scalar) });
    const content: unknown = document.toJS();
    return typeof content === 'object' && content !== null ? content : value;
  } catch {
    return value;
  }
}

/** Parses YAML that a person wrote, in an input or a referenced file. Throws BadYaml. */
function readEmbedded(text: string, maxEntries = Infinity): YamlText {
  const entries = (key: string | undefined): number => (key === undefined ? maxEntries : Infinity);
  return readYaml(unwrapped(text), { ...WIDE_LIMITS, entries }, isHelmValues);
}

/** Ignores errors in the YAML, which are reported later, when the setting is checked. */
export function embeddedOrNothing(text: string): YamlText | undefined {
  try {
    return readEmbedded(text);
  } catch {
    return undefined;
  }
}

/** A list or keys in brackets, without the quotes around them or a comma and a comment after them. */
function unwrapped(text: string): string {
  const inner = unquote(text.trim().replace(/(?<=[\]}]["']?),?([ \t]+#[^\n"'\]}]*)?$/, ''));
  return /^(\[.*\]|\{.*\})$/s.test(inner) ? inner : text;
}

/** The keys or the list that a text holds. Throws BadYaml. */
function collectionIn(text: string, maxEntries?: number): object | undefined {
  const { content } = readEmbedded(text, maxEntries);
  return typeof content === 'object' && content !== null ? content : undefined;
}

/** A step before a schema of keys and values, which may arrive as text. Other values pass as they are. */
export const embedded = reporting((value: unknown) =>
  typeof value === 'string' ? (collectionIn(value) ?? value) : value,
);

/** A step before the schema of Helm values, which may arrive as the text of a values file. */
export const embeddedHelmValues = reporting((value: unknown) =>
  typeof value === 'string' ? readHelmValues(unwrapped(value)) : value,
);

/** A list, or one item without brackets. Unlike `listOf`, it never splits a text. */
export function oneOrMany<T>(item: z.ZodType<T>, limit: number): z.ZodType<T[]> {
  return z.preprocess((value) => [value].flat(), z.array(item).max(limit));
}

/** A list, or one text that separates its items by commas, spaces or lines, or holds a YAML or JSON list. */
export function listOf<T>(item: z.ZodType<T>, limit: number): z.ZodType<T[]> {
  const split = (value: unknown): unknown => {
    if (value === undefined) return value;
    if (isOff(value)) return [];
    const items = typeof value === 'string' ? itemsIn(value, limit) : [value].flat();
    // Checked here, so that a huge list is refused before its items are parsed.
    if (items.length > limit) throw new Error(`expected at most ${limit} entries`);
    return items;
  };
  return z.preprocess(reporting(split), z.array(item).max(limit)).meta({ shortForms: ['string'] });
}

function itemsIn(text: string, limit: number): unknown[] {
  const code = withoutComments(text).trim();
  try {
    const content = /^(["']?\[|- )/.test(code) ? collectionIn(text, limit) : undefined;
    if (Array.isArray(content)) return content;
  } catch (error) {
    // This list starts with a bracket, but is not YAML: [2001:db8::1]:22, [2001:db8::2]:22
    if (!(error instanceof BadYaml) || !/^["']?\[[\da-f:.]+\]/i.test(code)) throw error;
  }
  const words = wordsIn(code);
  if (words.length === 0) throw new Error('expected at least one entry, or [] for none');
  return words;
}

export function wordsIn(text: string): string[] {
  const joined = withoutComments(text).replace(HYPHEN_OF_RANGE, '-').replaceAll(' = ', '=');
  const words = joined.match(/[^\s,]+/g) ?? [];
  return words.map((word) => word.replace(/^["'“‘]|["'”’]$/g, '')).filter((word) => word !== '');
}

/** Keys and values, or a short text that `expand` turns into them. */
export function shorthand<T>(long: z.ZodType<T>, expand: (text: string) => unknown): z.ZodType<T> {
  const toLong = (given: unknown): unknown => {
    const value = scalarText(given);
    return typeof value === 'string' ? (keysIn(value) ?? leniently(expand, value)) : value;
  };
  return z.preprocess(reporting(toLong), long).meta({ shortForms: ['string'] });
}

/** A script may begin with a brace too, so text that is not YAML is no error here. */
function keysIn(text: string): unknown {
  const content = text.trim().startsWith('{') ? embeddedOrNothing(text)?.content : undefined;
  return typeof content === 'object' ? content : undefined;
}

/** Known keys only. A key with nothing after its colon counts as not given. */
export function section<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape, z.core.$strict>>> {
  return z.preprocess((given, context) => {
    const value = embedded(given, context);
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).filter(([key, entry]) => entry !== null || !(key in shape)));
  }, z.strictObject(shape));
}

/** A setting that may also be false, which gives null. Absent stays undefined. */
export function orOff<T>(schema: z.ZodType<T>, description: string): z.ZodOptional<z.ZodType<T | null>> {
  const { secret, shortForms = [] } = (schema.meta() ?? {}) as { secret?: boolean; shortForms?: string[] };
  return z
    .preprocess((value) => (isOff(value) ? null : value), schema.nullable())
    .optional()
    .meta({ description, secret, shortForms: [...shortForms, 'boolean'] });
}

/** Keys and values, or just true for the defaults. */
export function options<Shape extends z.ZodRawShape>(shape: Shape): ReturnType<typeof section<Shape>> {
  return z.preprocess((value) => (isOn(value) ? {} : value), section(shape));
}

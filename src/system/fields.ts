// The building blocks of the settings schema. Each takes a value as YAML gives it, and as the text of an input.
import { parseDocument, visit, type Scalar } from 'yaml';
import { z } from 'zod';
import { isRecord } from './collections.ts';
import { messageOf } from './errors.ts';

/** A key's place in the settings, such as ['workers', 0, 'name']. */
export type Path = readonly PropertyKey[];

/** Something wrong with a setting. */
export interface Issue {
  readonly path: Path;
  readonly message: string;
}

export function issue(path: Path, wrong: unknown, message: string): Issue[] {
  return wrong ? [{ path, message }] : [];
}

const TRUE = /^(true|yes|on)$/i;
const FALSE = /^(false|no|off)$/i;

function scalarText(value: unknown): unknown {
  return typeof value === 'number' || typeof value === 'boolean' ? String(value) : value;
}

export function unquote(text: string): string {
  return text.trim().replace(/^(["'])(.*)\1$/s, '$2');
}

/** Text exactly as given. */
export const verbatim = z.preprocess(scalarText, z.string());

/** Text that `parse` turns into a value. What `parse` throws is the message that the user reads. */
export function parsed<T>(parse: (text: string) => T): z.ZodType<T> {
  return verbatim.transform((text, context) => {
    try {
      return parse(unquote(text));
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error) });
      return z.NEVER;
    }
  });
}

export function unexpected(expected: string, text: string): Error {
  return new Error(`expected ${expected}, not ${JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text)}`);
}

export function matching(pattern: RegExp, expected: string): (text: string) => string {
  return (text) => {
    if (!pattern.test(text)) throw unexpected(expected, text);
    return text;
  };
}

export function integer(least: number, most: number): z.ZodType<number> {
  return parsed((text) => {
    const isInRange = /^(0|[1-9]\d*)$/.test(text) && Number(text) >= least && Number(text) <= most;
    if (!isInRange) throw unexpected(`a number from ${least} to ${most}`, text);
    return Number(text);
  });
}

export const count = integer(1, 99);

export const cronSchedule = parsed(matching(/^(\S+ +){4}\S+$/, 'a cron schedule of five fields'));

export function isOff(value: unknown): boolean {
  return value === false || (typeof value === 'string' && FALSE.test(unquote(value)));
}

/** True for yes and on, false for no and off. Other values pass as they are. */
export function switched(value: unknown): unknown {
  return isOff(value) ? false : typeof value === 'string' && TRUE.test(unquote(value)) ? true : value;
}

export const flag = z.preprocess(switched, z.boolean());

export function oneOf<const T extends readonly string[]>(choices: T): z.ZodType<T[number]> {
  return z.preprocess((value) => (typeof value === 'string' ? unquote(value).toLowerCase() : value), z.enum(choices));
}

/** A secret loses the line ends that a file or a paste adds, and nothing else. */
export const secret = verbatim
  .transform((text) => text.replace(/\r\n?/g, '\n').replace(/\n+$/, ''))
  .meta({ secret: true });

/** Keeps 1.30 and 007 from turning into 1.3 and 7. */
export function keepNumberAsWritten(scalar: Scalar): void {
  if (typeof scalar.value === 'number' && String(scalar.value) !== scalar.source) scalar.value = scalar.source;
}

/** YAML or JSON that arrives as text, from an input or a referenced file. Other values pass as they are. */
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

/** A list, or one text that separates its items by commas, spaces or lines, or holds a YAML or JSON list. */
export function listOf<T>(item: z.ZodType<T>, limit: number): z.ZodType<T[]> {
  const tooLong = `expected at most ${limit} entries`;
  return z
    .preprocess((value, context) => {
      if (value === undefined) return value;
      if (isOff(value)) return [];
      const items = itemsOf(value);
      // Checked here, so that a huge list is refused before its items are looked at.
      if (items.length > limit) context.addIssue({ code: 'custom', message: tooLong });
      if (items.length === 0 && typeof value === 'string' && !value.includes('[')) {
        context.addIssue({ code: 'custom', message: 'expected at least one entry, or [] for none' });
      }
      return items;
    }, z.array(item).max(limit))
    .meta({ shortForms: ['string'] });
}

function itemsOf(value: unknown): unknown[] {
  const content = typeof value === 'string' && /^\s*(#.*\r?\n\s*)*(\[|- )/.test(value) ? structured(value) : value;
  if (Array.isArray(content)) return content;
  if (typeof value !== 'string') return [value];
  const words = value.replace(/(^|\s)#.*/g, '').match(/[^\s,]+/g) ?? [];
  return words.map((word) => word.replace(/^["']|["']$/g, ''));
}

/** Keys and values, or a short text that `expand` turns into them. */
export function shorthand<T>(long: z.ZodType<T>, expand: (text: string) => unknown): z.ZodType<T> {
  return z
    .preprocess((given, context) => {
      const value = typeof given === 'string' && given.trim().startsWith('{') ? structured(given) : scalarText(given);
      try {
        return typeof value === 'string' ? expand(unquote(value)) : value;
      } catch (error) {
        context.addIssue({ code: 'custom', message: messageOf(error) });
        return z.NEVER;
      }
    }, long)
    .meta({ shortForms: ['string'] });
}

/** Known keys only. One with nothing after its colon counts as not given. */
export function section<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape, z.core.$strict>>> {
  return z.preprocess((given) => {
    const value = structured(given);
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
  return z.preprocess((value) => (switched(value) === true ? {} : value), section(shape));
}

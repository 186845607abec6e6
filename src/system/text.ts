import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { closest, distance } from 'fastest-levenshtein';

const MAX_NAMED = 4;

const conjunction = new Intl.ListFormat('en-GB', { type: 'conjunction' });
const disjunction = new Intl.ListFormat('en-GB', { type: 'disjunction' });

export const andList = (items: readonly string[]): string => conjunction.format(items);
export const orList = (items: readonly string[]): string => disjunction.format(items);

export const sha256 = (data: string | Buffer): string => createHash('sha256').update(data).digest('hex');

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Lists the first few items, and says how many more there are. */
export function listFirst(items: readonly string[], separator = '; '): string {
  const rest = items.length - MAX_NAMED;
  return [...items.slice(0, MAX_NAMED), ...(rest > 0 ? [`and ${rest} more`] : [])].join(separator);
}

export function formatSeconds(seconds: number): string {
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  return whole < 120 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

export const DAY_MS = 24 * 60 * 60 * 1000;

export function daysUntil(time: string): number {
  return Math.floor((Date.parse(time) - Date.now()) / DAY_MS);
}

export function expiryIn(days: number): string {
  return days < 0 ? 'has expired' : `expires in ${plural(days, 'day')}`;
}

export function lastLines(text: string, count: number): string {
  return text.trim().split('\n').slice(-count).join('\n');
}

/** The candidate that `word` is probably a misspelling of. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const typed = word.slice(0, 80).toLowerCase().replaceAll('_', '-');
  const best = candidates.length > 0 ? closest(typed, candidates) : undefined;
  return best !== undefined && distance(typed, best) <= Math.max(2, best.length / 3) ? best : undefined;
}

/** Accepts UTF-8 with or without a byte order mark, and with any line ending. */
export function decodeText(bytes: Buffer): string {
  // NUL is valid UTF-8, but only UTF-16 and binary files have it.
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error('it is not UTF-8 text; save it as UTF-8');
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
}

import { stringify } from 'yaml';
import { isRecord } from './collections.ts';

export const REDACTED = '[secret]';

// A shorter line of a longer secret, such as the "---" of a YAML file, would mask unrelated text.
const SHORTEST_SECRET_LINE = 12;
// Text of this length is unlikely to be part of another word by chance.
const DISTINCT_LENGTH = 8;
// The user and password of a URL. People leave a "/" or an "@" in a password unescaped, but a port is not a password.
const LOGIN = /(?<=\w:\/\/)(?:[^\s/:]{0,999}:(?!\d+\/)[^\s]{1,999}|(?<=\b(?:https?|oci):\/\/)[^\s/]{1,999})(?=@)/gi;

const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const base64 = (text: string): string => Buffer.from(text).toString('base64');

/** The logins in the text's URLs, each as USER or USER:PASSWORD. */
export const loginsIn = (text: string): string[] => (text.includes('@') ? (text.match(LOGIN) ?? []) : []);
export const withoutLogins = (text: string): string => text.replace(LOGIN, REDACTED);

/** Within longer base64, a text has one of three spellings, each without the characters shared with its neighbours. */
function withinBase64(text: string): string[] {
  return [0, 1, 2].map((shift) => {
    const bits = (shift + Buffer.byteLength(text)) * 8;
    return base64(' '.repeat(shift) + text).slice(Math.ceil((shift * 8) / 6), Math.floor(bits / 6));
  });
}

function encodingsOf(secret: string): string[] {
  const whole = secret.trim();
  const json = JSON.stringify(whole).slice(1, -1);
  return [
    json,
    // As Go writes JSON.
    json.replace(/[<>&]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`),
    stringify(whole, { defaultStringType: 'QUOTE_DOUBLE', lineWidth: 0 }).trimEnd().slice(1, -1),
    whole.replaceAll("'", "''"),
    encodeURIComponent(Buffer.from(whole).toString()),
    base64(secret),
    base64(whole),
    ...(whole.length >= DISTINCT_LENGTH ? withinBase64(whole) : []),
  ];
}

const linesOf = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '');

/** A spelling is redacted everywhere, only where it is not part of a longer name, or only between quotes. */
const PATTERNS = {
  anywhere: (pattern: string): string => pattern,
  word: (pattern: string): string => `(?<![\\w-])${pattern}(?![\\w-])`,
  quoted: (pattern: string): string => `(?<=["'\`])${pattern}(?=\\\\?["'\`])`,
};

interface Spelling {
  readonly text: string;
  readonly lines: readonly string[];
  readonly where: keyof typeof PATTERNS;
}

const placeKey = (path: readonly PropertyKey[], value: unknown): string => JSON.stringify([path.map(String), value]);

/** Knows every secret of a run, in each spelling that could reach an output. */
export class Redactor {
  private readonly spellings = new Map<string, Spelling>();
  private readonly places = new Set<string>();

  /** Redacts the secret everywhere, however short it is. */
  add(secret: string): void {
    this.register(secret, 'anywhere');
  }

  /** For a value that may be an ordinary word too: a short value is not redacted within a longer name. */
  addWord(value: string): void {
    this.register(value, value.trim().length < DISTINCT_LENGTH ? 'word' : 'anywhere');
  }

  /** For a value that is probably an ordinary word: it is redacted only in quotes, as Helm's errors have it. */
  addQuoted(value: string): void {
    this.register(value, 'quoted');
  }

  /** Makes `redactPlaces` hide this value at this path. No other text changes, so the value may be as short as "1". */
  addPlace(path: readonly PropertyKey[], value: unknown): void {
    this.places.add(placeKey(path, value));
  }

  private register(secret: string, where: Spelling['where']): void {
    const whole = secret.trim();
    if (whole === '') return;
    const lines = linesOf(whole).filter((line) => line.length >= SHORTEST_SECRET_LINE && !line.startsWith('-----'));
    for (const text of [whole, ...lines, ...encodingsOf(secret)]) {
      this.spellings.set(`${where} ${text}`, { text, lines: linesOf(text), where });
    }
  }

  /** Ignores the values given to `addQuoted`, which are probably not secret. */
  foundIn(text: string): string[] {
    const found = [...this.spellings.values()].filter((one) => one.where !== 'quoted' && text.includes(one.text));
    return found.map((spelling) => spelling.text);
  }

  /** Whether the data at this path of an object holds anything that is hidden. */
  holdsSecret(data: unknown, path: readonly string[]): boolean {
    const json = JSON.stringify(data);
    return this.foundIn(json).length > 0 || JSON.stringify(this.redactPlaces(data, path)) !== json;
  }

  redact(text: string): string {
    const found = [...this.spellings.values()]
      .filter(({ lines }) => lines.every((line) => text.includes(line)))
      .sort((a, b) => b.text.length - a.text.length)
      // A secret of several lines may have been indented in the text.
      .map(({ lines, where }) => PATTERNS[where](lines.map(literally).join('\\s+')));
    return found.length === 0 ? text : text.replace(new RegExp(found.join('|'), 'g'), REDACTED);
  }

  /** A copy of JSON data with every string redacted. */
  redactData<T>(data: T): T {
    const json = JSON.stringify(data, (_key, value: unknown) =>
      typeof value === 'string' ? this.redact(value) : value,
    );
    return JSON.parse(json) as T;
  }

  /** A copy of Helm values, an object or a script, without the values given to `addPlace`. */
  redactPlaces(data: unknown, path: readonly string[] = []): unknown {
    if (Array.isArray(data)) return data.map((item, index) => this.redactPlaces(item, [...path, String(index)]));
    if (!isRecord(data)) return this.places.has(placeKey(path, data)) ? REDACTED : data;
    return Object.fromEntries(
      Object.entries(data).map(([key, item]) => [key, this.redactPlaces(item, [...path, key])]),
    );
  }
}

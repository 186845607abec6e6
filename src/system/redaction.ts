import { stringify } from 'yaml';

export const REDACTED = '[secret]';

// A shorter line of a longer secret, such as the "---" of a YAML file, would mask innocent text.
const SHORTEST_SECRET_LINE = 12;

const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Knows every secret of a run, in each spelling that could reach an output. */
export class Redactor {
  private spellings: string[] = [];

  add(secret: string): void {
    const whole = secret.trim();
    if (whole === '' || this.spellings.includes(whole)) return;
    const lines = whole
      .split('\n')
      .map((line) => line.trim())
      .filter((line) => line.length >= SHORTEST_SECRET_LINE && !line.startsWith('-----'));
    const encoded = [
      JSON.stringify(whole).slice(1, -1),
      stringify(whole, { defaultStringType: 'QUOTE_DOUBLE', lineWidth: 0 }).trimEnd().slice(1, -1),
      encodeURIComponent(Buffer.from(whole).toString()),
      ...[secret, whole].map((text) => Buffer.from(text).toString('base64')),
    ];
    this.spellings = [...new Set([...this.spellings, whole, ...lines, ...encoded])].sort((a, b) => b.length - a.length);
  }

  foundIn(text: string): string[] {
    return this.spellings.filter((spelling) => text.includes(spelling));
  }

  redact(text: string): string {
    const found = this.spellings.flatMap((spelling) => {
      // A secret of several lines may have been indented since.
      const lines = spelling
        .split('\n')
        .map((line) => line.trim())
        .filter((line) => line !== '');
      return lines.every((line) => text.includes(line)) ? [lines.map(literally).join('\\s+')] : [];
    });
    return found.length === 0 ? text : text.replace(new RegExp(found.join('|'), 'g'), REDACTED);
  }

  /** A copy of JSON data with every string redacted. */
  redactData<T>(data: T): T {
    const json = JSON.stringify(data, (_key, value: unknown) =>
      typeof value === 'string' ? this.redact(value) : value,
    );
    return JSON.parse(json) as T;
  }
}

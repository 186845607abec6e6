/** Quotes `text` as one word of a POSIX shell command. */
export function quote(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** A template for shell commands. Each interpolated value, and each item of a list, is quoted as one word. */
export function sh(parts: TemplateStringsArray, ...values: (string | readonly string[])[]): string {
  return String.raw(parts, ...values.map((value) => [value].flat().map(quote).join(' ')));
}

/** One word of a POSIX shell command that means exactly `text`. */
export function quote(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** A shell command whose interpolated values stay text: each becomes one word, and each item of a list does. */
export function sh(parts: TemplateStringsArray, ...values: (string | readonly string[])[]): string {
  return String.raw(parts, ...values.map((value) => [value].flat().map(quote).join(' ')));
}

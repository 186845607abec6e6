import { parseAllDocuments, type Document, type LineCounter, type ParsedNode } from 'yaml';

/** As kubectl and Helm read it: 0644 is octal, yes is true, and a date stays text. */
export function parseKubeYaml(text: string, lineCounter?: LineCounter): Document.Parsed<ParsedNode, boolean>[] {
  const options = { version: '1.1', prettyErrors: false, customTags: withoutTimestamps } as const;
  return parseAllDocuments(text, { ...options, lineCounter });
}

function withoutTimestamps<Tag extends string | { tag: string; format?: string }>(tags: Tag[]): Tag[] {
  return tags.filter((tag) => typeof tag === 'string' || (!tag.tag.endsWith('timestamp') && tag.format !== 'TIME'));
}

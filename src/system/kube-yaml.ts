// Values files and manifests, read and written as Helm and kubectl understand them.
import { Document, visit } from 'yaml';
import { plainValue } from './go-yaml.ts';
import { BadYaml, isEmpty, parseDocuments, SECOND_DOCUMENT, WIDE_LIMITS, type YamlDocument } from './yaml-text.ts';

/** Throws BadYaml, but not for syntax errors. */
export function parseKubeYaml(text: string): YamlDocument[] {
  return parseDocuments(text, WIDE_LIMITS);
}

/** Helm 3 reads the first document only. Throws BadYaml. */
export function readHelmValues(text: string): unknown {
  const [first, ...others] = parseKubeYaml(text);
  if (!first) return {};
  if (first.faults.length > 0) throw new BadYaml(first.faults);
  const second = others.find(({ document }) => !isEmpty(document));
  // Helm would silently drop every value.
  if (second && isEmpty(first.document)) throw new BadYaml([{ line: second.line, message: SECOND_DOCUMENT }]);

  // If the file ends in a block scalar without a final newline, Helm does not add one.
  if (!/\n *$/.test(text.slice(text.lastIndexOf('\n')))) {
    visit(first.document, {
      Scalar(_key, node) {
        const isLastBlock = node.type?.startsWith('BLOCK') && node.range?.[1] === text.length;
        if (isLastBlock) node.source = node.source?.replace(/\n$/, '');
      },
    });
  }
  return first.toJS() ?? {};
}

/** YAML in which Helm and kubectl read exactly `data`. */
export function formatKubeYaml(data: unknown, options: { lineWidth?: number } = {}): string {
  const document = new Document(data, { version: '1.1' });
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value === 'string' && plainValue(node.value) !== node.value) node.type = 'QUOTE_DOUBLE';
    },
  });
  return document.toString(options);
}

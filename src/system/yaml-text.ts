// Reads YAML that a person wrote: within limits, with numbers as written, and with the line of each key and mistake.
import * as yaml from 'yaml';
import { clashes, isRecord } from './collections.ts';
import { messageOf } from './errors.ts';
import { goValue, isMergeKey, Unconvertible } from './go-yaml.ts';

export interface YamlLimits {
  readonly depth: number;
  readonly aliases: number;
  /** The longest that the list under this top-level key may be. Without a key, the list is the whole text. */
  entries(key: string | undefined): number;
}

interface Fault {
  readonly line?: number;
  readonly message: string;
}

export class BadYaml extends Error {
  constructor(readonly faults: readonly Fault[]) {
    super(faults.map(({ line, message }) => (line ? `its line ${line}: ${message}` : message))[0]);
  }
}

export interface YamlText {
  readonly content: unknown;
  /** The parser's warnings, such as an unknown tag. */
  readonly warnings: readonly Fault[];
  /** The line of the key at `path`, or else of its nearest ancestor that is written. */
  lineOf(path: Path): number;
  /** The node that a map in Helm values or a manifest was read from. */
  readonly sources: WeakMap<object, yaml.YAMLMap>;
}

/** One document of a text. */
export interface YamlDocument extends Pick<YamlText, 'sources'> {
  readonly document: yaml.Document.Parsed;
  readonly line: number;
  /** The syntax errors. */
  readonly faults: readonly Fault[];
  readonly repeatedKeys: readonly ErrorAtOffset[];
  readonly targets: Targets;
  readonly located: (error: ErrorAtOffset) => Required<Fault>;
  /** The value that Helm and kubectl read in a node of the document. Throws BadYaml. */
  readonly kubeValue: (node: unknown) => unknown;
  /** The same for the whole document, or null if the document has syntax errors. */
  readonly toJS: () => unknown;
}

interface ErrorAtOffset {
  readonly offset: number;
  readonly message: string;
}

type Path = readonly PropertyKey[];
type Targets = Map<yaml.Alias, yaml.Node>;

// A text of 1 MiB can hold this many values only through aliases.
const MAX_VALUES = 1024 * 1024;
const MAX_EXPANSIONS = 100;
// The longest path to Helm values or a manifest is charts[0].values.
const DEEPEST_KUBE_DATA = 3;
export const SECOND_DOCUMENT = 'expected one YAML document, but a second begins here';
const EXPANDS_TOO_FAR = `its aliases expand to more than ${MAX_EXPANSIONS} copies or a million values, which is the limit`;

// Text that is pasted from a web page often has these mistakes, and the parser's own errors would not name them.
const PASTED = [
  [/^```/m, 'a Markdown fence; remove the lines that begin with ```'],
  [/^(?: *-?| *[\w-]+:)\u00a0/m, 'a no-break space, which YAML does not take for a space; type it again'],
] as const;

// The library's own messages for these repeat a part of the value.
const PLAIN_MESSAGES: Partial<Record<yaml.ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'an unknown escape sequence; in single quotes, a backslash stands for itself',
  TAG_RESOLVE_FAILED: 'an unknown tag, or one that does not fit its value; text that begins with "!" needs quotes',
};

/** A chart's values or a patch may go deeper than the settings file. This only keeps the parser within its stack. */
export const WIDE_LIMITS: YamlLimits = { depth: 500, aliases: Infinity, entries: () => Infinity };

/** Keeps 1.30 and 007 from turning into 1.3 and 7. */
export function keepNumberAsWritten(scalar: yaml.Scalar): void {
  if (typeof scalar.value === 'number' && String(scalar.value) !== scalar.source) scalar.value = scalar.source;
}

/** Returns at least one document, even for an empty text. Throws BadYaml, but not for syntax errors. */
export function parseDocuments(text: string, limits: YamlLimits): YamlDocument[] {
  const lines = new yaml.LineCounter();
  const located = ({ offset, message }: ErrorAtOffset): Required<Fault> => ({
    line: lines.linePos(offset).line,
    message,
  });

  // Repeated keys are looked for below: the library's own check takes quadratic time.
  const composer = new yaml.Composer({ merge: true, uniqueKeys: false, logLevel: 'silent' });
  return [...composer.compose(tokensOf(text, lines, limits), true, text.length)].map((document) => {
    const { badAliases, repeats, targets, size } = checkNodes(document);
    if (size > Math.max(MAX_VALUES, text.length)) throw new BadYaml([{ message: EXPANDS_TOO_FAR }]);
    // One mistake causes many errors on its line, so only the first is kept.
    const faults = [...syntaxErrors(document, text), ...badAliases].map(located);
    const firstOfLine = new Map(faults.toReversed().map((fault) => [fault.line, fault]));
    const sources: YamlText['sources'] = new WeakMap();
    const kubeValue = (node: unknown): unknown => {
      try {
        return goValue(node, targets, sources);
      } catch (error) {
        if (!(error instanceof Unconvertible)) throw error;
        throw new BadYaml([located(at(yaml.isNode(error.node) ? error.node : undefined, error.message))]);
      }
    };
    return {
      document,
      line: lines.linePos((document.contents ?? document).range[0]).line,
      faults: [...firstOfLine.values()].toReversed(),
      repeatedKeys: repeats,
      targets,
      located,
      sources,
      kubeValue,
      toJS: () => (faults.length > 0 ? null : kubeValue(document.contents)),
    };
  });
}

/** Reads one document. A map at a path that `isKubeData` accepts is read as Helm and kubectl do. Throws BadYaml. */
export function readYaml(text: string, limits: YamlLimits, isKubeData: (path: Path) => boolean): YamlText {
  const all = parseDocuments(text, limits);
  const [first = all[0], second] = all.filter(({ document }) => !isEmpty(document));
  if (!first) throw new BadYaml([{ message: 'cannot be read as YAML' }]);
  const { document, faults, targets, located, sources, kubeValue } = first;
  if (faults.length > 0) throw new BadYaml(faults);
  if (second) throw new BadYaml([located({ offset: second.document.range[0], message: SECOND_DOCUMENT })]);

  const kubeRanges: yaml.Range[] = [];
  const content = replaceMaps(contentOf(document), [], isKubeData, (path) => {
    const { node } = follow(document, path, targets);
    if (yaml.isNode(node) && node.range) kubeRanges.push(node.range);
    return kubeValue(node);
  });
  const isInKubeData = ({ offset }: ErrorAtOffset): boolean =>
    kubeRanges.some(([start, end]) => start <= offset && offset < end);
  // Helm and kubectl take the last of repeated keys, and are more lenient with YAML's own tags, as in !!float 1.
  const repeats = first.repeatedKeys.filter((error) => !isInKubeData(error));
  const warnings = document.warnings
    .map(withoutQuotation)
    .filter((error) => !isInKubeData(error) || !text.startsWith('!!', error.offset));
  if (repeats.length > 0) throw new BadYaml(repeats.map(located));

  return {
    content,
    sources,
    warnings: warnings.map(located),
    lineOf: (path) => located({ offset: follow(document, path, targets).offset, message: '' }).line,
  };
}

/** A value that holds none of the wanted maps is not copied, so that aliases still share it. */
function replaceMaps(
  value: unknown,
  path: Path,
  isWanted: (path: Path) => boolean,
  replace: (path: Path) => unknown,
): unknown {
  if (isRecord(value) && isWanted(path)) return replace(path);
  if (typeof value !== 'object' || value === null || path.length === DEEPEST_KUBE_DATA) return value;
  const before: [string, unknown][] = Object.entries(value);
  const pathTo = (key: string): Path => [...path, Array.isArray(value) ? Number(key) : key];
  const after = before.map(([key, item]) => [key, replaceMaps(item, pathTo(key), isWanted, replace)] as const);
  if (after.every(([, item], index) => item === before[index]?.[1])) return value;
  return Array.isArray(value) ? after.map(([, item]) => item) : Object.fromEntries(after);
}

/** For YAML that is passed on as it is. Throws BadYaml. */
export function checkLimits(text: string, limits: YamlLimits): void {
  Array.from(tokensOf(text, new yaml.LineCounter(), limits));
}

/** Checks the limits while it parses, since parsing a text beyond them would take too long. */
function* tokensOf(text: string, lines: yaml.LineCounter, limits: YamlLimits): Generator<yaml.CST.Token> {
  const parser = new yaml.Parser(lines.addNewLine);
  const overLimit = (what: string): BadYaml =>
    new BadYaml([{ line: lines.linePos(parser.offset).line, message: `${what}, which is the limit` }]);
  lines.addNewLine(0);
  let aliases = 0;
  let previous = '';
  for (const lexeme of new yaml.Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (lexeme.startsWith('*') && previous !== yaml.CST.SCALAR) aliases += 1;
    previous = lexeme;
    const open = parser.stack.filter(yaml.CST.isCollection);
    if (aliases > limits.aliases) throw overLimit(`more than ${limits.aliases} aliases`);
    if (open.length > limits.depth) throw overLimit(`nested more than ${limits.depth} levels deep`);
    const { key, length } = outermostList(open);
    // The last item may be only a comma or a comment.
    if (length - 1 > limits.entries(key)) throw overLimit(`a list of more than ${limits.entries(key)} entries`);
  }
  yield* parser.end();
}

type Collection = yaml.CST.BlockMap | yaml.CST.BlockSequence | yaml.CST.FlowCollection;

function outermostList([root, child]: readonly Collection[]): { key?: string; length: number } {
  const isList = (token?: Collection): boolean =>
    token?.type === 'block-seq' || (token?.type === 'flow-collection' && token.start.source === '[');
  if (root && isList(root)) return { length: root.items.length };
  if (!child || !isList(child)) return { length: 0 };
  return {
    key: yaml.CST.resolveAsScalar(root?.items.at(-1)?.key, false, () => undefined)?.value,
    length: child.items.length,
  };
}

export function isEmpty({ contents, errors }: yaml.Document): boolean {
  return errors.length === 0 && (contents === null || (yaml.isScalar(contents) && contents.value === null));
}

/** Cuts off the parser's quotation of the text, which may hold a secret. */
function withoutQuotation({ pos, message, code }: yaml.YAMLError): ErrorAtOffset {
  return { offset: pos[0], message: `not valid YAML: ${PLAIN_MESSAGES[code] ?? message.split(/: |\n/)[0] ?? ''}` };
}

function syntaxErrors({ errors }: yaml.Document, text: string): ErrorAtOffset[] {
  if (errors.length === 0) return [];
  const pasted = PASTED.map(([pattern, message]) => ({ offset: text.search(pattern), message }));
  // After a value, the parser takes a tab for the start of more text, and reports another error.
  const tabs = errors.filter(
    ({ code, pos }) => code === 'TAB_AS_INDENT' || /\n *\t+.?$/.test(text.slice(Math.max(pos[0] - 80, 0), pos[0] + 1)),
  );
  const causes = [
    ...pasted.filter(({ offset }) => offset >= 0),
    ...tabs.map(({ pos }) => ({ offset: pos[0], message: 'indented with a tab; YAML takes spaces only' })),
  ];
  return causes.length > 0 ? causes : errors.map(withoutQuotation);
}

/**
 * Keeps numbers as they were written, finds what is ambiguous, and counts the values that the aliases expand to. The
 * library's own count overlooks empty lists, and it searches the whole document for each alias.
 */
function checkNodes(document: yaml.Document): {
  badAliases: ErrorAtOffset[];
  repeats: ErrorAtOffset[];
  targets: Targets;
  size: number;
} {
  const badAliases: ErrorAtOffset[] = [];
  const repeats: ErrorAtOffset[] = [];
  const targets: Targets = new Map();
  const anchors = new Map<string, yaml.Node>();
  const finished = new Map<yaml.Node | undefined, number>();

  const sizeOfAlias = (alias: yaml.Alias): number => {
    const target = anchors.get(alias.source);
    // The message does not name the alias, which may be a password that begins with a star.
    const message = 'an alias has no finished anchor before it; text that begins with "*" needs quotes';
    if (target && finished.has(target)) targets.set(alias, target);
    else badAliases.push(at(alias, message));
    return finished.get(target) ?? 0;
  };
  const sizeOf = (node: unknown): number => {
    if (yaml.isPair(node)) return sizeOf(node.key) + sizeOf(node.value);
    if (yaml.isAlias(node)) return sizeOfAlias(node);
    if (!yaml.isNode(node)) return 0;
    if (node.anchor) anchors.set(node.anchor, node);
    if (yaml.isScalar(node)) keepNumberAsWritten(node);
    if (yaml.isMap(node)) for (const error of repeatedKeys(node)) repeats.push(error);
    const items: unknown[] = yaml.isCollection(node) ? node.items : [];
    const size = items.reduce<number>((sum, item) => sum + sizeOf(item), 1);
    if (node.anchor) finished.set(node, size);
    return size;
  };
  return { badAliases, repeats, targets, size: sizeOf(document.contents) };
}

function at(node: yaml.Node | undefined, message: string): ErrorAtOffset {
  return { offset: node?.range?.[0] ?? 0, message };
}

function repeatedKeys(map: yaml.YAMLMap): ErrorAtOffset[] {
  const keys = map.items.map(({ key }) => key).filter(yaml.isScalar);
  return clashes(keys, (key) => (isMergeKey(key) ? undefined : key.source)).map(([key, [, again]]) =>
    at(again, `the key ${key} is repeated; keep one`),
  );
}

function contentOf(document: yaml.Document): unknown {
  try {
    return document.toJS({ maxAliasCount: MAX_EXPANSIONS + 1 });
  } catch (error) {
    throw new BadYaml([{ message: messageOf(error).includes('alias count') ? EXPANDS_TOO_FAR : messageOf(error) }]);
  }
}

/** Goes down `path` as far as it is written, through aliases and merge keys. */
function follow(document: yaml.Document, path: Path, targets: Targets): { node?: unknown; offset: number } {
  const resolved = (node: unknown): unknown => (yaml.isAlias(node) ? targets.get(node) : node);
  const pairIn = (written: unknown, name: PropertyKey): yaml.Pair | undefined => {
    const map = resolved(written);
    if (!yaml.isMap(map)) return undefined;
    const own = map.items.find(({ key }) => yaml.isScalar(key) && String(key.value) === name);
    if (own) return own;
    const merged = map.items.filter(({ key }) => isMergeKey(key)).map(({ value }) => resolved(value));
    return merged
      .flatMap((source) => (yaml.isSeq(source) ? source.items : [source]))
      .map((source) => pairIn(source, name))
      .find(Boolean);
  };

  let node: unknown = document.contents;
  let offset = 0;
  for (const part of path) {
    const pair = pairIn(node, part);
    const item = yaml.isSeq(node) && typeof part === 'number' ? node.items[part] : undefined;
    const written = pair?.key ?? item;
    if (!yaml.isNode(written)) return { offset };
    offset = written.range?.[0] ?? offset;
    node = resolved(pair ? pair.value : item);
  }
  return { node, offset };
}

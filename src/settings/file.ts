// Reads the settings file, and remembers which line each key is on.
import { closeSync, openSync, readSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import * as yaml from 'yaml';
import { clashes, isRecord } from '../system/collections.ts';
import { hasCode, messageOf, Refusal, type Problem } from '../system/errors.ts';
import { keepNumberAsWritten, type Path } from '../system/fields.ts';
import { decodeText } from '../system/text.ts';
import { LIMITS } from './schema.ts';

export interface SettingsFile {
  readonly name: string;
  readonly content: Readonly<Record<string, unknown>>;
  lineOf(path: Path): number;
}

interface Fault {
  readonly offset: number;
  readonly message: string;
}

// What pasting from a web page leaves behind. YAML's own complaints would not name it.
const SLIPS = [
  [/^```/m, 'a Markdown fence; remove the lines that begin with ```'],
  [/^(?: *-?| *[\w-]+:)\u00a0/m, 'a no-break space, which YAML does not take for a space; type it again'],
] as const;

export function resolvePath(folder: string, path: string): string {
  return resolve(folder, path.replace(/^~(?=\/|$)/, homedir()));
}

/** Reads no further than the limit, so that a pipe or a device cannot hold the run up. */
export function readText(path: string, limit = LIMITS.fileBytes): string {
  const buffer = Buffer.allocUnsafe(limit + 1);
  let size = 0;
  try {
    const descriptor = openSync(path, 'r');
    try {
      for (let read = -1; read !== 0 && size < buffer.length; size += read) {
        read = readSync(descriptor, buffer, size, buffer.length - size, null);
      }
    } finally {
      closeSync(descriptor);
    }
    if (size > limit) throw new Error(`it is larger than the limit of ${limit / 1024 ** 2} MiB`);
    return decodeText(buffer.subarray(0, size));
  } catch (error) {
    throw new Error(hasCode(error, 'ENOENT') ? 'there is no such file' : messageOf(error), { cause: error });
  }
}

/** What a problem is about, and where that is written. */
export type Place = Omit<Problem, 'message'>;

export function placeIn(file: string, line?: number): Place {
  return line === undefined ? { subject: file, file } : { subject: `${file}:${line}`, file, line };
}

function refuseAt(place: Place, message: string): never {
  throw new Refusal([{ ...place, message }]);
}

export function parseSettingsFile(name: string, text: string): SettingsFile {
  const lines = new yaml.LineCounter();
  const at = (offset: number, message: string): Problem => ({
    ...placeIn(name, lines.linePos(offset).line),
    message,
  });

  // Repeated keys are looked for below: the library's own check takes quadratic time.
  const composer = new yaml.Composer({ merge: true, uniqueKeys: false, logLevel: 'silent' });
  const documents = [...composer.compose(tokensOf(text, lines, at), true, text.length)];
  const [document, second] = documents.filter((one, index) => !isEmpty(one) || index === documents.length - 1);
  if (!document) return refuseAt(placeIn(name), 'cannot be read as YAML');

  const problems = [
    ...syntaxFaults(document, text).map(({ offset, message }) => at(offset, message)),
    ...(second && !isEmpty(second)
      ? [at(second.range[0], 'expected one YAML document, but a second begins here')]
      : []),
    ...tidy(document).map(({ offset, message }) => at(offset, message)),
  ];
  // One slip in YAML sets off many errors on its line.
  const firstOfLine = new Map(problems.toReversed().map((problem) => [problem.subject, problem]));
  if (problems.length > 0) throw new Refusal([...firstOfLine.values()].toReversed());

  const content = contentOf(document, name);
  if (!isRecord(content)) return refuseAt(placeIn(name, 1), 'expected keys and values, such as "control-planes: …"');
  return { name, content, lineOf: (path) => lines.linePos(offsetOf(document, path)).line };
}

/** Stops at the limits while reading, since going past them is what takes the time. */
function* tokensOf(
  text: string,
  lines: yaml.LineCounter,
  at: (offset: number, message: string) => Problem,
): Generator<yaml.CST.Token> {
  const parser = new yaml.Parser(lines.addNewLine);
  lines.addNewLine(0);
  let aliases = 0;
  let previous = '';
  for (const lexeme of new yaml.Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (lexeme.startsWith('*') && previous !== yaml.CST.SCALAR) aliases += 1;
    previous = lexeme;
    if (aliases > LIMITS.aliases) {
      throw new Refusal([at(parser.offset, `more than ${LIMITS.aliases} aliases, which is the limit`)]);
    }
    if (parser.stack.filter(yaml.CST.isCollection).length > LIMITS.depth) {
      throw new Refusal([at(parser.offset, `nested more than ${LIMITS.depth} levels deep, which is the limit`)]);
    }
  }
  yield* parser.end();
}

function isEmpty({ contents, errors }: yaml.Document): boolean {
  return errors.length === 0 && (contents === null || (yaml.isScalar(contents) && contents.value === null));
}

function syntaxFaults({ errors, warnings }: yaml.Document, text: string): Fault[] {
  const slips = SLIPS.map(([pattern, message]) => ({ offset: text.search(pattern), message }));
  const tabs = errors.filter(({ code }) => code === 'TAB_AS_INDENT');
  const causes = [
    ...slips.filter(({ offset }) => errors.length > 0 && offset >= 0),
    ...tabs.map(({ pos }) => ({ offset: pos[0], message: 'indented with a tab; YAML takes spaces only' })),
  ];
  if (causes.length > 0) return causes;
  // Some messages go on to quote the file, which may hold a secret that should not be there.
  return [...errors, ...warnings].map(({ pos, message }) => ({
    offset: pos[0],
    message: `not valid YAML: ${message.split(/: |\n/)[0] ?? ''}`,
  }));
}

/** Keeps numbers as they were written, and finds what is ambiguous. */
function tidy(document: yaml.Document): Fault[] {
  const faults: Fault[] = [];
  yaml.visit(document, {
    Scalar: (_key, scalar) => keepNumberAsWritten(scalar),
    Alias(_key, alias, ancestors) {
      const target = alias.resolve(document);
      if (target && !ancestors.includes(target)) return;
      faults.push({
        offset: alias.range?.[0] ?? 0,
        // Not named: it may be a password that begins with a star.
        message: 'an alias has no finished anchor before it; text that begins with "*" needs quotes',
      });
    },
    Map(_key, map) {
      const keys = map.items.map(({ key }) => key).filter(yaml.isScalar);
      for (const [key, [, again]] of clashes(keys, ({ value, source }) =>
        typeof value === 'symbol' ? undefined : source,
      )) {
        faults.push({ offset: again?.range?.[0] ?? 0, message: `the key ${key} is repeated; keep one` });
      }
    },
  });
  return faults;
}

function contentOf(document: yaml.Document, name: string): unknown {
  try {
    return document.toJS({ maxAliasCount: LIMITS.aliases + 1 }) ?? {};
  } catch (error) {
    const tooMany = messageOf(error).includes('alias count');
    return refuseAt(
      placeIn(name),
      tooMany ? `its aliases expand to more than ${LIMITS.aliases}, which is the limit` : messageOf(error),
    );
  }
}

/** Where the key at `path` is written, or else the nearest thing that holds it. */
function offsetOf(document: yaml.Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const part of path) {
    if (yaml.isAlias(node)) node = node.resolve(document);
    const pair = yaml.isMap(node)
      ? node.items.find(({ key }) => yaml.isScalar(key) && String(key.value) === part)
      : undefined;
    const item = yaml.isSeq(node) && typeof part === 'number' ? node.items[part] : undefined;
    const written = pair?.key ?? item;
    if (!yaml.isNode(written)) break;
    offset = written.range?.[0] ?? offset;
    node = pair ? pair.value : item;
  }
  return offset;
}

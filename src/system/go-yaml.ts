// Helm and kubectl read YAML with go-yaml v2 and turn it into JSON. The result matches neither YAML 1.1 nor 1.2.
import * as yaml from 'yaml';

const TAG = 'tag:yaml.org,2002:';
const TYPED_TAGS = ['bool', 'int', 'float', 'null'].map((name) => TAG + name);

const spellings = (words: string, value: unknown): [string, unknown][] => words.split(' ').map((word) => [word, value]);

const WORDS = new Map([
  ...spellings('y Y yes Yes YES on On ON true True TRUE', true),
  ...spellings('n N no No NO off Off OFF false False FALSE', false),
  ...spellings(' ~ null Null NULL', null),
  ...spellings('.nan .NaN .NAN', NaN),
  ...spellings('.inf .Inf .INF +.inf +.Inf +.INF', Infinity),
  ...spellings('-.inf -.Inf -.INF', -Infinity),
]);

/** Something that Helm and kubectl refuse, although it is valid YAML. */
export class Unconvertible extends Error {
  constructor(
    readonly node: unknown,
    message: string,
  ) {
    super(message);
  }
}

/** The value of an unquoted scalar. An integer is a bigint. */
export function plainValue(text: string): unknown {
  if (WORDS.has(text)) return WORDS.get(text);
  if (!/^[-+\d]|^\.\d+(_\d+)*(e[-+]?\d+(_\d+)*)?$/i.test(text)) return text;
  const digits = text.replaceAll('_', '');
  const isFloat = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i.test(digits) && Number.isFinite(Number(digits));
  return integerIn(digits) ?? (isFloat ? Number(digits) : text);
}

/** Parses an integer in Go's notation, if it fits in 64 bits. */
function integerIn(text: string): bigint | undefined {
  const [, sign, digits] = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+|0|[1-9]\d*)$/i.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const value = BigInt(digits.replace(/^0(?=\d)/, '0o')) * (sign === '-' ? -1n : 1n);
  return value === (sign ? BigInt.asIntN(64, value) : BigInt.asUintN(64, value)) ? value : undefined;
}

function scalarValue(node: yaml.Scalar): unknown {
  const { tag, type, source = '' } = node;
  if (tag === `${TAG}binary`) return Buffer.from(source, 'base64').toString();
  if (tag === undefined) return type === 'PLAIN' ? plainValue(source) : source;
  if (!TYPED_TAGS.includes(tag)) return source;
  const value = plainValue(source);
  if (typeof value === 'string') throw new Unconvertible(node, 'this value does not have the type that its tag names');
  return value;
}

/** A key that is a fraction is written as Go writes a 32-bit float. */
function floatKey(value: number): string {
  const single = Math.fround(value);
  if (!Number.isFinite(single)) return Number.isNaN(single) ? '.nan' : single > 0 ? '.inf' : '-.inf';
  let digits = 1;
  while (Math.fround(Number(single.toPrecision(digits))) !== single) digits += 1;
  const shortest = Number(single.toPrecision(digits));
  const isModerate = shortest === 0 || (Math.abs(shortest) >= 1e-4 && Math.abs(shortest) < 1e6);
  if (Object.is(single, -0)) return '-0';
  return isModerate ? String(shortest) : shortest.toExponential().replace(/(?<=e[-+])\d$/, '0$&');
}

function keyOf(node: unknown): string {
  const key = yaml.isScalar(node) ? scalarValue(node) : null;
  if (typeof key === 'number') return floatKey(key);
  if (typeof key === 'string' || typeof key === 'boolean' || typeof key === 'bigint') return String(key);
  throw new Unconvertible(node, 'a key cannot be null, a list or a map; put it in quotes');
}

export const isMergeKey = (key: unknown): boolean => yaml.isScalar(key) && typeof key.value === 'symbol';

/**
 * The JSON data of a node. `aliases` has each alias's target, and each map's node is added to `sources`.
 * Throws Unconvertible.
 */
export function goValue(
  root: unknown,
  aliases: ReadonlyMap<yaml.Alias, yaml.Node>,
  sources: WeakMap<object, yaml.YAMLMap>,
): unknown {
  const target = (node: unknown): unknown => (yaml.isAlias(node) ? aliases.get(node) : node);
  const anchored = new Map<unknown, unknown>();

  // If several entries have the same key, the last one wins, even if it comes from a merge key.
  const entriesOf = ({ key, value }: yaml.Pair): [string, unknown][] => {
    if (!isMergeKey(key)) return [[keyOf(target(key)), valueOf(value)]];
    const merged = new Map<string, unknown>();
    for (const map of (yaml.isSeq(value) ? value.items : [value]).map(target)) {
      if (!yaml.isMap(map)) throw new Unconvertible(key, '"<<" takes a map, or a list of maps');
      // Within one merge key's list, the first entry wins.
      for (const [name, item] of new Map(map.items.flatMap(entriesOf))) if (!merged.has(name)) merged.set(name, item);
    }
    return [...merged];
  };

  const convert = (node: unknown): unknown => {
    if (yaml.isPair(node)) return Object.fromEntries(entriesOf(node));
    if (yaml.isSeq(node)) return node.items.map(valueOf);
    if (yaml.isMap(node)) {
      const map = Object.fromEntries(node.items.flatMap(entriesOf));
      sources.set(map, node);
      return map;
    }
    const value = yaml.isScalar(node) ? scalarValue(node) : null;
    if (typeof value === 'number' && !Number.isFinite(value)) {
      throw new Unconvertible(node, 'JSON has no such number; put it in quotes');
    }
    return typeof value === 'bigint' ? Number(value) : value;
  };

  const valueOf = (written: unknown): unknown => {
    const node = target(written);
    if (!yaml.isNode(node) || !node.anchor) return convert(node);
    if (!anchored.has(node)) anchored.set(node, convert(node));
    return anchored.get(node);
  };

  return valueOf(root);
}

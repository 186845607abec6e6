// Checks calls against Proxmox's published API schema, the apidata.js of its documentation.

interface Property {
  type?: string;
  optional?: number | string;
  requires?: string;
  enum?: string[] | null;
  minimum?: number | string;
  maximum?: number | string;
  maxLength?: number;
  pattern?: string;
  /** The name of a format that the schema does not define, or the keys of a property string. */
  format?: string | Properties;
  default_key?: number;
  alias?: string;
  keyAlias?: string;
}

type Properties = Record<string, Property>;
type Values = Record<string, string>;

interface Resource {
  path: string;
  info?: Record<string, { allowtoken?: number; parameters: { properties?: Properties } } | undefined>;
  children?: Resource[];
}

export interface Call {
  method: string;
  path: string;
  parameters: Values;
}

const flatten = (resources: Resource[]): Resource[] =>
  resources.flatMap((resource) => [resource, ...flatten(resource.children ?? [])]);

/** The file is a script that may go on after the array. It is read, never run. */
export const parseSchema = (script: string): Resource[] =>
  flatten(JSON.parse(script.slice(script.indexOf('['), script.search(/^\]/m) + 1)) as Resource[]);

const types: Record<string, RegExp> = { boolean: /^[01]$/, integer: /^[+-]?\d+$/, number: /^[+-]?\d+(\.\d+)?$/ };
/** Perl writes a nested expression as (?^:…), or as (?^i:…). */
const fromPerl = (pattern: string): RegExp =>
  new RegExp(`^(?:${pattern.replace(/\(\?\^i?:/g, '(?:')})$`, pattern.includes('(?^i:') ? 'i' : '');

function splitPropertyString(text: string, keys: Properties): Values {
  const defaultKey = Object.keys(keys).find((key) => keys[key]?.default_key) ?? '';
  const pairs = text.split(',').flatMap((part): [string, string][] => {
    const [, key = defaultKey, value = ''] = /^(?:([^=]+)=)?(.*)$/s.exec(part) ?? [];
    const { alias = key, keyAlias } = keys[key] ?? {};
    return keyAlias
      ? [
          [keyAlias, key],
          [alias, value],
        ]
      : [[alias, value]];
  });
  return Object.fromEntries(pairs);
}

function checkValue(value: string, property: Property): string[] {
  const { type = 'string', minimum, maximum, maxLength = Infinity, pattern, format } = property;
  if (typeof format === 'object') return checkValues(splitPropertyString(value, format), format);
  return [
    types[type]?.test(value) === false && `is no ${type}`,
    property.enum?.includes(value) === false && `is not one of ${property.enum.join(', ')}`,
    Number(value) < Number(minimum) && `is below ${String(minimum)}`,
    Number(value) > Number(maximum) && `is above ${String(maximum)}`,
    value.length > maxLength && `is longer than ${maxLength}`,
    pattern && !fromPerl(pattern).test(value) && `does not match ${pattern}`,
  ].filter((problem) => typeof problem === 'string');
}

function checkValues(values: Values, properties: Properties): string[] {
  const absent = Object.entries(properties)
    .filter(([name, { optional, alias }]) => !Number(optional) && !alias && !(name in values))
    .map(([name]) => `${name} is required`);
  const wrong = Object.entries(values).flatMap(([name, value]) => {
    const property = properties[name] ?? properties[name.replace(/\d+$/, '[n]')];
    if (!property) return [`${name} is unknown`];
    const { requires } = property;
    const alone = requires && !(requires in values) ? [`needs ${requires}`] : [];
    return [...alone, ...checkValue(value, property)].map((problem) => `${name} ${problem}`);
  });
  return [...absent, ...wrong];
}

function parametersIn(path: string, template: string): Values | undefined {
  // A volume's name is the one part that may hold slashes.
  const pattern = template.replace(/\{([^}]+)\}/g, (_, name) => (name === 'volume' ? '(.+)' : '([^/]+)'));
  const [matched, ...values] = new RegExp(`^${pattern}$`).exec(path) ?? [];
  const names = template.match(/(?<=\{)[^}]+/g) ?? [];
  return matched ? Object.fromEntries(names.map((name, index) => [name, values[index] ?? ''])) : undefined;
}

export function checkCall(schema: Resource[], { method, path, parameters }: Call): string[] {
  for (const resource of schema) {
    const operation = resource.info?.[method];
    const inPath = operation && parametersIn(path, resource.path);
    if (!inPath) continue;
    if (operation.allowtoken === 0) return ['tokens may not call it'];
    return checkValues({ ...parameters, ...inPath }, operation.parameters.properties ?? {});
  }
  return ['no such operation'];
}

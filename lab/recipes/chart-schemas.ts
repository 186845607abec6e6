// Turns the short notation of a stand-in chart's schemas.yaml into JSON Schema and CRDs.

/**
 * A type's name, `any`, `object` (of anything), `map` (of strings), `a|b` (one of), `^pattern`, `[shape]`, or an object
 * that has no other keys. There, `key!` is required, and `$unchecked` lists keys that take any value.
 */
export type Shape = string | [Shape] | { [key: string]: Shape };

export interface Kind {
  /** <plural>.<group>/<version> */
  resource: string;
  kind: string;
  scope?: 'Cluster';
  fields: Record<string, Shape>;
}

interface Schema {
  [keyword: string]: unknown;
  properties?: Record<string, Schema>;
}

/** How JSON Schema, or the structural schema of a CRD, allows and refuses unknown keys. */
interface Dialect {
  open: Schema;
  closed: Schema;
}

const forHelm: Dialect = { open: {}, closed: { additionalProperties: false } };
const forKubernetes: Dialect = { open: { 'x-kubernetes-preserve-unknown-fields': true }, closed: {} };

const words = (text: string): string[] => text.split(/\s+/).filter(Boolean);

function named(shape: string, dialect: Dialect): Schema {
  if (['string', 'integer', 'boolean'].includes(shape)) return { type: shape };
  if (shape === 'any') return dialect.open;
  if (shape === 'object') return { type: 'object', ...dialect.open };
  if (shape === 'map') return { type: 'object', additionalProperties: { type: 'string' } };
  if (shape.startsWith('^')) return { type: 'string', pattern: shape };
  if (shape.includes('|')) return { type: 'string', enum: shape.split('|') };
  throw new Error(`unknown shape: ${shape}`);
}

function toSchema(shape: Shape, dialect: Dialect): Schema {
  if (typeof shape === 'string') return named(shape, dialect);
  if (Array.isArray(shape)) return { type: 'array', items: toSchema(shape[0], dialect) };
  const fields = Object.entries(shape).flatMap(([key, value]): [string, Shape][] =>
    key === '$unchecked' && typeof value === 'string' ? words(value).map((name) => [name, 'any']) : [[key, value]],
  );
  const required = fields.filter(([key]) => key.endsWith('!')).map(([key]) => key.slice(0, -1));
  return {
    type: 'object',
    properties: Object.fromEntries(fields.map(([key, value]) => [key.replace(/!$/, ''), toSchema(value, dialect)])),
    ...(required.length > 0 ? { required } : {}),
    ...dialect.closed,
  };
}

/** `lacks` lists the dotted paths of keys to leave out. */
export function toValuesSchema(shape: Shape, lacks = ''): Schema {
  const schema = toSchema(shape, forHelm);
  for (const path of words(lacks)) {
    const keys = path.split('.');
    const last = keys.pop() ?? '';
    const siblings = keys.reduce((found, key) => found?.[key]?.properties, schema.properties);
    if (!siblings?.[last]) throw new Error(`no such key: ${path}`);
    Reflect.deleteProperty(siblings, last);
  }
  return schema;
}

export function toDefinition({ resource, kind, scope, fields }: Kind): object {
  const [name = '', version] = resource.split('/');
  const [plural, ...group] = name.split('.');
  const openAPIV3Schema = toSchema({ status: 'object', ...fields }, forKubernetes);
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name },
    spec: {
      group: group.join('.'),
      names: { kind, plural },
      scope: scope ?? 'Namespaced',
      versions: [
        { name: version, served: true, storage: true, subresources: { status: {} }, schema: { openAPIV3Schema } },
      ],
    },
  };
}

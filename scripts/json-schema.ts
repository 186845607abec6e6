// The JSON Schema of cluster.yaml, for editors.
import { z } from 'zod';
import { settingKeys } from '../src/settings/schema.ts';

/** A part of what zod generates, with the notes that the settings schema adds. */
export interface Described {
  type?: string | string[];
  description?: string;
  default?: unknown;
  enum?: unknown[];
  properties?: Record<string, Described>;
  additionalProperties?: Described | boolean;
  required?: string[];
  items?: Described;
  anyOf?: Described[];
  /** Other JSON types that the value may be written as. */
  shortForms?: string[];
  secret?: boolean;
  /** The reference does not list its keys, since its description covers them. */
  opaque?: boolean;
  /** The reference lists it in another place. */
  repeated?: boolean;
  /** It is required only where none of these other keys is given. */
  unless?: string | string[];
}

export function describe(keys: z.ZodRawShape): Record<string, Described> {
  return (z.toJSONSchema(z.object(keys), { io: 'input' }) as Described).properties ?? {};
}

const text = { type: 'string' };
const only = (properties: object, required: string[]): object => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});
const REFERENCE = { $ref: '#/definitions/reference' };

function mapValues<T>(record: Record<string, T>, map: (value: T) => object): Record<string, object> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, map(value)]));
}

function alternatives(properties: Record<string, Described>): object[] | undefined {
  const choices = Object.entries(properties).flatMap(([key, { unless }]) =>
    unless ? [{ anyOf: [key, unless].flat().map((name) => ({ required: [name] })) }] : [],
  );
  return choices.length > 0 ? choices : undefined;
}

/** Adds the other ways of writing each value: its short forms, and a reference. */
function widen(node: Described): object {
  const {
    description,
    default: fallback,
    shortForms = [],
    secret,
    anyOf,
    type,
    properties,
    additionalProperties,
    items,
  } = node;
  if (secret) return { description, ...REFERENCE };
  const long = {
    type: type === 'string' && !node.enum ? ['string', 'number'] : type,
    enum: node.enum,
    properties: properties && mapValues(properties, widen),
    required: node.required?.filter((key) => !properties?.[key]?.unless),
    allOf: properties && alternatives(properties),
    additionalProperties: typeof additionalProperties === 'object' ? widen(additionalProperties) : additionalProperties,
    items: items && widen(items),
  };
  const forms = [...(anyOf?.map(widen) ?? [long]), ...shortForms.map((form) => ({ type: form })), REFERENCE];
  return { description, default: fallback, anyOf: forms };
}

export function jsonSchema(): object {
  const reference = [
    only({ env: text }, ['env']),
    only({ file: text }, ['file']),
    only({ stack: text, output: text, backend: { anyOf: [text, REFERENCE] }, passphrase: REFERENCE }, [
      'stack',
      'output',
    ]),
  ];
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'homelab-k8s settings',
    type: 'object',
    // No key is required here, since any may come as an input instead.
    properties: mapValues(describe(settingKeys), widen),
    patternProperties: { '^x-': {} },
    additionalProperties: false,
    definitions: { reference: { anyOf: reference } },
  };
}

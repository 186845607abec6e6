// Values such as `local-lvm:8,discard=on`, whose one part without a key belongs to a default key.
import { fail, messageOf } from '../errors.ts';
import { problemsWith, without, type Parameter, type Parameters, type Values } from './parameters.ts';

export function parseProperties(value: string, defaultKey?: string): Values {
  const properties: Values = {};
  for (const part of value.split(',').filter((piece) => piece.trim())) {
    const pair = /^([^=]+)=(.+)$/.exec(part);
    if (!pair && part.includes('=')) fail('missing key in comma-separated list property');
    const key = pair?.[1] ?? defaultKey ?? fail('value without key, but schema does not define a default key');
    if (key in properties) fail(`duplicate key in comma-separated list property: ${key}`);
    properties[key] = pair?.[2] ?? part;
  }
  return properties;
}

/** The default key's value first, then the others in alphabetical order. */
export function printProperties(properties: Values, defaultKey = ''): string {
  const others = Object.entries(without(properties, defaultKey)).sort(([a], [b]) => (a < b ? -1 : 1));
  return [properties[defaultKey], ...others.map((pair) => pair.join('='))].filter(Boolean).join(',');
}

export function propertyString(parameters: Parameters, parse: (value: string) => Values = parseProperties): Parameter {
  const format = (value: string): string | undefined => {
    try {
      const problems = Object.entries(problemsWith(parse(value), parameters));
      return problems.length > 0 ? ['format error', ...problems.map((pair) => pair.join(': '))].join('\n') : undefined;
    } catch (error) {
      return messageOf(error);
    }
  };
  return { type: 'string', format };
}

export const withDefaultKey = (key: string, parameters: Parameters): Parameter =>
  propertyString(parameters, (value) => parseProperties(value, key));

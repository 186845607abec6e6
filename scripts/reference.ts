// The tables of docs/settings.md.
import { OUTPUTS } from '../src/action/outputs.ts';
import { fileKeys, inputKeys, runInputs, withDefault } from '../src/settings/schema.ts';
import { describe, type Described } from './json-schema.ts';

type Keys = Record<string, Described>;

export function sentenceFor({ description = '', default: fallback, secret }: Described): string {
  return [withDefault(description, fallback), secret && 'A secret.'].filter(Boolean).join(' ');
}

function valuesOf({ additionalProperties }: Described): Described | undefined {
  return typeof additionalProperties === 'object' ? additionalProperties : undefined;
}

function keysIn(node: Described): Keys {
  if (node.opaque) return {};
  const inner = node.items ?? node.anyOf?.[0] ?? valuesOf(node);
  if (!node.properties) return inner ? keysIn(inner) : {};
  return Object.fromEntries(Object.entries(node.properties).filter(([, { repeated }]) => !repeated));
}

function flatten(keys: Keys, prefix = ''): [string, Described][] {
  return Object.entries(keys).flatMap(([key, node]) => [
    [prefix + key, node] as [string, Described],
    ...flatten(keysIn(node), `${prefix}${key}${node.items ? '[]' : valuesOf(node) ? '.*' : ''}.`),
  ]);
}

function table(heading: string, rows: readonly (readonly [string, Described])[]): string {
  const lines = rows.map(([key, node]) => `| \`${key}\` | ${sentenceFor(node).replace(/\[.*\]\S*[\]]/, '`$&`')} |`);
  return [`| ${heading} | Meaning |`, '| --- | --- |', ...lines].join('\n');
}

/** The tables, by the name of their marker in the page. */
export function referenceTables(): Record<string, string> {
  const { 'control-planes': controlPlanes = {}, ...others } = describe(inputKeys);
  const longForms = flatten(others).filter(([key]) => key.includes('.') && !key.startsWith('workers'));
  return {
    inputs: table('Input', Object.entries(describe({ ...runInputs, ...inputKeys }))),
    file: table('Key', [...longForms, ...flatten(describe(fileKeys))]),
    node: table('Key', flatten(keysIn(controlPlanes))),
    outputs: table(
      'Output',
      Object.entries(OUTPUTS).map(([name, description]) => [name, { description }]),
    ),
  };
}

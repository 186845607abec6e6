// Writes the files that come from the settings schema. With --check, it only says which are out of date.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import { stringify } from 'yaml';
import { OUTPUTS } from '../src/action/outputs.ts';
import { inputs } from '../src/settings/schema.ts';
import { describe, jsonSchema } from './json-schema.ts';
import { referenceTables, sentenceFor } from './reference.ts';

const pathOf = (name: string): string => fileURLToPath(new URL(`../${name}`, import.meta.url));
const read = (name: string): string => (existsSync(pathOf(name)) ? readFileSync(pathOf(name), 'utf8') : '');

function actionYml(): string {
  const described = (entries: [string, string][]): object =>
    Object.fromEntries(entries.map(([name, description]) => [name, { description }]));
  const action = {
    name: 'homelab-k8s',
    description: 'Builds a highly available Kubernetes cluster from one workflow step, and keeps it that way',
    branding: { icon: 'server', color: 'blue' },
    inputs: described(Object.entries(describe(inputs)).map(([name, node]) => [name, sentenceFor(node)])),
    outputs: described(Object.entries(OUTPUTS)),
    runs: { using: 'node24', main: 'dist/action.js', post: 'dist/post.js' },
  };
  const header = '# Written by `npm run generate`. No input has a `default`, since that would override cluster.yaml.';
  return `${header}\n${stringify(action, { lineWidth: 0 })}`;
}

function settingsPage(): string {
  const tables = referenceTables();
  return read('docs/settings.md').replace(
    /(<!-- generated: (\w+) -->)[^]*?(<!-- end -->)/g,
    (_whole, begin: string, name: string, end: string) => `${begin}\n\n${tables[name] ?? ''}\n\n${end}`,
  );
}

const files = {
  'action.yml': actionYml(),
  'cluster.schema.json': JSON.stringify(jsonSchema()),
  'docs/settings.md': settingsPage(),
};

for (const [name, content] of Object.entries(files)) {
  const filepath = pathOf(name);
  const formatted = await format(content, { ...(await resolveConfig(filepath)), filepath });
  if (formatted === read(name)) continue;
  if (process.argv.includes('--check')) {
    console.error(`${name} is out of date. Run: npm run generate`);
    process.exitCode = 1;
  } else writeFileSync(filepath, formatted);
}

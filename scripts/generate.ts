// Writes the files that come from the settings schema. With --check, it only says which are out of date.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format, resolveConfig } from 'prettier';
import { calledAction, connectAction, rootAction, withSettings } from './action-files.ts';
import { jsonSchema } from './json-schema.ts';
import { referenceTables } from './reference.ts';
import { settingsTypes } from './settings-types.ts';

const pathOf = (name: string): string => fileURLToPath(new URL(`../${name}`, import.meta.url));
const read = (name: string): string => (existsSync(pathOf(name)) ? readFileSync(pathOf(name), 'utf8') : '');

function settingsPage(): string {
  const tables = referenceTables();
  return read('docs/settings.md').replace(
    /(<!-- generated: (\w+) -->)[^]*?(<!-- end -->)/g,
    (_whole, begin: string, name: string, end: string) => `${begin}\n\n${tables[name] ?? ''}\n\n${end}`,
  );
}

const reusable = ['deploy', 'rebuild', 'drift', 'backup'].map((name) => `.github/workflows/${name}.yml`);

const files = {
  'action.yml': rootAction(),
  '.github/actions/run/action.yml': calledAction(),
  'connect/action.yml': connectAction(),
  ...Object.fromEntries(reusable.map((name) => [name, withSettings(read(name))])),
  'cluster.schema.json': JSON.stringify(jsonSchema()),
  'cluster.schema.d.ts': settingsTypes(),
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

import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import ts from 'typescript';
import { scratchFolder } from '../support/scratch.ts';

/** Each cycle as "a.ts -> b.ts -> a.ts". Imports of types, re-exports and import() all count. */
function cyclesIn(folder: string) {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.ts'));
  const importsOf = (file: string) =>
    ts
      .preProcessFile(readFileSync(join(folder, file), 'utf8'))
      .importedFiles.map(({ fileName }) => join(dirname(file), fileName.startsWith('.') ? fileName : ''))
      .filter((imported) => files.includes(imported));

  const cycles = new Set<string>();
  const finished = new Set<string>();
  const visit = (file: string, importers: string[]) => {
    if (importers.includes(file)) cycles.add([...importers.slice(importers.indexOf(file)), file].join(' -> '));
    else if (!finished.has(file)) {
      for (const imported of importsOf(file)) visit(imported, [...importers, file]);
      finished.add(file);
    }
  };
  for (const file of files.sort()) visit(file, []);
  return [...cycles];
}

test('src/ has no import cycle', () => {
  expect(cyclesIn('src')).toEqual([]);
});

test.each([
  "import { a } from '../a.ts';",
  "import type { A } from '../a.ts';",
  "export type { A } from '../a.ts';",
  "export * from '../a.ts';",
  "type A = import('../a.ts').A;",
  "await import('../a.ts');",
])('a cycle through %s is found', (line) => {
  const folder = scratchFolder({ 'a.ts': "import './b.ts';", 'b.ts': "import './in/c.ts';", 'in/c.ts': line });
  expect(cyclesIn(folder)).toEqual(['a.ts -> b.ts -> in/c.ts -> a.ts']);
});

test('two paths to the same file are no cycle', () => {
  const files = { 'a.ts': "import './b.ts'; import './c.ts';", 'b.ts': "import './c.ts';", 'c.ts': '' };
  expect(cyclesIn(scratchFolder(files))).toEqual([]);
});

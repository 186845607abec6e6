// Builds dist/, or the folder named by the first argument: one bundle, and a launcher for each of its programs.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PROGRAMS } from '../src/index.ts';
import { withStableChunkNames } from './chunk-names.ts';

type Ncc = (
  entry: string,
  options: object,
) => Promise<{ code: string; assets: Record<string, { source: Buffer | string }> }>;

const require = createRequire(import.meta.url);
const ncc = require('@vercel/ncc') as Ncc;
const root = fileURLToPath(new URL('..', import.meta.url));
const target = resolve(process.argv[2] ?? join(root, 'dist'));
const compiled = join(root, '.compiled');

// Pulumi loads the TypeScript compiler and half of npm to serialise closures, which this tool never does. ssh2 works without its
// native parts, and with them the bundle would depend on the machine that built it.
const LEFT_OUT = [
  '../../typescript-shim',
  './typescript-shim',
  'typescript',
  'ts-node',
  '../vendor/ts-node@7.0.1',
  '@npmcli/arborist',
  // An optional checksum of Azure's storage client, which @actions/cache does not ask for. Bundled, it fails to load.
  './crc64.js',
];

function write(name: string, content: string, mode = 0o644): void {
  mkdirSync(dirname(join(target, name)), { recursive: true });
  writeFileSync(join(target, name), content, { mode });
}

try {
  const flags = ['--project', join(root, 'scripts/tsconfig.bundle.json'), '--outDir', compiled];
  execFileSync(process.execPath, [require.resolve('typescript/bin/tsc'), ...flags], { stdio: 'inherit' });
  const { code, assets } = await ncc(join(compiled, 'index.js'), {
    esm: false,
    cache: false,
    minify: true,
    quiet: true,
    license: 'licenses.txt',
    externals: {
      ...Object.fromEntries(LEFT_OUT.map((name) => [name, './nothing.js'])),
      'cpu-features': 'cpu-features',
    },
  });

  const files = new Map([['index.js', code]]);
  // The other assets are a Windows program of ssh2 and the .proto files of gRPC's optional services.
  for (const [name, { source }] of Object.entries(assets)) {
    if (/\.(js|txt)$/.test(name)) files.set(name, String(source));
  }

  rmSync(target, { recursive: true, force: true });
  for (const [name, text] of withStableChunkNames(files)) write(name, text);
  write('nothing.js', 'module.exports = {};\n');
  write('package.json', '{ "type": "commonjs" }\n');
  for (const name of PROGRAMS) {
    write(`${name}.js`, `#!/usr/bin/env node\nrequire('./index.js').launch('${name}');\n`, 0o755);
  }
} catch (error) {
  // Left to Node, the error would be shown with its line of source, and that line is all of ncc.
  console.error(String(error));
  process.exitCode = 1;
} finally {
  rmSync(compiled, { recursive: true, force: true });
}

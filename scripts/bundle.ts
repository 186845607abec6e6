// Builds dist/, or the folder named by the first argument. All code lies directly in that folder, so any of it finds the
// launchers beside itself.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { PROGRAMS } from '../src/launch.ts';
import { declarationsOf } from './declarations.ts';
import { licensesOf } from './licenses.ts';

const root = fileURLToPath(new URL('..', import.meta.url));
const target = resolve(process.argv[2] ?? join(root, 'dist'));

const LIBRARIES = { index: 'src/index.ts', pulumi: 'src/components/index.ts' };

// Pulumi loads the TypeScript compiler and much of npm to serialise closures, which this tool never does.
const UNUSED = /^(typescript|ts-node|@npmcli\/arborist)$|\/typescript-shim$|\/vendor\/ts-node@/;
// ssh2 works without its native parts. With them, the bundle would depend on the machine that built it.
const NATIVE = /^cpu-features$|\.node$/;

const leaveOut: Plugin = {
  name: 'leave-out',
  setup(bundler) {
    bundler.onResolve({ filter: UNUSED }, () => ({ path: 'unused', namespace: 'left-out' }));
    bundler.onResolve({ filter: NATIVE }, () => ({ path: 'native', namespace: 'left-out' }));
    bundler.onLoad({ filter: /^unused$/, namespace: 'left-out' }, () => ({ contents: 'module.exports = {};' }));
    bundler.onLoad({ filter: /^native$/, namespace: 'left-out' }, () => ({
      contents: 'module.exports = {}; throw new Error("not bundled");',
    }));
  },
};

// The bundled CommonJS packages use these, which an ES module lacks.
const COMMONJS_GLOBALS = [
  'const require = process.getBuiltinModule("module").createRequire(import.meta.url);',
  'const __filename = import.meta.filename, __dirname = import.meta.dirname;',
].join('');

function write(name: string, content: string | Uint8Array, mode = 0o644): void {
  const path = resolve(target, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
}

const common = {
  absWorkingDir: root,
  outdir: target,
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  legalComments: 'none',
  // The output depends on its sources' paths, which must not depend on where node_modules really is.
  preserveSymlinks: true,
  metafile: true,
  write: false,
} as const satisfies BuildOptions;

const programs = await build({
  ...common,
  entryPoints: ['src/launch.ts'],
  splitting: true,
  chunkNames: 'chunk-[hash]',
  minify: true,
  keepNames: true,
  banner: { js: COMMONJS_GLOBALS },
  plugins: [leaveOut],
});
// These run in the user's process. They hold none of the engine, and use the user's own Pulumi packages.
const libraries = await build({ ...common, entryPoints: LIBRARIES, external: ['@pulumi/*'] });

rmSync(target, { recursive: true, force: true });
for (const { path, contents } of [...programs.outputFiles, ...libraries.outputFiles]) write(path, contents);
for (const name of PROGRAMS) {
  write(`${name}.js`, `#!/usr/bin/env node\nimport { launch } from './launch.js';\nawait launch('${name}');\n`, 0o755);
}
for (const [name, entry] of Object.entries(LIBRARIES)) write(`${name}.d.ts`, declarationsOf(join(root, entry)));
write('package.json', '{ "type": "module" }\n');
const outputs = [programs, libraries].flatMap(({ metafile }) => Object.values(metafile.outputs));
const sources = outputs.flatMap(({ inputs }) => Object.keys(inputs));
write('licenses.txt', licensesOf(root, sources));

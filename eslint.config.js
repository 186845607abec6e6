import { basename, dirname, relative, resolve, sep } from 'node:path';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

// These are outside tsconfig.json.
const untyped = ['__tests__/**', 'lab/scenarios/**', 'examples/**'];

// A layer may import only from the layers after it. Those that share a line are peers and do not import each other.
const layers = [
  ['launch', 'index', 'components'],
  ['action', 'cli', 'library'],
  ['commands'],
  ['pulumi'],
  ['settings'],
  ['registry'],
  ['distributions', 'machines', 'report'],
  ['addons', 'backups'],
  ['definitions'],
  ['engine'],
  ['cluster'],
  ['system'],
];

// In these layers, each folder is a peer of the others too.
const layersOfPeers = ['distributions', 'machines'];

const rankOf = (layer) => layers.findIndex((peers) => peers.includes(layer));

/** The folders that a file lies in, from the repository's root down. A file directly in src/ is a layer of its own. */
function foldersOf(file) {
  const folders = relative(import.meta.dirname, dirname(file)).split(sep);
  return folders.length === 1 ? [...folders, basename(file, '.ts')] : folders;
}

function violationOf([, layer, part], [root, otherLayer, otherPart]) {
  if (root !== 'src' || otherLayer === undefined) return 'A layer imports only from layers, and from packages.';
  if (rankOf(layer) < 0) return `Give ${layer}/ its place in the list of layers.`;
  if (otherLayer !== layer) {
    return rankOf(otherLayer) > rankOf(layer) ? undefined : 'Imports point down the layers in docs/architecture.md.';
  }
  const isPeer = layersOfPeers.includes(layer) && otherPart !== undefined && otherPart !== part;
  return isPeer ? `What the ${layer} share belongs in a lower layer.` : undefined;
}

// no-restricted-imports sees only how a path is spelt, and no import(). This rule resolves the path.
const importsPointDown = {
  create: (context) => ({
    'ImportDeclaration, ImportExpression, TSImportType, ExportAllDeclaration, ExportNamedDeclaration'({ source }) {
      if (typeof source?.value !== 'string' || !/^\..*(?<!cluster\.schema\.js)$/.test(source.value)) return;
      const target = resolve(dirname(context.filename), source.value);
      const message = violationOf(foldersOf(context.filename), foldersOf(target));
      if (message) context.report({ node: source, message });
    },
  }),
};

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  {
    files: ['**/*.ts'],
    ignores: untyped,
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  { files: untyped.map((folder) => `${folder}/*.ts`), extends: [typescript.configs.strict] },
  { rules: { curly: ['error', 'multi-line'] } },
  {
    files: ['src/**/*.ts'],
    plugins: { layers: { rules: { 'imports-point-down': importsPointDown } } },
    rules: { 'layers/imports-point-down': 'error' },
  },
  {
    files: ['lab/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '^(\\.\\./)+src/', message: 'The lab shares no code with the product.' }] },
      ],
    },
  },
);

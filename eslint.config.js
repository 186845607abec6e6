import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

const tests = ['__tests__/**', 'lab/scenarios/**'];

// A layer may import only from the layers after it. Those that share a line are peers and do not import each other.
const layers = [
  ['action', 'cli'],
  ['commands'],
  ['stacks'],
  ['settings'],
  ['addons', 'backups', 'distributions', 'machines', 'report'],
  ['cluster'],
  ['system'],
];

const forbidImports = (files, folders, message) => ({
  files,
  rules: {
    'no-restricted-imports': ['error', { patterns: [{ regex: `^(\\.\\./)+(${folders.join('|')})/`, message }] }],
  },
});

const importsPointDown = layers.flatMap((peers, depth) =>
  peers.map((layer) =>
    forbidImports(
      [`src/${layer}/**`],
      layers
        .slice(0, depth + 1)
        .flat()
        .filter((other) => other !== layer),
      'Imports point down the list of layers in docs/architecture.md.',
    ),
  ),
);

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  {
    files: ['**/*.ts'],
    ignores: tests,
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  { files: tests.map((folder) => `${folder}/*.ts`), extends: [typescript.configs.strict] },
  { rules: { curly: ['error', 'multi-line'] } },
  importsPointDown,
  forbidImports(['lab/**'], ['src'], 'The lab shares no code with the product.'),
);

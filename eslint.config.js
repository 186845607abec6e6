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

const forbidImports = (files, folders, message, steps = '+') => ({
  files,
  rules: {
    'no-restricted-imports': ['error', { patterns: [{ regex: `^(\\.\\./)${steps}(${folders.join('|')})/`, message }] }],
  },
});

// A layer may have a folder with another layer's name, so what counts is how many steps lead out of it.
const importsPointDown = layers.flatMap((peers, rank) =>
  peers.flatMap((layer) =>
    [1, 2, 3].map((depth) =>
      forbidImports(
        [`src/${layer}/${'*/'.repeat(depth - 1)}*.ts`],
        layers
          .slice(0, rank + 1)
          .flat()
          .filter((other) => other !== layer),
        'Imports point down the list of layers in docs/architecture.md.',
        `{${depth}}`,
      ),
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

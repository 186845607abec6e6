import { expect, test } from '@jest/globals';
import { withStableChunkNames } from '../../scripts/chunk-names.ts';

const chunk = (numbers: number[], module: number, code: string) =>
  `exports.id = ${numbers[0]};\nexports.ids = [${numbers.join()}];\n/***/ ${module}:\n${code}`;

const build = (shared: number) =>
  new Map([
    ['index.js', `__nccwpck_require__.e(${shared}),__nccwpck_require__.e(84)`],
    [`${shared}.index.js`, chunk([shared], 52914, 'other.e(84)')],
    ['84.index.js', chunk([84, shared], 1806, `__webpack_require__.e(/* import() */ ${shared})`)],
  ]);

test('two builds that number a chunk differently end up the same', () => {
  expect(withStableChunkNames(build(561))).toEqual(withStableChunkNames(build(697)));
});

test('what is loaded is still there, and other numbers stay', () => {
  const bundle = withStableChunkNames(build(561));
  const loaded = bundle.get('index.js')?.match(/(?<=")\w+(?=")/g) ?? [];
  expect(loaded.map((name) => bundle.get(`${name}.index.js`))).toEqual([
    expect.stringContaining('52914:\nother.e(84)'),
    expect.stringContaining('1806:'),
  ]);
});

test('a form that is not known stops the build', () => {
  const odd = build(561).set('index.js', '__webpack_require__.e(/* other */ 84)');
  expect(() => withStableChunkNames(odd)).toThrow('no chunk /* other */ 84');
  expect(() => withStableChunkNames(new Map([['7.index.js', 'exports.modules={1:()=>{}}']]))).toThrow('no chunk 7');
});

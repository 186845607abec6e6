import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { BLOCKS, bundle, codeSpansOf, namesIn, PAGES } from './pages.ts';

const usual = [...namesIn(bundle(['--help'])), '--version'];
const ofInit = namesIn(bundle(['init', '--help']));

// The program's name and its words, up to a comment or the shell's next command. A mark such as
// "homelab-k8s format=1" is none.
const CALL = /(?<=^|[\s(])homelab-k8s +(?!\w+=)[^#|;&)>\n]+/gm;

const calls = [
  ...BLOCKS.filter(({ language }) => language !== 'text'),
  ...PAGES.flatMap((place) => codeSpansOf(place).map((content) => ({ place, content }))),
].flatMap(({ place, content }) =>
  (content.replace(/\s*\\\n\s*/g, ' ').match(CALL) ?? []).map((line) => ({ place, line: line.trim() })),
);

test('the scan finds command lines in blocks and in sentences, and follows one over its line ends', () => {
  expect(calls.map(({ line }) => line)).toEqual(
    expect.arrayContaining(['homelab-k8s shell', expect.stringMatching(/^homelab-k8s init .* --action /)]),
  );
});

test.each(calls)('$place: $line has a real command and real flags', ({ line }) => {
  const [, first = '--help', ...rest] = line.split(/ +/);
  const names = [first, ...rest.filter((word) => word.startsWith('--'))].map((word) => word.split('=')[0]);
  expect(names.filter((name) => !(first === 'init' ? ofInit : usual).includes(name))).toEqual([]);
});

test("--version prints the package's version", () => {
  expect(bundle(['--version'])).toBe(`${JSON.parse(readFileSync('package.json', 'utf8')).version}\n`);
});

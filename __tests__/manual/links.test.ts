import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import Slugger from 'github-slugger';
import { codeSpansOf, filesIn, inlineTokensOf, PAGES, tokensOf } from './pages.ts';

function linksOf(page: string) {
  return inlineTokensOf(page)
    .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
    .filter((link) => !/^[a-z]+:/.test(link))
    .map((link) => {
      const [path, anchor] = decodeURI(link).split('#');
      return { link, file: path ? join(dirname(page), path) : page, anchor };
    });
}

function anchorsOf(page: string) {
  const slugger = new Slugger();
  return tokensOf(page)
    .filter((_token, index, all) => all[index - 1]?.type === 'heading_open')
    .map(({ children }) => slugger.slug((children ?? []).map(({ content }) => content).join('')));
}

test.each(PAGES)('every relative link and anchor in %s leads somewhere', (page) => {
  const broken = linksOf(page).filter(
    ({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)),
  );
  expect(broken.map(({ link }) => link)).toEqual([]);
});

test('the README leads to every file in docs/', () => {
  expect(linksOf('README.md').map(({ file }) => file)).toEqual(expect.arrayContaining(filesIn('docs')));
});

test('the files that the guide for contributors names are there', () => {
  const paths = codeSpansOf('docs/contributing.md').filter((span) => /^(src|scripts|lab|__tests__)\/\S*$/.test(span));
  expect(paths.filter((path) => !existsSync(path))).toEqual([]);
});

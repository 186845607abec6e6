import { expect, test } from '@jest/globals';
import { filesIn, read, tokensOf } from './pages.ts';

// Literals that are joined by + are read as one.
const sources = filesIn('src').map((path) => read(path).replace(/['"`] \+\s+['"`]/g, ''));

// An entry begins with its messages, on a line of their own.
const messages = tokensOf('docs/troubleshooting.md').flatMap(({ children }) => {
  const end = children?.findIndex(({ type }) => type === 'hardbreak') ?? -1;
  const lead = children?.slice(0, Math.max(end, 0)) ?? [];
  return lead.filter(({ type }) => type === 'code_inline').map(({ content }) => content);
});

test.each(messages)('the product still says "%s"', (message) => {
  const parts = message.split('…');
  expect(sources.some((source) => parts.every((part) => source.includes(part)))).toBe(true);
});

// The manual, as GitHub reads it. Pages and blocks are found by scanning, so that a new one cannot be missed.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import MarkdownIt from 'markdown-it';

export const read = (path: string) => readFileSync(path, 'utf8');

export const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

export const PAGES = ['README.md', 'lab/README.md', ...filesIn('docs').filter((path) => path.endsWith('.md'))];

export const tokensOf = (page: string) => new MarkdownIt({ html: true }).parse(read(page), {});

export const inlineTokensOf = (page: string) => tokensOf(page).flatMap(({ children }) => children ?? []);

export const codeSpansOf = (page: string) =>
  inlineTokensOf(page).flatMap(({ type, content }) => (type === 'code_inline' ? [content] : []));

export const BLOCKS = PAGES.flatMap((page) =>
  tokensOf(page)
    .filter(({ type }) => type === 'fence' || type === 'code_block')
    .map(({ info, content, map }) => ({
      place: `${page}:${(map?.[0] ?? 0) + 1}`,
      language: info.trim().split(' ')[0].toLowerCase(),
      content,
    })),
);

export function bundle(words: string[], env = {}) {
  return execFileSync(process.execPath, ['dist/homelab-k8s.js', ...words], { env, stdio: 'pipe', encoding: 'utf8' });
}

/** The first word of each entry in a help text: its commands and flags. */
export const namesIn = (help: string) => [...help.matchAll(/^ {2}(?:-\w, )?([\w-]+)/gm)].map(([, name]) => name);

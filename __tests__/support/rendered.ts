import MarkdownIt from 'markdown-it';

const parser = new MarkdownIt({ html: true, linkify: true });

/** What a Markdown parser makes of a text. */
export function rendered(markdown: string) {
  const blocks = parser.parse(markdown, {});
  const spans = blocks.flatMap(({ children }) => children ?? []);
  const rows: string[][] = [];
  for (const [index, { type }] of blocks.entries()) {
    if (type === 'tr_open') rows.push([]);
    if (/^t[hd]_open$/.test(type)) {
      rows.at(-1)?.push((blocks[index + 1].children ?? []).map(({ content }) => content).join(''));
    }
  }
  const contentsOf = (kind: string) =>
    [...blocks, ...spans].filter(({ type }) => type === kind).map(({ content }) => content);
  return {
    rows,
    fences: contentsOf('fence'),
    html: contentsOf('html_block'),
    /** Where GitHub looks for mentions and references: all but code. */
    prose: contentsOf('text').join('\n'),
    /** Links, images, emphasis and the like. */
    markup: spans.map(({ type }) => type).filter((type) => type !== 'text' && type !== 'code_inline'),
  };
}

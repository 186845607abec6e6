// Draws a terminal's log, ANSI colours included, as an SVG: npx tsx scripts/picture.ts <LOG >docs/run.svg
import { text } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';
import Anser, { type AnserJsonEntry } from 'anser';

const [FONT_SIZE, CELL_WIDTH, LINE_HEIGHT, MARGIN] = [13, 7.9, 18, 16];
const FONTS = 'ui-monospace, SFMono-Regular, Menlo, Consolas, DejaVu Sans Mono, monospace';
// A terminal's own red and blue are too dark for this background.
const COLOURS: Readonly<Record<string, string>> = {
  black: '#8b949e',
  red: '#ff7b72',
  green: '#3fb950',
  yellow: '#d29922',
  blue: '#58a6ff',
  magenta: '#bc8cff',
  cyan: '#39c5cf',
  white: '#e6edf3',
};

function span({ content, fg, decorations }: AnserJsonEntry): string {
  const fill = fg && COLOURS[fg.replace(/^ansi-(bright-)?/, '')];
  const style = [
    fill ? ` fill="${fill}"` : '',
    decorations.includes('bold') ? ' font-weight="bold"' : '',
    decorations.includes('dim') ? ' fill-opacity="0.6"' : '',
  ].join('');
  // XML allows no control characters.
  const escaped = Anser.escapeForHtml(content.replace(/[^\P{Cc}\t]/gu, ''));
  return style ? `<tspan${style}>${escaped}</tspan>` : escaped;
}

// A colour lasts beyond the end of its line, so the log is parsed whole.
const log = (await text(process.stdin)).trimEnd();
const rows = Anser.ansiToJson(log, { use_classes: true, remove_empty: true })
  .map((entry) =>
    entry.content
      .split('\n')
      .map((content) => span({ ...entry, content }))
      .join('\n'),
  )
  .join('')
  .split('\n');

const plainRows = stripVTControlCharacters(log).split(/\r?\n/);
const width = Math.ceil(Math.max(...plainRows.map(({ length }) => length)) * CELL_WIDTH) + 2 * MARGIN;
const height = rows.length * LINE_HEIGHT + 2 * MARGIN;
const baselineOf = (index: number): number => MARGIN + FONT_SIZE + index * LINE_HEIGHT;

console.log(`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">
<rect width="100%" height="100%" rx="6" fill="#0d1117"/>
<g font-family="${FONTS}" font-size="${FONT_SIZE}" fill="#e6edf3">
${rows.map((row, index) => `<text x="${MARGIN}" y="${baselineOf(index)}" xml:space="preserve">${row}</text>`).join('\n')}
</g>
</svg>`);

import type { Problem } from '../system/errors.ts';
import { printable } from '../system/progress.ts';
import { formatSeconds } from '../system/text.ts';
import type { Report } from './report.ts';
import { tableOf, tablesOf, type Table } from './tables.ts';
import { formatOutcome, formatProblem } from './text.ts';

// GitHub discards a larger summary.
const LARGEST_SUMMARY = 1024 * 1024;
const MAX_ROWS = 600;
const LONGEST_CELL = 500;
const LONGEST_PROBLEM = 10_000;

// Mentions, references, commits, links, emoji and formulas. GitHub finds these in the rendered text, except in code.
const AUTOLINKED = /[@$]|#\d|\bGH-\d|\b[\da-f]{7,40}\b|www\.|:\/\/|:[\w+-]+:/i;

const REPAIRS = { up: 'yes', consent: 'with confirm', manual: 'no' };

/** Long lists are cut until the text fits in `bytes`. */
export function formatMarkdown(report: Report, bytes = LARGEST_SUMMARY): string {
  for (let maxRows = MAX_ROWS; ; maxRows = Math.floor(maxRows * 0.8)) {
    const markdown = withRowsUpTo(maxRows, report);
    if (maxRows === 0 || Buffer.byteLength(markdown) <= bytes) return markdown;
  }
}

function withRowsUpTo(maxRows: number, report: Report): string {
  const title = `## homelab-k8s ${escape(report.command)}${report.cluster ? `: ${escape(report.cluster)}` : ''}`;
  const endpoint = report.endpoint ? ` The API is at ${escape(report.endpoint)}.` : '';
  const otherFindings = report.findings.filter(({ layer }) => layer === undefined);
  const driftFindings = report.findings.filter(({ layer }) => layer !== undefined);
  const drift = tableOf('Drift', driftFindings, {
    Layer: ({ layer }) => layer,
    Subject: ({ subject }) => subject,
    'What differs': ({ message }) => message,
    '`up` repairs it': ({ repair }) => repair && REPAIRS[repair],
  });
  const phases = tableOf('Phases', report.phases, {
    Phase: ({ name }) => name,
    Time: ({ seconds }) => formatSeconds(seconds),
  });
  const sections = [
    title,
    formatOutcome(report) + endpoint,
    ...problems('Errors', report.errors, maxRows),
    ...table(drift, maxRows),
    ...problems('Findings', otherFindings, maxRows),
    ...[...tablesOf(report), phases].flatMap((one) => table(one, maxRows)),
  ];
  return `${sections.join('\n\n')}\n`;
}

/** Makes one line that renders literally. Character references are never read as Markdown, HTML or a table's border. */
function escape(text: string): string {
  const words = printable(text).trim().split(/\s+/);
  const encode = (character: string): string => `&#${character.codePointAt(0) ?? 0};`;
  return words
    .map((word) => (AUTOLINKED.test(word) ? code(word) : word.replace(/[^\p{L}\p{N}.,;'"/=+-]/gu, encode)))
    .join(' ');
}

function code(word: string): string {
  const fence = fenceFor(word, 1);
  return [fence, word, fence].join(word.includes('`') ? ' ' : '');
}

function fenceFor(text: string, shortest: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), shortest));
}

function clip(text: string, longest: number): string {
  return text.length > longest ? `${text.slice(0, longest).replace(/\p{Cs}$/u, '')}…` : text;
}

function table({ title, heading, rows }: Table, maxRows: number): string[] {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  // A bar ends a cell even within code.
  const cell = (text: string): string => escape(clip(text, LONGEST_CELL)).replaceAll('|', '\\|');
  const lines = [heading, heading.map(() => '---'), ...rows.slice(0, maxRows).map((row) => row.map(cell))].map(line);
  return section(title, lines.join('\n'), rows.length, maxRows);
}

function problems(title: string, list: readonly Problem[], maxRows: number): string[] {
  const shown = list.slice(0, maxRows).map((problem) => clip(formatProblem(problem), LONGEST_PROBLEM));
  const text = shown.join('\n');
  const fence = fenceFor(text, 3);
  return section(title, `${fence}text\n${text}\n${fence}`, list.length, maxRows);
}

function section(title: string, content: string, count: number, maxRows: number): string[] {
  if (count === 0) return [];
  return [`### ${title}`, content, ...(count > maxRows ? [`The report has ${count - maxRows} more.`] : [])];
}

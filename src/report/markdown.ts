import type { Problem } from '../system/errors.ts';
import { verdictOf, type Report } from './report.ts';
import { addOnTable, backupTable, nodeTable, phaseTable, stepTable, type Table } from './tables.ts';
import { formatProblem } from './text.ts';

// GitHub drops a summary of more than 1 MiB whole.
const MOST_ROWS = 600;
const LONGEST_BLOCK = 100_000;

export function formatMarkdown(report: Report): string {
  const title = `## homelab-k8s ${escape(report.command)}${report.cluster ? `: ${escape(report.cluster)}` : ''}`;
  const endpoint = report.endpoint ? ` The API is at ${escape(report.endpoint)}.` : '';
  const sections = [
    title,
    verdictOf(report) + endpoint,
    problems('Errors', report.errors),
    problems('Findings', report.findings),
    ...[nodeTable, addOnTable, backupTable, stepTable, phaseTable].map((tableOf) => table(tableOf(report))),
  ];
  return `${sections.filter((section) => section !== '').join('\n\n')}\n`;
}

/** Character references are never read as Markdown, HTML or a table's border. */
export function escape(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .replace(/[^\p{L}\p{N} .,;'"/=+-]/gu, (character) => `&#${character.codePointAt(0) ?? 0};`);
}

function table({ title, heading, rows }: Table): string {
  if (rows.length === 0) return '';
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  const shown = rows.slice(0, MOST_ROWS).map((row) => line(row.map((cell) => escape(cell.slice(0, 300)))));
  const rest = rows.length > MOST_ROWS ? ['', `The report has ${rows.length - MOST_ROWS} more.`] : [];
  return [`### ${title}`, '', line(heading), line(heading.map(() => '---')), ...shown, ...rest].join('\n');
}

function problems(title: string, list: readonly Problem[]): string {
  if (list.length === 0) return '';
  const text = list.map(formatProblem).join('\n').slice(0, LONGEST_BLOCK);
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2) + 1);
  return `### ${title}\n\n${fence}text\n${text}\n${fence}`;
}

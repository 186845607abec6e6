import type { Finding, Problem } from '../system/errors.ts';
import { printable } from '../system/progress.ts';
import type { RenderedFile } from '../engine/events.ts';
import type { Report } from './report.ts';
import { addOnTable, backupTable, nodeTable, stepTable, type Table } from './tables.ts';

/** The nodes, and the steps that the log has not already shown one by one. */
export function formatTables(report: Report): string[] {
  const unseen = report.steps.filter(({ status }) => status === 'planned' || status === 'skipped');
  return [nodeTable(report), addOnTable(report), backupTable(report), stepTable({ ...report, steps: unseen })]
    .filter(({ rows }) => rows.length > 0)
    .flatMap((table) => ['', ...formatTable(table)]);
}

function formatTable({ heading, rows }: Table): string[] {
  const lines = [heading.map((name) => name.toUpperCase()), ...rows].map((row) => row.map(printable));
  const widths = heading.map((_name, column) => Math.max(...lines.map((row) => row[column]?.length ?? 0)));
  return lines.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

export function formatProblem({ subject, message }: Problem): string {
  const [first = '', ...rest] = message.split(/\r\n?|\n/).map(printable);
  return [`${printable(subject)}: ${first}`, ...rest.map((line) => `  ${line}`)].join('\n');
}

const REPAIRS = { up: 'up repairs it', consent: 'up repairs it with confirm', manual: 'up does not repair it' };

export function formatFinding({ subject, message, repair }: Finding): string {
  return formatProblem({ subject, message: repair ? `${message} [${REPAIRS[repair]}]` : message });
}

export function formatFiles(files: readonly RenderedFile[]): string {
  return files.map(({ node, path, content }) => `==> ${node}: ${path} <==\n${content}`).join('\n');
}

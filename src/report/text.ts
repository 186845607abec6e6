// The report as plain text.
import type { RenderedFile } from '../engine/events.ts';
import type { Finding, Problem } from '../system/errors.ts';
import { printable } from '../system/progress.ts';
import { plural } from '../system/text.ts';
import { EXIT, type Report } from './report.ts';
import { tablesOf, type Table } from './tables.ts';

/** Leaves out the steps that the log has already shown. */
export function formatTables(report: Report): string[] {
  const unseen = report.steps.filter(({ status }) => status === 'planned' || status === 'skipped');
  return tablesOf({ ...report, steps: unseen })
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

/** The outcome in one sentence. */
export function formatOutcome({ command, exitCode, changed, steps, errors, findings, nodes }: Report): string {
  const done = plural(steps.filter(({ status }) => status === 'done').length, 'step');
  if (exitCode === EXIT.refused) return `Refused, with ${plural(errors.length, 'problem')}. Nothing was changed.`;
  if (exitCode === EXIT.failed) {
    return `Failed, with ${plural(errors.length, 'error')}. ${changed ? `${done} done.` : 'Nothing was changed.'}`;
  }
  switch (command) {
    case 'validate':
    case 'render':
      return 'The settings are valid.';
    case 'preview':
      return steps.length > 0 ? `up would take ${plural(steps.length, 'step')}.` : 'up would change nothing.';
    case 'drift': {
      const drifted = findings.filter(({ repair }) => repair);
      const repairable = drifted.filter(({ repair }) => repair === 'up').length;
      return drifted.length > 0
        ? `Drift: ${plural(drifted.length, 'finding')}, of which up repairs ${repairable}.`
        : 'No drift.';
    }
    case 'backup':
      return 'The backup was written, read back and verified.';
    case 'destroy':
      return changed ? 'The cluster is destroyed.' : 'There was nothing to destroy.';
    case 'unlock':
      return 'No lock is left.';
    default: {
      const ready = nodes.some((node) => node.ready !== undefined)
        ? `${nodes.filter((node) => node.ready).length} of ${plural(nodes.length, 'node')} Ready.`
        : `${plural(nodes.length, 'machine')}, without Kubernetes.`;
      return `${changed ? `Done in ${done}.` : 'Nothing was changed.'} ${ready}`;
    }
  }
}

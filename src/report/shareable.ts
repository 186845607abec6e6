// A comment or an issue is mailed around, outlives the log, and is not masked by the runner.
import type { Problem } from '../system/errors.ts';
import type { Redactor } from '../system/redaction.ts';
import type { Report } from './report.ts';

/** The report without what nodes and programs printed, and without the times that differ in every run. */
export function shareable(report: Report, redactor: Redactor): Report {
  const shorten = <T extends Problem>(problem: T): T => ({ ...problem, message: ownWords(problem.message) });
  // Shortened first, since a secret such as "1" would hide the words by which a quotation is known.
  const shortened = {
    ...report,
    steps: report.steps.map((step) => ({ ...step, reason: ownWords(step.reason) })),
    findings: report.findings.map(shorten),
    errors: report.errors.map(shorten),
    phases: [],
  };
  return redacted(shortened, redactor);
}

/** Only in what users have named or written: a secret such as "up" must not change what the report means. */
export function redacted(report: Report, redactor: Redactor): Report {
  const { cluster, endpoint, nodes, addOns, backups } = report;
  const hide = (text: string): string => redactor.redact(text);
  const hideIn = <T extends Problem>(problem: T): T => ({
    ...problem,
    subject: hide(problem.subject),
    message: hide(problem.message),
  });
  return {
    ...report,
    ...redactor.redactData({ cluster, endpoint, nodes, addOns, backups }),
    steps: report.steps.map((step) => ({
      ...step,
      subject: hide(step.subject),
      reason: hide(step.reason),
      loses: step.loses?.map(hide),
    })),
    findings: report.findings.map(hideIn),
    errors: report.errors.map(hideIn),
  };
}

/**
 * Journals, events and a node's files are quoted below a message's first line. Only system/ssh/root-script.ts quotes
 * sooner: what a failed script or hook printed, and what sudo said.
 */
function ownWords(message: string): string {
  const status = /\(exit status (\d+)\)/.exec(message)?.[1];
  if (status !== undefined) return `a command failed with exit status ${status} […]`;
  const [first = ''] = message.split(/[\r\n]|(?<=cannot run commands as root:)/);
  // What consent is asked for is this tool's own list, and what a reviewer most needs to see.
  return first === message.trimEnd() || first.endsWith('this would be lost:') ? message : `${first} […]`;
}

// Takes secrets out of a report. A comment or an issue needs more: it outlives the log, and the runner does not mask it.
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

/**
 * Redacts the free text, which may quote a secret. The other fields are fixed words, or names and addresses that are
 * no secrets, and programs read them: a secret such as "up" or "1" must not change what they mean.
 */
export function withoutSecrets(report: Report, redactor: Redactor): Report {
  const hide = (text: string): string => redactor.redact(text);
  const hideIn = <T extends Problem>(problem: T): T => ({
    ...problem,
    subject: hide(problem.subject),
    message: hide(problem.message),
  });
  return {
    ...report,
    steps: report.steps.map((step) => ({ ...step, reason: hide(step.reason), loses: step.loses?.map(hide) })),
    findings: report.findings.map(hideIn),
    errors: report.errors.map(hideIn),
    files: report.files?.map((file) => ({ ...file, path: hide(file.path), content: hide(file.content) })),
  };
}

/** Also redacts names and addresses, as the runner does in the log with a value that it was told to mask. */
export function redacted(report: Report, redactor: Redactor): Report {
  const clean = withoutSecrets(report, redactor);
  const { cluster, endpoint, nodes, addOns, backups, steps } = clean;
  return {
    ...clean,
    ...redactor.redactData({ cluster, endpoint, backups }),
    nodes: nodes.map((node) => ({ ...redactor.redactData(node), role: node.role })),
    addOns: addOns.map((addOn) => ({ ...redactor.redactData(addOn), health: addOn.health })),
    steps: steps.map((step) => ({ ...step, subject: redactor.redact(step.subject) })),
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

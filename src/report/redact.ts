// Takes secrets out of reports and events.
import type { StepResult } from '../cluster/step-results.ts';
import type { Event } from '../engine/events.ts';
import type { Problem } from '../system/errors.ts';
import type { Redactor } from '../system/redaction.ts';
import type { Report } from './report.ts';

/** For a comment or an issue, which outlives the log: drops what nodes and programs printed, and the phases' times. */
export function forPosting(report: Report, redactor: Redactor): Report {
  const shorten = <T extends Problem>(problem: T): T => ({ ...problem, message: withoutQuotedOutput(problem.message) });
  // Shortened first, since redacting a secret such as "1" would hide the "exit status 1" that marks quoted output.
  const shortened = {
    ...report,
    steps: report.steps.map((step) => ({ ...step, reason: withoutQuotedOutput(step.reason) })),
    findings: report.findings.map(shorten),
    errors: report.errors.map(shorten),
    phases: [],
  };
  return withoutMaskedValues(shortened, redactor);
}

/**
 * Redacts the free text, which may quote a secret. The other fields are fixed words, or names and addresses that programs
 * read: a secret such as "up" or "1" must not change them. `Progress` has already redacted its own events.
 */
export function withoutSecrets(event: Event, redactor: Redactor): Event {
  if (event.type === 'step') return { ...event, step: redactStep(event.step, redactor) };
  if (event.type === 'findings') return { ...event, findings: redactProblems(event.findings, redactor) };
  if (event.type === 'errors') return { ...event, errors: redactProblems(event.errors, redactor) };
  if (event.type !== 'files') return event;
  return { ...event, files: event.files.map((file) => ({ ...redactor.redactData(file), node: file.node })) };
}

function redactStep(step: StepResult, redactor: Redactor): StepResult {
  return { ...step, reason: redactor.redact(step.reason), loses: step.loses?.map((loss) => redactor.redact(loss)) };
}

function redactProblems<T extends Problem>(problems: readonly T[], redactor: Redactor): T[] {
  return problems.map((problem) => ({
    ...problem,
    subject: redactor.redact(problem.subject),
    message: redactor.redact(problem.message),
  }));
}

/** Also redacts names and addresses, as the runner does in the log with a value that it was told to mask. */
export function withoutMaskedValues(report: Report, redactor: Redactor): Report {
  const { cluster, endpoint, nodes, addOns, backups, steps, findings, errors } = report;
  return {
    ...report,
    ...redactor.redactData({ cluster, endpoint, backups }),
    nodes: nodes.map((node) => ({ ...redactor.redactData(node), role: node.role })),
    addOns: addOns.map((addOn) => ({ ...redactor.redactData(addOn), health: addOn.health })),
    steps: steps.map((step) => ({ ...redactStep(step, redactor), subject: redactor.redact(step.subject) })),
    findings: redactProblems(findings, redactor),
    errors: redactProblems(errors, redactor),
  };
}

/**
 * Journals, events and a node's files are quoted below a message's first line. Only the errors of SSH scripts quote
 * within the first line: what a failed script or hook printed, and what sudo printed.
 */
function withoutQuotedOutput(message: string): string {
  const status = /\(exit status (\d+)\)/.exec(message)?.[1];
  if (status !== undefined) return `a command failed with exit status ${status} […]`;
  const [first = ''] = message.split(/[\r\n]|(?<=cannot run commands as root:)/);
  // The list of losses stays: this tool wrote it, and a reviewer needs to see it.
  return first === message.trimEnd() || first.endsWith('this would be lost:') ? message : `${first} […]`;
}

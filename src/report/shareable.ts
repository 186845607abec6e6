// A comment or an issue is mailed around, outlives the log, and is not masked by the runner.
import type { Problem } from '../system/errors.ts';
import type { Report } from './report.ts';

/** The report without what nodes and programs printed, and without the times that differ in every run. */
export function shareable(report: Report): Report {
  const shorten = <T extends Problem>(problem: T): T => ({ ...problem, message: ownWords(problem.message) });
  return {
    ...report,
    steps: report.steps.map((step) => ({ ...step, reason: ownWords(step.reason), seconds: undefined })),
    findings: report.findings.map(shorten),
    errors: report.errors.map(shorten),
    phases: [],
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
  return first === message.trimEnd() ? first : `${first} […]`;
}

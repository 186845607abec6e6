// Writes to the workflow's log.
import { relative, sep } from 'node:path';
import * as core from '@actions/core';
import type { Display } from '../report/log.ts';
import type { Report } from '../report/report.ts';
import { formatFiles, formatFinding, formatOutcome, formatProblem, formatTables } from '../report/text.ts';
import { resolvePath } from '../settings/file.ts';
import type { Finding, Problem } from '../system/errors.ts';

/** The runner cuts an annotation to this many characters, in the log too. */
const LONGEST_ANNOTATION = 4096;

/** The runner obeys a line that starts with "::", and its old "##[…]" form anywhere in a line. */
export function escapeCommands(text: string): string {
  return text.replace(/^(\s*):(?=:)/gm, '$1: ').replaceAll('##[', '## [');
}

export const workflowDisplay: Display = {
  beginPhase: (name) => core.startGroup(name),
  endPhase: () => core.endGroup(),
  line: (text) => core.info(escapeCommands(text)),
};

export function logReport(report: Report): void {
  workflowDisplay.line(report.files ? formatFiles(report.files) : formatTables(report).join('\n'));
  for (const finding of report.findings) annotate(finding.severity, formatFinding(finding));
  for (const error of report.errors) annotate('error', formatProblem(error), locationOf(error));
  core.info(formatOutcome(report));
}

export function annotate(level: Finding['severity'] | 'error', message: string, at?: core.AnnotationProperties): void {
  const text = escapeCommands(message);
  const fits = text.length <= LONGEST_ANNOTATION;
  core[level](fits ? text : (text.split('\n')[0] ?? ''), at);
  if (!fits) core.info(text);
}

export function workspacePath(file: string): string {
  return relative(process.env.GITHUB_WORKSPACE ?? '', resolvePath(process.cwd(), file));
}

/** GitHub can show a problem on its line only if the file is in the repository. */
function locationOf({ file, line }: Problem): core.AnnotationProperties {
  if (file === undefined) return {};
  const path = workspacePath(file);
  return path.split(sep)[0] === '..' ? {} : { file: path, startLine: line };
}

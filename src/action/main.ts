import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as core from '@actions/core';
import { runCommand } from '../commands/run-command.ts';
import { logTo } from '../report/log.ts';
import { formatMarkdown } from '../report/markdown.ts';
import type { Report } from '../report/report.ts';
import { redacted } from '../report/shareable.ts';
import { formatFiles, formatFinding, formatProblem, formatTables } from '../report/text.ts';
import { verdictOf } from '../report/verdict.ts';
import { Redactor } from '../system/redaction.ts';
import { cancellableBySignals } from '../system/signals.ts';
import { annotate, annotationOf } from './annotations.ts';
import { inert, workflowDisplay } from './display.ts';
import { senderOf, tellGitHub, type Sender } from './github/tell.ts';
import { invocationIn } from './invocation.ts';
import { driftOutputs, setOutput } from './outputs.ts';
import { newTemporaryFolder, publish } from './publish.ts';
import { githubCache } from './remote-cache.ts';

/** Resolves to the exit code. `masked` is what the runner has been told to hide in the log. */
export async function main(masked: readonly string[] = []): Promise<number> {
  let sender: Sender | undefined;
  const result = await cancellableBySignals((signal) =>
    runCommand({
      signal,
      invocation: invocationIn(process.env, process.cwd()),
      onEvent: logTo(workflowDisplay),
      debug: core.isDebug(),
      wantsKubeconfig: false,
      // A self-hosted runner keeps its tool cache, and would wait for uploads over a home's line.
      remoteCache: process.env.RUNNER_ENVIRONMENT === 'github-hosted' ? githubCache : undefined,
      onSettings: (gathered, settings) => (sender = senderOf(gathered, settings)),
      publish,
    }),
  );
  const report = { ...result, findings: [...result.findings, ...(await tellGitHub(result, sender, masked))] };
  log(report);
  await setOutputs(report);
  if (process.env.GITHUB_STEP_SUMMARY) await summarise(report, masked);
  return report.exitCode;
}

function log(report: Report): void {
  core.info(inert(report.files ? formatFiles(report.files) : formatTables(report).join('\n')));
  for (const finding of report.findings) annotate(finding.severity, formatFinding(finding));
  for (const error of report.errors) annotate('error', formatProblem(error), annotationOf(error));
  core.info(verdictOf(report));
}

/** The runner masks a summary too, but would not know a value once Markdown has escaped it. */
async function summarise(report: Report, masked: readonly string[]): Promise<void> {
  const redactor = new Redactor();
  for (const value of masked) redactor.add(value);
  await core.summary.addRaw(formatMarkdown(redacted(report, redactor))).write();
}

async function setOutputs(report: Report): Promise<void> {
  const path = join(await newTemporaryFolder(), 'report.json');
  await writeFile(path, `${JSON.stringify(report, null, 2)}\n`);
  setOutput('report-path', path);
  setOutput('changed', String(report.changed));
  const { drift, repairable } = driftOutputs(report);
  setOutput('drift', drift);
  setOutput('repairable', repairable);
  setOutput('nodes', JSON.stringify(report.nodes));
  setOutput('endpoint', report.endpoint ?? '');
  setOutput('cluster-id', report.clusterId ?? '');
  setOutput('admin-host', report.adminHost ?? '');
}

import * as core from '@actions/core';
import { runCommand } from '../commands/run-command.ts';
import { logTo } from '../report/log.ts';
import { formatMarkdown } from '../report/markdown.ts';
import { withoutMaskedValues } from '../report/redact.ts';
import { Redactor } from '../system/redaction.ts';
import { cancellableBySignals } from '../system/signals.ts';
import { postReport, postSettingsOf, type PostSettings } from './github/post-report.ts';
import { invocationIn } from './invocation.ts';
import { logReport, workflowDisplay } from './log.ts';
import { setReportOutputs } from './outputs.ts';
import { publish } from './publish.ts';
import { githubCache } from './remote-cache.ts';

/** Resolves to the exit code. `masked` are the values that the runner has been told to hide in the log. */
export async function main(masked: readonly string[] = []): Promise<number> {
  let postSettings: PostSettings | undefined;
  const result = await cancellableBySignals((signal) =>
    runCommand({
      signal,
      invocation: invocationIn(process.env, process.cwd()),
      onEvent: logTo(workflowDisplay),
      debug: core.isDebug(),
      // A self-hosted runner keeps its tool cache, and its uploads may be slow.
      remoteCache: process.env.RUNNER_ENVIRONMENT === 'github-hosted' ? githubCache : undefined,
      onSettings: (collected, settings) => (postSettings = postSettingsOf(collected, settings)),
      publish,
    }),
  );
  // The runner masks nothing in a comment or an issue, and misses a value in the summary once Markdown has escaped it.
  const redactor = new Redactor();
  for (const value of masked) redactor.add(value);

  const report = { ...result, findings: [...result.findings, ...(await postReport(result, postSettings, redactor))] };
  logReport(report);
  await setReportOutputs(report);
  if (process.env.GITHUB_STEP_SUMMARY) {
    await core.summary.addRaw(formatMarkdown(withoutMaskedValues(report, redactor))).write();
  }
  return report.exitCode;
}

import { join } from 'node:path';
import { startGitHub } from '../../lab/scenarios/support/github.ts';
import { postReport, type PostSettings } from '../../src/action/github/post-report.ts';
import type { Report } from '../../src/report/report.ts';
import { Redactor } from '../../src/system/redaction.ts';
import { printedBy } from '../support/printed.ts';
import { afterThisTest, scratchFolder, setVariables } from '../support/scratch.ts';

/** A repository with pull request 1, and a job in it that `event` has started. */
export async function startJob(event: object = { pull_request: { number: 1 } }) {
  const github = await startGitHub();
  afterThisTest(github.stop);
  github.repository.openPullRequest('ada', 'Add a worker');
  const GITHUB_EVENT_PATH = join(scratchFolder({ event: JSON.stringify(event) }), 'event');
  const variables = { ...github.variables, GITHUB_EVENT_PATH };
  const masked: string[] = [];
  let runs = 0;

  /** Ends a new run with this report, and resolves to the warnings. */
  async function finish(report: Report, settings: Partial<PostSettings> = {}, otherVariables = {}) {
    setVariables({ ...variables, GITHUB_RUN_ID: String(++runs), ...otherVariables });
    const defaults = { token: github.token, cluster: report.cluster, file: 'cluster.yaml', timeoutMs: 15_000 };
    const redactor = new Redactor();
    for (const value of masked) redactor.add(value);
    const { result } = await printedBy(() => postReport(report, { ...defaults, ...settings }, redactor));
    return result.map(({ severity, message }) => `${severity}: ${message}`);
  }
  return { ...github, variables, masked, finish };
}

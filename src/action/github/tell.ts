// Decides what a run has to say in the repository. Failing to say it never fails the run.
import { readFile } from 'node:fs/promises';
import * as core from '@actions/core';
import type { Report } from '../../report/report.ts';
import { shareable } from '../../report/shareable.ts';
import type { Gathered } from '../../settings/gather.ts';
import { salvageSetting } from '../../settings/load.ts';
import type { Settings } from '../../settings/schema.ts';
import { messageOf, warning, type Finding } from '../../system/errors.ts';
import { Redactor } from '../../system/redaction.ts';
import { within } from '../../system/wait.ts';
import { workspacePath } from '../annotations.ts';
import { inert } from '../display.ts';
import { formatBody, topicOf } from './body.ts';
import { keepComment } from './comment.ts';
import { closeIssue, keepIssue } from './issue.ts';
import { lacksPermission, openRepository, statusOf, type Repository } from './repository.ts';

const LONGEST_WAIT_MS = 60_000;

/** As much of the settings as it takes to post, which is often known even when they are refused. */
export interface Sender {
  readonly token: string;
  readonly cluster: string | undefined;
  readonly file: string;
  readonly timeoutMs: number;
}

type StepContext = (repository: Repository) => Promise<string>;

export function senderOf(gathered: Gathered, settings?: Settings): Sender | undefined {
  const setting = <Key extends keyof Settings>(key: Key): Settings[Key] | undefined =>
    settings ? settings[key] : salvageSetting(gathered, key);
  const token = setting('github-token')?.trim();
  if (!token) return undefined;
  const timeoutMs = Math.min(setting('timeout') ?? Infinity, LONGEST_WAIT_MS);
  return { token, cluster: setting('cluster-name'), file: workspacePath(gathered.file), timeoutMs };
}

/** The runner masks nothing in a comment or an issue, so what it would hide is redacted here. */
export async function tellGitHub(
  report: Report,
  sender: Sender | undefined,
  masked: readonly string[],
): Promise<Finding[]> {
  // A run is often cancelled for a newer one, whose comment it must not replace.
  if (!sender || report.errors.some(({ message }) => /^(Error: )?cancelled by SIG/.test(message))) return [];
  const redactor = new Redactor();
  for (const secret of [sender.token, ...masked]) redactor.add(secret);
  const patience = new AbortController();
  try {
    const context = await contextFor(report, sender, redactor);
    if (!context) return [];
    const repository = await openRepository(sender.token, patience.signal);
    core.info(inert(await within(sender.timeoutMs, undefined, context(repository))));
    return [];
  } catch (error) {
    // A token that is no valid header is quoted in the complaint.
    return [warning('github-token', redactor.redact(explain(error, report.command)))];
  } finally {
    patience.abort();
  }
}

async function contextFor(
  report: Report,
  { cluster, file }: Sender,
  redactor: Redactor,
): Promise<StepContext | undefined> {
  const topic = topicOf(report.command, cluster, file);
  const shown = shareable(report, redactor);
  const body = (): string => formatBody(topic, shown, runUrl());
  if (report.command === 'preview') {
    const pullRequest = await pullRequestOfEvent();
    return pullRequest ? (repository) => keepComment(repository, pullRequest, topic, body()) : undefined;
  }
  if (report.drift) return (repository) => keepIssue(repository, topic, `Drift in ${shown.cluster ?? ''}`, body());
  // Only a check that saw everything can say that the drift is gone.
  const isClean = report.drift === false && report.errors.length === 0;
  return isClean ? (repository) => closeIssue(repository, topic) : undefined;
}

/** The event of a comment on a pull request calls it an issue. */
async function pullRequestOfEvent(): Promise<number | undefined> {
  const path = process.env.GITHUB_EVENT_PATH;
  if (!path) return undefined;
  const { pull_request, issue } = JSON.parse(await readFile(path, 'utf8')) as {
    pull_request?: { number: number };
    issue?: { number: number; pull_request?: object };
  };
  return pull_request?.number ?? (issue?.pull_request && issue.number);
}

function runUrl(): string {
  const { GITHUB_SERVER_URL = '', GITHUB_REPOSITORY = '', GITHUB_RUN_ID = '' } = process.env;
  return `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}/actions/runs/${GITHUB_RUN_ID}`;
}

function explain(error: unknown, command: string): string {
  const [post, scope] =
    command === 'preview' ? ["the pull request's comment", 'pull-requests'] : ['the drift issue', 'issues'];
  const failure = `${post} could not be kept up to date`;
  if (lacksPermission(error)) return `${failure}: the token needs the permission "${scope}: write" in this repository.`;
  if (statusOf(error) === 401) return `${failure}: GitHub does not accept the token, which may have expired.`;
  if (statusOf(error) === 410) return `${failure}: issues are switched off. Turn them on in the repository's settings.`;
  // A proxy or an outage answers with a whole page.
  return `${failure}: ${messageOf(error).replace(/\s+/g, ' ').slice(0, 300)}`;
}

// Posts a preview as a comment on the pull request, and drift as an issue. A failure to post is only a warning.
import { readFileSync } from 'node:fs';
import { forPosting } from '../../report/redact.ts';
import type { Report } from '../../report/report.ts';
import type { CollectedSettings } from '../../settings/collect.ts';
import { settingIfValid } from '../../settings/load.ts';
import type { Settings } from '../../settings/schema.ts';
import { messageOf, warning, type Finding } from '../../system/errors.ts';
import type { Redactor } from '../../system/redaction.ts';
import { within } from '../../system/wait.ts';
import { workflowDisplay, workspacePath } from '../log.ts';
import { formatBody, topicOf } from './body.ts';
import { closeIssue, upsertComment, upsertIssue } from './posts.ts';
import { lacksPermission, openRepository, statusOf, type Repository } from './repository.ts';

const LONGEST_WAIT_MS = 60_000;

/** The settings that posting needs. They are often readable even when other settings are refused. */
export interface PostSettings {
  readonly token: string;
  readonly cluster: string | undefined;
  readonly file: string;
  readonly timeoutMs: number;
}

type Update = (repository: Repository) => Promise<string>;

export function postSettingsOf(collected: CollectedSettings, settings?: Settings): PostSettings | undefined {
  const setting = <Key extends keyof Settings>(key: Key): Settings[Key] | undefined =>
    settings ? settings[key] : settingIfValid(collected, key);
  const token = setting('github-token')?.trim();
  if (!token) return undefined;
  const timeoutMs = Math.min(setting('timeout') ?? Infinity, LONGEST_WAIT_MS);
  return { token, cluster: setting('cluster-name'), file: workspacePath(collected.file), timeoutMs };
}

export async function postReport(
  report: Report,
  settings: PostSettings | undefined,
  redactor: Redactor,
): Promise<Finding[]> {
  // A run is often cancelled for a newer run, whose comment it must not replace.
  if (!settings || report.errors.some(({ message }) => /^(Error: )?cancelled by SIG/.test(message))) return [];
  redactor.add(settings.token);
  const requests = new AbortController();
  try {
    const update = updateFor(forPosting(report, redactor), settings);
    if (!update) return [];
    const repository = await openRepository(settings.token, requests.signal);
    workflowDisplay.line(await within(settings.timeoutMs, undefined, update(repository)));
    return [];
  } catch (error) {
    // If the token is not a valid header value, the error quotes it.
    return [warning('github-token', redactor.redact(explain(error, report.command)))];
  } finally {
    requests.abort();
  }
}

function updateFor(report: Report, { cluster, file }: PostSettings): Update | undefined {
  const topic = topicOf(report.command, cluster, file);
  const body = (): string => formatBody(topic, report);
  if (report.command === 'preview') {
    const pullRequest = pullRequestOfEvent();
    return pullRequest ? (repository) => upsertComment(repository, topic, pullRequest, body()) : undefined;
  }
  if (report.drift) return (repository) => upsertIssue(repository, topic, `Drift in ${report.cluster ?? ''}`, body());
  // Only a check without errors shows that the drift is gone.
  const isClean = report.drift === false && report.errors.length === 0;
  return isClean ? (repository) => closeIssue(repository, topic) : undefined;
}

/** In the event of a comment on a pull request, the pull request is under `issue`. */
function pullRequestOfEvent(): number | undefined {
  const path = process.env.GITHUB_EVENT_PATH;
  if (!path) return undefined;
  const { pull_request, issue } = JSON.parse(readFileSync(path, 'utf8')) as {
    pull_request?: { number: number };
    issue?: { number: number; pull_request?: object };
  };
  return pull_request?.number ?? (issue?.pull_request && issue.number);
}

function explain(error: unknown, command: string): string {
  const [post, scope] =
    command === 'preview' ? ["the pull request's comment", 'pull-requests'] : ['the drift issue', 'issues'];
  const failure = `${post} could not be kept up to date`;
  if (lacksPermission(error)) return `${failure}: the token needs the permission "${scope}: write" in this repository.`;
  if (statusOf(error) === 401) return `${failure}: GitHub does not accept the token, which may have expired.`;
  if (statusOf(error) === 410) return `${failure}: issues are switched off. Turn them on in the repository's settings.`;
  // A proxy or an outage answers with a whole HTML page.
  return `${failure}: ${messageOf(error).replace(/\s+/g, ' ').slice(0, 300)}`;
}

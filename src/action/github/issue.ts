import { andList } from '../../system/text.ts';
import { isAbout, saysTheSame, type Topic } from './body.ts';
import { oursAmong, type Repository } from './repository.ts';

interface Issue {
  readonly number: number;
  readonly body?: string | null;
  readonly html_url: string;
}

/** Leaves one issue on the topic open, and resolves to a line for the log. Its title is the user's to change. */
export async function keepIssue(repository: Repository, topic: Topic, title: string, body: string): Promise<string> {
  const { octokit, name } = repository;
  const [kept, ...others] = await openIssues(repository, topic);
  if (!kept) return `Opened ${(await octokit.rest.issues.create({ ...name, title, body })).data.html_url}`;

  const isCurrent = saysTheSame(kept.body, body);
  if (!isCurrent) await octokit.rest.issues.update({ ...name, issue_number: kept.number, body });
  // Two runs at once may each have opened one.
  await close(repository, others, 'not_planned');
  return `${isCurrent ? 'Nothing to change in' : 'Updated'} ${kept.html_url}`;
}

/** The text stays, as a record of what was found. */
export async function closeIssue(repository: Repository, topic: Topic): Promise<string> {
  const issues = await openIssues(repository, topic);
  await close(repository, issues, 'completed');
  return issues.length > 0 ? `Closed ${andList(issues.map(({ html_url }) => html_url))}` : 'No drift issue is open.';
}

/** Oldest first, so that an issue opened meanwhile does not shift the pages. */
async function openIssues(repository: Repository, topic: Topic): Promise<Issue[]> {
  const { octokit, name } = repository;
  const query = { ...name, state: 'open', direction: 'asc', per_page: 100 } as const;
  const listed = await octokit.paginate(octokit.rest.issues.listForRepo, query);
  const marked = listed.filter(({ pull_request, body }) => !pull_request && isAbout(topic, body));
  return oursAmong(repository, marked);
}

async function close(
  { octokit, name }: Repository,
  issues: readonly Issue[],
  reason: 'completed' | 'not_planned',
): Promise<void> {
  for (const { number } of issues) {
    await octokit.rest.issues.update({ ...name, issue_number: number, state: 'closed', state_reason: reason });
  }
}

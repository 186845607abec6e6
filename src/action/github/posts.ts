// Keeps one comment on a pull request, or one open issue, for each topic. Each function resolves to a line for the log.
import { andList } from '../../system/text.ts';
import { hasSameContent, isAbout, type Topic } from './body.ts';
import { ownPosts, type Repository } from './repository.ts';

interface Issue {
  readonly number: number;
  readonly body?: string | null;
  readonly html_url: string;
}

export async function upsertComment(
  repository: Repository,
  topic: Topic,
  pullRequest: number,
  body: string,
): Promise<string> {
  const { octokit, name } = repository;
  const { listComments, createComment, updateComment, deleteComment } = octokit.rest.issues;
  const thread = { ...name, issue_number: pullRequest };
  const comments = await octokit.paginate(listComments, { ...thread, per_page: 100 });
  const marked = comments.filter((comment) => isAbout(topic, comment.body));
  const [kept, ...others] = await ownPosts(repository, marked);
  if (!kept) return `Commented at ${(await createComment({ ...thread, body })).data.html_url}`;

  const isCurrent = hasSameContent(kept.body, body);
  if (!isCurrent) await updateComment({ ...name, comment_id: kept.id, body });
  // Two runs at once may each have written a comment. If the cluster's name is unknown, they may be other clusters'.
  for (const { id } of topic.cluster ? others : []) await deleteComment({ ...name, comment_id: id });
  return `${isCurrent ? 'Nothing to change in' : 'Updated'} ${kept.html_url}`;
}

/** The title is set only once, so the user may change it. */
export async function upsertIssue(repository: Repository, topic: Topic, title: string, body: string): Promise<string> {
  const { octokit, name } = repository;
  const [kept, ...others] = await listOpenIssues(repository, topic);
  if (!kept) return `Opened ${(await octokit.rest.issues.create({ ...name, title, body })).data.html_url}`;

  const isCurrent = hasSameContent(kept.body, body);
  if (!isCurrent) await octokit.rest.issues.update({ ...name, issue_number: kept.number, body });
  // Two runs at once may each have opened an issue.
  await close(repository, others, 'not_planned');
  return `${isCurrent ? 'Nothing to change in' : 'Updated'} ${kept.html_url}`;
}

/** The issue's text stays, as a record of what was found. */
export async function closeIssue(repository: Repository, topic: Topic): Promise<string> {
  const issues = await listOpenIssues(repository, topic);
  await close(repository, issues, 'completed');
  return issues.length > 0 ? `Closed ${andList(issues.map(({ html_url }) => html_url))}` : 'No drift issue is open.';
}

/** Oldest first, so that an issue opened meanwhile does not shift the pages. */
async function listOpenIssues(repository: Repository, topic: Topic): Promise<Issue[]> {
  const { octokit, name } = repository;
  const query = { ...name, state: 'open', direction: 'asc', per_page: 100 } as const;
  const listed = await octokit.paginate(octokit.rest.issues.listForRepo, query);
  const marked = listed.filter(({ pull_request, body }) => !pull_request && isAbout(topic, body));
  return ownPosts(repository, marked);
}

async function close(repository: Repository, issues: Issue[], reason: 'completed' | 'not_planned'): Promise<void> {
  const { octokit, name } = repository;
  for (const { number } of issues) {
    await octokit.rest.issues.update({ ...name, issue_number: number, state: 'closed', state_reason: reason });
  }
}

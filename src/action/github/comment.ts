import { isAbout, saysTheSame, type Topic } from './body.ts';
import { oursAmong, type Repository } from './repository.ts';

/** Leaves the pull request with one comment on the topic, and resolves to a line for the log. */
export async function keepComment(
  repository: Repository,
  pullRequest: number,
  topic: Topic,
  body: string,
): Promise<string> {
  const { octokit, name } = repository;
  const { listComments, createComment, updateComment, deleteComment } = octokit.rest.issues;
  const thread = { ...name, issue_number: pullRequest };
  const comments = await octokit.paginate(listComments, { ...thread, per_page: 100 });
  const marked = comments.filter((comment) => isAbout(topic, comment.body));
  const [kept, ...others] = await oursAmong(repository, marked);
  if (!kept) return `Commented at ${(await createComment({ ...thread, body })).data.html_url}`;

  const isCurrent = saysTheSame(kept.body, body);
  if (!isCurrent) await updateComment({ ...name, comment_id: kept.id, body });
  // Two runs at once may each have written one. Without a cluster's name, the others may be other clusters'.
  for (const { id } of topic.cluster ? others : []) await deleteComment({ ...name, comment_id: id });
  return `${isCurrent ? 'Nothing to change in' : 'Updated'} ${kept.html_url}`;
}

// The endpoints for issues and their comments, and for a token's user.
import {
  choice,
  requirePermission,
  found,
  inaccessible,
  page,
  HttpError,
  allowOnly,
  text,
  type Call,
  type Reply,
} from './protocol.ts';
import { isBot, type Comment, type Issue } from './repository.ts';

const userJson = (login: string): object => ({ login, type: isBot(login) ? 'Bot' : 'User' });

function webUrl({ url, repository }: Call, { isPullRequest, number }: Issue): string {
  return `${url.origin}/${repository.fullName}/${isPullRequest ? 'pull' : 'issues'}/${number}`;
}

function issueJson(call: Call, issue: Issue): object {
  const { number, title, body, state, stateReason, author, isPullRequest } = issue;
  const html_url = webUrl(call, issue);
  const json = { number, title, body, state, state_reason: stateReason, user: userJson(author), html_url };
  return isPullRequest ? { ...json, pull_request: { html_url } } : json;
}

function commentJson(call: Call, issue: Issue, { id, body, author }: Comment): object {
  return { id, body, user: userJson(author), html_url: `${webUrl(call, issue)}#issuecomment-${id}` };
}

function requireIssuesEnabled({ repository }: Call): void {
  if (!repository.hasIssues) throw new HttpError(410, 'Issues are disabled for this repo');
}

function accessIssue(call: Call, number: number, level: 'read' | 'write'): Issue {
  const issue = found(call.repository.issues.find((one) => one.number === number));
  requirePermission(call, issue.isPullRequest ? 'pull-requests' : 'issues', level);
  if (!issue.isPullRequest) requireIssuesEnabled(call);
  return issue;
}

function accessComment(call: Call): [Issue, Comment] {
  const comment = found(call.repository.comments.find(({ id }) => id === call.id));
  return [accessIssue(call, comment.issue, 'write'), comment];
}

/** An installation's token, which GITHUB_TOKEN is, has no user. */
function getUser({ token }: Call): Reply {
  if (isBot(token.login)) throw inaccessible(token);
  return { status: 200, body: userJson(token.login) };
}

function listIssues(call: Call): Reply {
  const { repository, url } = call;
  requirePermission(call, 'issues', 'read');
  allowOnly(call, 'state', 'direction', 'per_page', 'page');
  const state = choice('state', url.searchParams.get('state') ?? 'open', ['open', 'closed', 'all']);
  const direction = choice('direction', url.searchParams.get('direction') ?? 'desc', ['asc', 'desc']);
  const issues = repository.issues
    .filter((issue) => (issue.isPullRequest || repository.hasIssues) && [issue.state, 'all'].includes(state))
    .map((issue) => issueJson(call, issue));
  return page(call, direction === 'asc' ? issues : issues.toReversed());
}

function createIssue(call: Call): Reply {
  requirePermission(call, 'issues', 'write');
  requireIssuesEnabled(call);
  allowOnly(call, 'title', 'body');
  const body = 'body' in call.fields ? text(call, 'Issue', 'body') : null;
  const issue = call.repository.openIssue(call.token.login, text(call, 'Issue', 'title'), body);
  return { status: 201, body: issueJson(call, issue) };
}

/** Whoever may write may edit anyone's issue, and anyone's comment. */
function updateIssue(call: Call): Reply {
  const { fields } = call;
  const issue = accessIssue(call, call.id, 'write');
  allowOnly(call, 'title', 'body', 'state', 'state_reason');
  const state = choice('state', fields.state ?? issue.state, ['open', 'closed']);
  const usualReason = state === 'closed' ? 'completed' : 'reopened';
  const reasons = ['completed', 'not_planned', 'duplicate', 'reopened'];
  const stateReason = choice('state_reason', fields.state_reason ?? usualReason, reasons);
  Object.assign(issue, {
    ...('title' in fields && { title: text(call, 'Issue', 'title') }),
    ...('body' in fields && { body: text(call, 'Issue', 'body') }),
    ...(state !== issue.state && { state, stateReason }),
  });
  return { status: 200, body: issueJson(call, issue) };
}

function listComments(call: Call): Reply {
  const issue = accessIssue(call, call.id, 'read');
  allowOnly(call, 'per_page', 'page');
  const comments = call.repository.comments
    .filter((comment) => comment.issue === issue.number)
    .map((comment) => commentJson(call, issue, comment));
  return page(call, comments);
}

function createComment(call: Call): Reply {
  const issue = accessIssue(call, call.id, 'write');
  allowOnly(call, 'body');
  const comment = call.repository.addComment(issue.number, call.token.login, text(call, 'IssueComment', 'body'));
  return { status: 201, body: commentJson(call, issue, comment) };
}

function updateComment(call: Call): Reply {
  const [issue, comment] = accessComment(call);
  allowOnly(call, 'body');
  comment.body = text(call, 'IssueComment', 'body');
  return { status: 200, body: commentJson(call, issue, comment) };
}

function deleteComment(call: Call): Reply {
  const { comments } = call.repository;
  comments.splice(comments.indexOf(accessComment(call)[1]), 1);
  return { status: 204 };
}

export const ENDPOINTS: Readonly<Record<string, (call: Call) => Reply>> = {
  'GET /user': getUser,
  'GET /repos/{repository}/issues': listIssues,
  'POST /repos/{repository}/issues': createIssue,
  'PATCH /repos/{repository}/issues/{id}': updateIssue,
  'GET /repos/{repository}/issues/{id}/comments': listComments,
  'POST /repos/{repository}/issues/{id}/comments': createComment,
  'PATCH /repos/{repository}/issues/comments/{id}': updateComment,
  'DELETE /repos/{repository}/issues/comments/{id}': deleteComment,
};

// The refusals and traps that the other tests here rely on.
import { beforeEach, expect, test } from '@jest/globals';
import { startGitHub, type GitHub } from '../../lab/scenarios/support/github.ts';
import { afterThisTest } from '../support/scratch.ts';

const ISSUES = '/repos/owner/cluster/issues';
let github: GitHub;

beforeEach(async () => {
  github = await startGitHub();
  afterThisTest(github.stop);
  github.repository.openPullRequest('ada', 'Add a worker');
});

function send(method: string, path: string, body?: object, token = github.token) {
  return fetch(github.url + path, {
    method,
    body: JSON.stringify(body),
    headers: { authorization: `Bearer ${token}` },
  });
}

test('issues come newest first, 100 at most, with pull requests among them', async () => {
  for (let count = 0; count < 100; count++) github.repository.openIssue('ada', 'An issue');
  const first = await send('GET', `${ISSUES}?per_page=500`);
  expect(await first.json()).toHaveLength(100);
  expect(first.headers.get('link')).toContain(`<${github.url}${ISSUES}?per_page=500&page=2>; rel="next"`);
  const second = await send('GET', `${ISSUES}?per_page=500&page=2`);
  expect(await second.json()).toMatchObject([{ number: 1, pull_request: {}, user: { type: 'User' } }]);
});

test("a workflow's token writes as a bot, and has no user", async () => {
  const created = await send('POST', `${ISSUES}/1/comments`, { body: 'x'.repeat(65_536) });
  expect(await created.json()).toMatchObject({ user: { login: 'github-actions[bot]', type: 'Bot' } });
  expect((await send('GET', '/user')).status).toBe(403);
});

test('the stand-in refuses a bad token, a missing permission, a long body, and issues that are switched off', async () => {
  github.repository.hasIssues = false;
  const replies = await Promise.all([
    send('GET', ISSUES, undefined, 'expired'),
    send('POST', `${ISSUES}/1/comments`, { body: 'x' }, github.repository.grant({ 'pull-requests': 'read' })),
    send('POST', `${ISSUES}/2/comments`, { body: 'x' }),
    send('POST', ISSUES, { title: 'x' }),
    send('POST', `${ISSUES}/1/comments`, { body: 'x'.repeat(65_537) }),
  ]);
  expect(replies.map(({ status }) => status)).toEqual([401, 403, 404, 410, 422]);
  expect(github.repository.comments).toEqual([]);
});

import { createServer } from 'node:http';
import { expect, test } from '@jest/globals';
import { ACTIONS_BOT } from '../../lab/stand-ins/github/repository.ts';
import type { NodeHandle } from '../../src/cluster/distribution.ts';
import { withJournal } from '../../src/engine/steps/service.ts';
import { messageOf } from '../../src/system/errors.ts';
import { listen } from '../support/loopback.ts';
import { rendered } from '../support/rendered.ts';
import { drifted, driftOf, reportOf } from '../support/reports.ts';
import { hello, poolWith, startHost } from '../support/ssh-host.ts';
import { startJob } from './job.ts';

const STOPPED = driftOf(drifted('w1', 'its service is stopped'));
const CORDONED = driftOf(drifted('w2', 'is cordoned'));
const CLEAN = reportOf('drift', { drift: false });
const saying = (words: string) => ({ body: expect.stringContaining(words) });

test('one issue is open while there is drift, closed after, and new drift gets a new one', async () => {
  const { finish, repository, writes } = await startJob({});
  await finish(CLEAN);
  expect(writes()).toEqual([]);

  for (const night of [STOPPED, STOPPED]) expect(await finish(night)).toEqual([]);
  expect(writes()).toHaveLength(1);
  expect(repository.issues[1]).toMatchObject({
    title: 'Drift in homelab',
    state: 'open',
    ...saying('is stopped | yes'),
  });

  for (const night of [CORDONED, CLEAN, CLEAN, STOPPED]) await finish(night);
  expect(repository.issues.slice(1)).toMatchObject([
    { state: 'closed', stateReason: 'completed', ...saying('is cordoned') },
    { state: 'open', ...saying('is stopped') },
  ]);
  expect(writes()).toHaveLength(4);
});

test.each([
  ['could not be made', reportOf('drift', { exitCode: 1, errors: [{ subject: 'state', message: 'no answer' }] })],
  ['was refused', reportOf('drift', { exitCode: 3 })],
  ['found no drift, but had an error', { ...CLEAN, errors: [{ subject: 'longhorn', message: 'no answer' }] }],
  ['was of another cluster', { ...CLEAN, cluster: 'attic' }],
])('a check that %s leaves the issue as it is', async (_what, report) => {
  const { finish, writes } = await startJob({});
  await finish(STOPPED);
  expect(await finish(report)).toEqual([]);
  expect(writes()).toEqual(['POST /repos/owner/cluster/issues 201']);
});

test("the issue is found among many, and neither another user's copy nor a pull request is mistaken for it", async () => {
  const { finish, repository } = await startJob({});
  await finish(STOPPED);
  const [{ title, body }] = repository.issues.splice(1);
  const copies = [repository.openIssue('mallory', title, body), repository.openPullRequest(ACTIONS_BOT, title, body)];
  for (let count = 0; count < 250; count++) repository.openIssue('ada', 'An idea');
  const ours = repository.openIssue(ACTIONS_BOT, 'Renamed by hand', body);
  const duplicate = repository.openIssue(ACTIONS_BOT, title, body);

  await finish(CORDONED);
  expect(ours).toMatchObject({ title: 'Renamed by hand', state: 'open', ...saying('is cordoned') });
  expect(duplicate).toMatchObject({ state: 'closed', stateReason: 'not_planned' });
  await finish(CLEAN);
  expect([ours, ...copies]).toMatchObject([{ state: 'closed' }, { state: 'open', body }, { state: 'open', body }]);
});

test('journals, and what scripts and sudo printed, stay out of the issue', async () => {
  const { finish, repository } = await startJob({});
  const node = { journal: () => Promise.resolve('PRINTED by k3s') } as NodeHandle;
  const script = { script: 'echo PRINTED by a hook >&2; exit 7' };
  const messages = await Promise.all([
    withJournal(node, 'k3s keeps exiting'),
    poolWith()
      .run(await startHost(), script, 10_000)
      .catch(messageOf),
    hello(poolWith(), await startHost({ loginScript: 'echo PRINTED at login >&2; exit 1' })).catch(messageOf),
  ]);
  expect(messages).toEqual(messages.map(() => expect.stringContaining('PRINTED')));

  const findings = messages.map((message) => drifted('w1', message));
  await finish({ ...driftOf(...findings), errors: findings });
  const body = repository.issues[1].body ?? '';
  expect(body).not.toContain('PRINTED');
  expect(
    rendered(body)
      .rows.slice(1)
      .map(([, , what]) => what),
  ).toEqual([
    'k3s keeps exiting […]',
    'a command failed with exit status 7 […]',
    'pi cannot run commands as root: […]',
  ]);
});

test('printed output stays out when a masked value hides the exit status', async () => {
  const { finish, repository, masked } = await startJob({});
  masked.push('1');
  await finish(driftOf(drifted('cp', 'PRINTED by a script\n(exit status 1)')));
  expect(repository.issues[1].body).toContain('a command failed');
  expect(repository.issues[1].body).not.toContain('PRINTED');
});

test('a label that holds Markdown, a mention or the markers stays text in the issue', async () => {
  const { finish, repository, writes } = await startJob({});
  const label = '@octocat fixes #1 | **$(id)** ${{ a }} ::error:: <!-- homelab-k8s footer -->';
  for (const last of ['first', 'second']) await finish(driftOf(drifted('w1', label), drifted('w2', last)));
  const { rows, prose } = rendered(repository.issues[1].body ?? '');
  expect(rows.slice(1).map(([, , what]) => what)).toEqual([label, 'second']);
  expect(prose).not.toMatch(/[@$]|#1/);
  expect(writes()).toHaveLength(2);
});

test('what the runner has been told to mask is hidden in the issue too', async () => {
  const { finish, repository, masked } = await startJob({});
  masked.push('attic', '192.0.2.21', 'up');
  const nodes = [{ name: 'w1', role: 'worker', address: '192.0.2.21' } as const];
  await finish({ ...driftOf(drifted('attic-1', '192.0.2.21 is cordoned')), cluster: 'attic', nodes });
  const { title, body } = repository.issues[1];
  expect(`${title} ${body}`).not.toMatch(/attic|192\.0\.2/);
  expect(rendered(body ?? '').rows[1]).toEqual(['hosts', '[secret]-1', '[secret] is cordoned', 'yes']);
});

test('a missing permission, and issues that are switched off, are warnings that say what to do', async () => {
  const { finish, repository } = await startJob({});
  for (const token of [repository.grant({}), repository.grant({ issues: 'read' })]) {
    expect(await finish(STOPPED, { token })).toEqual([expect.stringMatching(/^warning: .*"issues: write"/)]);
  }
  repository.hasIssues = false;
  expect(await finish(STOPPED)).toEqual([expect.stringMatching(/^warning: .*issues are switched off/)]);
  expect(await finish(CLEAN)).toEqual([]);
});

test('a token that cannot be sent is not repeated in the warning', async () => {
  const { finish } = await startJob({});
  const warnings = await finish(STOPPED, { token: 'ghs_first\nsecond' });
  expect(warnings).toEqual([expect.stringContaining('could not be kept up to date')]);
  expect(warnings.join()).not.toContain('ghs_first');
});

test('the wait for an API that never answers ends with a warning', async () => {
  const { finish } = await startJob({});
  const { port } = await listen(createServer(() => undefined));
  const warnings = await finish(STOPPED, { timeoutMs: 200 }, { GITHUB_API_URL: `http://127.0.0.1:${port}` });
  expect(warnings).toEqual([expect.stringMatching(/^warning: .*no answer within 0\.2 s/)]);
});

test('a rate limit is not mistaken for a missing permission', async () => {
  const { finish } = await startJob({});
  const limited = createServer((_request, response) =>
    response.writeHead(403, { 'content-type': 'application/json' }).end('{"message": "API rate limit exceeded"}'),
  );
  const warnings = await finish(STOPPED, {}, { GITHUB_API_URL: `http://127.0.0.1:${(await listen(limited)).port}` });
  expect(warnings).toEqual([expect.stringMatching(/up to date: API rate limit exceeded$/)]);
});

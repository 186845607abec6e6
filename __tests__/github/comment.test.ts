import { describe, expect, test } from '@jest/globals';
import { ACTIONS_BOT } from '../../lab/stand-ins/github/repository.ts';
import { lossOf } from '../../src/cluster/plan/consent.ts';
import { rendered } from '../support/rendered.ts';
import { previewOf, reportOf } from '../support/reports.ts';
import { step } from '../support/step.ts';
import { startJob } from './job.ts';

const saying = (words: string) => ({ body: expect.stringContaining(words) });

test('one comment follows the plan, and is not edited when only the run and its times are new', async () => {
  const { finish, repository, writes } = await startJob();
  expect(await finish(previewOf('it is new'))).toEqual([]);
  await finish({ ...previewOf('it is new'), phases: [{ name: 'Survey', seconds: 3 }] });
  expect(writes()).toHaveLength(1);
  expect(repository.comments).toMatchObject([{ issue: 1, ...saying('| w1 | join | nothing | it is new |') }]);

  await finish(previewOf());
  expect(repository.comments).toMatchObject([saying('up would change nothing.')]);
  expect(repository.comments).toMatchObject([saying('/owner/cluster/actions/runs/3)')]);
});

test('each cluster has a comment of its own', async () => {
  const { finish, repository } = await startJob();
  for (const cluster of ['home', 'home-2', 'home']) await finish({ ...previewOf(), cluster });
  expect(repository.comments).toMatchObject([saying(': home\n'), saying(': home-2\n')]);
});

test('the comment is found on a later page, and its duplicate is removed', async () => {
  const { finish, repository } = await startJob();
  for (let count = 0; count < 250; count++) repository.addComment(1, 'ada', 'Looks good');
  await finish(previewOf('first'));
  repository.addComment(1, ACTIONS_BOT, repository.comments[250].body);
  await finish(previewOf('second'));
  expect(repository.comments.slice(250)).toMatchObject([saying('second')]);
});

test.each([ACTIONS_BOT, 'ada'])("another user's copy and a bot's quotation are left alone by %s", async (login) => {
  const { finish, repository } = await startJob();
  const token = repository.grant({ 'pull-requests': 'write' }, login);
  await finish(previewOf('first'), { token });
  const [{ body }] = repository.comments.splice(0);
  repository.addComment(1, 'mallory', body);
  repository.addComment(1, 'echo[bot]', `You said:\n${body}`);

  for (const reason of ['second', 'third']) expect(await finish(previewOf(reason), { token })).toEqual([]);
  expect(repository.comments).toMatchObject([{ body }, saying('first'), { author: login, ...saying('third') }]);
});

test('a plan that needs consent lists all that would be lost', async () => {
  const { finish, repository } = await startJob();
  await finish(reportOf('preview', { exitCode: 3, errors: [lossOf('node', 'w1', ['the node', 'the volume photos'])] }));
  expect(repository.comments).toMatchObject([saying('would be lost:\n  the node\n  the volume photos')]);
});

test('a plan too long for a comment is cut short', async () => {
  const { finish, repository } = await startJob();
  expect(await finish(previewOf(...Array.from({ length: 500 }, () => '<😀>'.repeat(50))))).toEqual([]);
  expect(rendered(repository.comments[0].body).prose).toMatch(/The report has \d+ more\.\nLast changed by/);
});

test('a token that may only read gets a warning that names the permission', async () => {
  const { finish, repository } = await startJob();
  const token = repository.grant({ 'pull-requests': 'read' });
  expect(await finish(previewOf(), { token })).toEqual([expect.stringMatching(/^warning: .*"pull-requests: write"/)]);
});

test('a preview started by a comment on the pull request comments too', async () => {
  const { finish, repository } = await startJob({ issue: { number: 1, pull_request: {} } });
  await finish(previewOf());
  expect(repository.comments).toHaveLength(1);
});

test.each([
  ['a push', { ref: 'refs/heads/main' }, previewOf()],
  ['an event of an issue', { issue: { number: 1 } }, previewOf()],
  ['another command', undefined, reportOf('up')],
  [
    'a cancelled run',
    undefined,
    reportOf('preview', { errors: [{ subject: 'preview', message: 'cancelled by SIGINT' }] }),
  ],
])('GitHub is not called for %s', async (_what, event, report) => {
  const { finish, requests } = await startJob(event);
  expect([await finish(report), requests]).toEqual([[], []]);
});

describe('a step whose settings are refused', () => {
  const WRONG = 'cluster-name: attic\ncni: calico\n';

  test.each(['input', 'variable', 'file'])('comments, with the token from the %s', async (source) => {
    const { token, variables, repository } = await startJob();
    const result = await step(
      { command: 'preview', 'github-token': source === 'input' ? token : '' },
      source === 'file' ? `${WRONG}github-token: {env: TOKEN}` : WRONG,
      { ...variables, [source === 'variable' ? 'HOMELAB_K8S_GITHUB_TOKEN' : 'TOKEN']: token },
    );
    expect(result.exitCode).toBe(3);
    expect(repository.comments).toMatchObject([saying('cluster.yaml:2: cni: expected')]);
    expect(JSON.stringify([result, repository.comments])).not.toContain(token);
  });

  test("updates only its own cluster's comment, even while the file cannot be read", async () => {
    const { token, variables, repository, finish } = await startJob();
    const preview = (file: string) => step({ command: 'preview', 'github-token': token }, file, variables);
    await finish({ ...previewOf('elsewhere'), cluster: 'homelab' }, { file: 'other.yaml' });
    await finish({ ...previewOf(), cluster: 'attic' });

    await preview(WRONG);
    expect(repository.comments).toMatchObject([saying('elsewhere'), saying('cni')]);
    await preview('cluster-name: attic\nworkers:\n\t- w1');
    expect(repository.comments).toMatchObject([saying('elsewhere'), saying('indented with a tab')]);
    await finish({ ...previewOf('corrected'), cluster: 'attic' });
    expect(repository.comments).toMatchObject([saying('elsewhere'), saying('corrected')]);
  });

  test('shows what the user wrote as text in the comment, the summary and the log, and no secret', async () => {
    const { token, variables, repository } = await startJob();
    const key = '@octocat #1 $(id) ${{ a }}\n::add-mask::b\n```\n<b>##[error]';
    const inputs = { command: 'preview', 'github-token': token, 'sudo-password': 'hunter2!', 'api-vip': 'hunter2!' };
    const { summary, log } = await step(inputs, `${JSON.stringify(key)}: 1`, variables);

    for (const { fences, prose } of [summary, repository.comments[0].body].map(rendered)) {
      expect(fences).toEqual([expect.stringMatching(/@octocat #1 \$\(id\) \$\{\{ a \}\}[^]*\[secret\]/)]);
      expect(prose).not.toMatch(/octocat|add-mask|<b>/);
    }
    expect(log).toContain('add-mask');
    expect(log).not.toMatch(/^\s*::(?!error)|##\[/m);
  });

  test('keeps its exit code when GitHub refuses too, and has the warning in its log and summary', async () => {
    const { variables } = await startJob();
    const { exitCode, log, summary } = await step({ command: 'preview', 'github-token': 'ghs_old' }, WRONG, variables);
    expect(exitCode).toBe(3);
    expect(log).toMatch(/^::warning::github-token: .*does not accept the token/m);
    expect(summary).toContain('does not accept the token');
  });
});

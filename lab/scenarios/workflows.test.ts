// The workflows under act, in both forms, on one control plane and one worker. GitHub's API is a stand-in.
import { existsSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { afterAll, describe, expect } from '@jest/globals';
import { stringify } from 'yaml';
import { startGitHub } from './support/github.ts';
import { addressOf, execute, on, STATE, wipeEverything } from './support/lab.ts';
import { story } from './support/story.ts';

const FORK = 'someone/my-fork@0123456789abcdef0123456789abcdef01234567';
const FORMS = {
  copied: { LAB_ACTION: 'org/homelab-k8s@v1', folder: 'examples/workflows' },
  reusable: { LAB_ACTION: FORK, folder: 'examples/reusable' },
};
const SETTINGS = { 'control-planes': addressOf('h1'), workers: addressOf('h2'), timeout: '3m' };
const USER = 'careful';

const gitHub = await startGitHub();
const { repository } = gitHub;
afterAll(gitHub.stop);

interface Occasion {
  event?: string;
  payload?: object;
  settings?: object;
}

/** Resolves to act's log and whether the run succeeded. */
async function run(form: keyof typeof FORMS, workflow: string, occasion: Occasion = {}) {
  const { event = 'workflow_dispatch', payload, settings } = occasion;
  const { LAB_ACTION, folder } = FORMS[form];
  const files = mkdtempSync(`${process.env.HOME}/repository-`);
  writeFileSync(`${files}/cluster.yaml`, stringify({ ...SETTINGS, ...settings }));
  const about = { repository: { full_name: repository.fullName, default_branch: 'main' } };
  writeFileSync(`${files}/event.json`, JSON.stringify({ ...about, ...payload }));

  // sudo wants a password. A reusable workflow has it from the secret of NAME=value lines alone.
  const password = process.env.LAB_SUDO_PASSWORD;
  const CLUSTER_ENV = `# From Notepad\r\n\r\nHOMELAB_K8S_SUDO_PASSWORD=${password}\r\n`;
  const variables = {
    ...gitHub.variables,
    GITHUB_REF: event === 'pull_request' ? 'refs/pull/1/merge' : 'refs/heads/main',
  };
  const flags = [
    ...['--eventpath', `${files}/event.json`, '--secret', 'CLUSTER_ENV', '--secret', 'GITHUB_TOKEN'],
    ...Object.entries(variables).flatMap(([name, value]) => ['--env', `${name}=${value}`]),
  ];
  const env = {
    ...{ LAB_ACTION, LAB_EVENT: event, LAB_REPOSITORY: files },
    ...{ CLUSTER_ENV, GITHUB_TOKEN: gitHub.token, HOMELAB_K8S_SSH_USER: USER },
    ...(form === 'copied' && { HOMELAB_K8S_SUDO_PASSWORD: password }),
  };
  return execute('run-workflow', [`${folder}/${workflow}.yml`, ...flags], { env }).then(
    (log) => ({ log, succeeded: true }),
    (error: Error) => ({ log: error.message, succeeded: false }),
  );
}

const ends =
  (succeeds: boolean) =>
  async (...args: Parameters<typeof run>) => {
    const { log, succeeded } = await run(...args);
    if (succeeded !== succeeds) throw new Error(`${args[1]} ${succeeded ? 'succeeded' : 'failed'}:\n${log}`);
    return log;
  };
const [succeeding, failing] = [ends(true), ends(false)];

const pullRequest = (number: number, from = repository.fullName) => ({
  event: 'pull_request',
  payload: { pull_request: { number, head: { repo: { full_name: from } } } },
});
const byHand = (inputs: object) => ({ payload: { inputs } });
const backups = () =>
  readdirSync(`${STATE}/backups`, { recursive: true }).filter((name) => /Z\.backup$/.test(`${name}`));
const openIssues = () => repository.issues.filter(({ isPullRequest, state }) => !isPullRequest && state === 'open');
const nodeId = (name: string) => on('h1', `k3s kubectl get node ${name} --output 'jsonpath={.metadata.uid}'`);

const chapter = story();

chapter('a pull request from a fork starts nothing', async () => {
  await wipeEverything();
  const fromFork = pullRequest(1, 'stranger/cluster');
  const logs = [await failing('reusable', 'deploy', fromFork), await succeeding('copied', 'deploy', fromFork)];
  expect(logs[0]).toContain('never for a fork');
  expect(logs.join()).not.toContain('actions/checkout');
});

chapter('where there is no cluster to back up, rebuild goes on without a backup', async () => {
  const log = await failing('copied', 'rebuild', byHand({ nodes: 'h9', confirm: 'h9' }));
  expect(log).toMatch(/No backup can be taken[^]*Main Rebuild/);
});

chapter("a push builds the cluster with a fork's own action, and connect serves a later job", async () => {
  const log = await succeeding('reusable', 'deploy', { event: 'push' });
  expect(log.match(/apps\s*\].*\| h[12] +Ready/g)).toHaveLength(2);
  expect(await on('h2', 'journalctl --output cat')).toMatch(new RegExp(`${USER} : .*COMMAND=`));
  expect(log).not.toContain(process.env.LAB_SUDO_PASSWORD);

  // The post step of the action ran in both jobs, also from inside connect.
  expect(log.match(/The kubeconfig is removed/g)).toHaveLength(2);
  const paths = [...log.matchAll(/KUBECONFIG=(\S+)/g)].map(([, path]) => path);
  expect([...new Set(paths)].map(existsSync)).toEqual([false, false]);
});

describe.each(['reusable', 'copied'] as const)('%s', (form) => {
  chapter('deploy previews a pull request in a comment, and changes nothing', async () => {
    const { number } = repository.openPullRequest('owner', 'Label the worker');
    const settings = { workers: [{ address: addressOf('h2'), labels: { shelf: 'top' } }] };
    await succeeding(form, 'deploy', { ...pullRequest(number), settings });
    expect(repository.comments.filter(({ issue }) => issue === number)).toMatchObject([
      { body: expect.stringMatching(/h2.*label|label.*h2/) },
    ]);
    expect(await on('h1', 'k3s kubectl get nodes --selector shelf --output name')).toBe('');
  });

  chapter('drift fails and opens an issue; asked to repair, it does and closes it', async () => {
    await on('h2', 'systemctl disable k3s-agent');
    await failing(form, 'drift', { event: 'schedule' });
    expect(openIssues()).toMatchObject([{ body: expect.stringContaining('h2') }]);

    await succeeding(form, 'drift', byHand({ repair: 'true' }));
    expect(await on('h2', 'systemctl is-enabled k3s-agent')).toBe('enabled');
    expect(openIssues()).toEqual([]);
  });

  chapter('backup writes one, and so does rebuild before it wipes a node', async () => {
    const before = { backups: existsSync(`${STATE}/backups`) ? backups().length : 0, node: await nodeId('h2') };
    await succeeding(form, 'backup', { event: 'schedule' });
    expect(backups()).toHaveLength(before.backups + 1);

    await succeeding(form, 'rebuild', byHand({ nodes: 'h2', confirm: 'h2' }));
    expect(backups()).toHaveLength(before.backups + 2);
    expect(await nodeId('h2')).not.toBe(before.node);
  });
});

chapter('rebuild wipes nothing when a backup could have been taken and was not', async () => {
  const settings = { backups: { to: '/etc/passwd/is-no-folder' } };
  const log = await failing('reusable', 'rebuild', { ...byHand({ nodes: 'all', confirm: 'homelab' }), settings });
  expect(log).toContain('::error::The backup failed');
  expect(log).not.toContain('Main Rebuild');
});

chapter('deploy by hand passes its consent on', async () => {
  await succeeding('copied', 'deploy', { ...byHand({ confirm: 'h2' }), settings: { workers: [] } });
  expect(await on('h1', 'k3s kubectl get nodes --output name')).toBe('node/h1');
});

// The workflows under act, on one node. GitHub's API is a stand-in. The reusable workflows all run here, and
// __tests__/workflows/ checks that the copied ones have the same steps.
import { existsSync, mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { afterAll, expect } from '@jest/globals';
import { stringify } from 'yaml';
import { startGitHub } from './support/github.ts';
import { addressOf, execute, on, STATE, useEmptyHosts } from './support/lab.ts';
import { story } from './support/story.ts';

const FORK = 'someone/my-fork@0123456789abcdef0123456789abcdef01234567';
const FORMS = {
  copied: { LAB_ACTION: 'org/homelab-k8s@v1', folder: 'examples/workflows' },
  reusable: { LAB_ACTION: FORK, folder: 'examples/reusable' },
};
const SETTINGS = { 'control-planes': addressOf('h1'), timeout: '3m' };
const USER = 'careful';

const gitHub = await startGitHub();
const { repository } = gitHub;
afterAll(gitHub.stop);

interface Trigger {
  event?: string;
  payload?: object;
  settings?: object;
}

/** Resolves to act's log and whether the run succeeded. */
async function run(form: keyof typeof FORMS, workflow: string, trigger: Trigger = {}) {
  const { event = 'workflow_dispatch', payload, settings } = trigger;
  const { LAB_ACTION, folder } = FORMS[form];
  const files = mkdtempSync(`${process.env.HOME}/repository-`);
  writeFileSync(`${files}/cluster.yaml`, stringify({ ...SETTINGS, ...settings }));
  const about = { repository: { full_name: repository.fullName, default_branch: 'main' } };
  writeFileSync(`${files}/event.json`, JSON.stringify({ ...about, ...payload }));

  // This user's sudo needs a password, which a reusable workflow can get only from CLUSTER_ENV.
  const password = process.env.LAB_SUDO_PASSWORD;
  const CLUSTER_ENV = `# From Notepad\r\n\r\nHOMELAB_K8S_SUDO_PASSWORD=${password}\r\n`;
  const variables = {
    ...gitHub.variables,
    GITHUB_REF: event === 'pull_request' ? 'refs/pull/1/merge' : 'refs/heads/main',
  };
  const flags = [
    `--eventpath=${files}/event.json`,
    '--secret=CLUSTER_ENV',
    '--secret=GITHUB_TOKEN',
    ...Object.entries(variables).flatMap(([name, value]) => ['--env', `${name}=${value}`]),
  ];
  const env = {
    LAB_ACTION,
    LAB_EVENT: event,
    LAB_REPOSITORY: files,
    CLUSTER_ENV,
    GITHUB_TOKEN: gitHub.token,
    HOMELAB_K8S_SSH_USER: USER,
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
const nodeId = () => on('h1', "k3s kubectl get node h1 --output 'jsonpath={.metadata.uid}'");

const chapter = story();

chapter('a pull request from a fork starts nothing', async () => {
  const [log] = await Promise.all([
    failing('reusable', 'deploy', pullRequest(1, 'stranger/cluster')),
    useEmptyHosts(['h1']),
  ]);
  expect(log).toContain('never for a fork');
  expect(log).not.toContain('actions/checkout');
});

chapter('where there is no cluster to back up, rebuild goes on without a backup', async () => {
  const log = await failing('copied', 'rebuild', byHand({ nodes: 'h9', confirm: 'h9' }));
  expect(log).toMatch(/No backup can be taken[^]*Main Rebuild/);
});

chapter("a push builds the cluster with a fork's own action, and connect serves a later job", async () => {
  const log = await succeeding('reusable', 'deploy', { event: 'push' });
  expect(log.match(/apps\s*\].*\| h1 +Ready/g)).toHaveLength(1);
  expect(await on('h1', 'journalctl --output cat')).toMatch(new RegExp(`${USER} : .*COMMAND=`));
  expect(log).not.toContain(process.env.LAB_SUDO_PASSWORD);

  // The post step of the action ran in both jobs, also from inside connect.
  expect(log.match(/The kubeconfig is removed/g)).toHaveLength(2);
  const paths = [...log.matchAll(/KUBECONFIG=(\S+)/g)].map(([, path]) => path);
  expect([...new Set(paths)].map(existsSync)).toEqual([false, false]);
});

chapter('deploy previews a pull request in a comment, and changes nothing', async () => {
  const { number } = repository.openPullRequest('owner', 'Label the node');
  const settings = { 'control-planes': [{ address: addressOf('h1'), labels: { rack: 'top' } }] };
  await succeeding('reusable', 'deploy', { ...pullRequest(number), settings });
  expect(repository.comments).toMatchObject([{ issue: number, body: expect.stringMatching(/h1.*label|label.*h1/) }]);
  expect(await on('h1', 'k3s kubectl get nodes --selector rack --output name')).toBe('');
});

chapter('drift fails and opens an issue; asked to repair, it repairs the node and closes the issue', async () => {
  await on('h1', 'systemctl disable k3s');
  await failing('copied', 'drift', { event: 'schedule' });
  expect(openIssues()).toMatchObject([{ body: expect.stringContaining('h1') }]);

  await succeeding('reusable', 'drift', byHand({ repair: 'true' }));
  expect(await on('h1', 'systemctl is-enabled k3s')).toBe('enabled');
  expect(openIssues()).toEqual([]);
});

chapter('backup writes a backup', async () => {
  await succeeding('reusable', 'backup', { event: 'schedule' });
  expect(backups()).toHaveLength(1);
});

const REBUILD_ALL = byHand({ nodes: 'all', confirm: 'homelab' });

chapter('rebuild wipes nothing when its backup fails', async () => {
  const settings = { backups: { to: '/etc/passwd/is-no-folder' } };
  const log = await failing('reusable', 'rebuild', { ...REBUILD_ALL, settings });
  expect(log).toContain('::error::The backup failed');
  expect(log).not.toContain('Main Rebuild');
});

chapter('rebuild takes a backup, and then wipes the node with the consent that it was given', async () => {
  const before = await nodeId();
  expect(await succeeding('reusable', 'rebuild', REBUILD_ALL)).toMatch(/Success - Main Back up[^]*Main Rebuild/);
  expect(backups().length).toBeGreaterThan(1);
  expect(await nodeId()).not.toBe(before);
});

// What act cannot show: it has no concurrency groups or permissions, and is lax where a real runner is not.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { ALL, evaluate, FORMS, jobsOf, jobsRun, load, NAMES, stepsOf } from './files.ts';

const repository = { default_branch: 'trunk' };
const event = (event_name: string, ref = 'refs/heads/trunk', more = {}) => ({
  event_name,
  ref,
  repository: 'me/cluster',
  event: { repository, ...more },
});
const from = (full_name: string) => ({ pull_request: { head: { repo: { full_name } } } });
const reusable = (name: string) => `${FORMS.reusable}/${name}.yml`;

describe.each(Object.entries(FORMS))('%s', (_form, folder) => {
  const jobs = NAMES.flatMap((name) => Object.entries(jobsOf(`${folder}/${name}.yml`)));
  const deployRuns = (github: object) => jobsRun(`${folder}/deploy.yml`, github).filter((job) => job !== 'refuse');

  test('deploy runs up on the default branch and by hand, and only previews a pull request, even a merged one', () => {
    expect(deployRuns(event('push'))).toEqual(['up']);
    expect(deployRuns(event('workflow_dispatch', 'refs/heads/other'))).toEqual(['up']);
    expect(deployRuns(event('push', 'refs/heads/other'))).not.toContain('up');
    expect(deployRuns(event('push', 'refs/tags/trunk'))).not.toContain('up');
    expect(deployRuns(event('pull_request', 'refs/heads/trunk', from('me/cluster')))).toEqual(['preview']);
    expect(deployRuns(event('pull_request', 'refs/pull/1/merge', from('you/cluster')))).toEqual([]);
    expect(deployRuns(event('pull_request_target', 'refs/heads/trunk', from('you/cluster')))).toEqual([]);
  });

  test('the jobs that change the cluster share a group that cancels none, and the others stay outside', () => {
    const grouped = jobs.filter(([, job]) => job.concurrency);
    expect(grouped.map(([name]) => name)).toEqual(['up', 'rebuild', 'repair', 'backup']);
    for (const [, job] of grouped) {
      expect(job.concurrency).toMatchObject({ group: 'homelab-k8s', 'cancel-in-progress': false });
    }
  });

  test('only the jobs that write a comment or an issue may write', () => {
    const writes = jobs.flatMap(([name, { permissions = {} }]) =>
      Object.keys(permissions).flatMap((scope) => (permissions[scope] === 'write' ? [`${name}: ${scope}`] : [])),
    );
    expect(writes).toEqual(['preview: pull-requests', 'check: issues', 'repair: issues']);
  });

  test('deploy by hand passes its consent on', () => {
    const confirm = stepsOf(`${folder}/deploy.yml`).find((step) => step.with?.command === 'up')?.with?.confirm ?? '';
    const given = (inputs: object) => evaluate(confirm, { github: event('workflow_dispatch'), inputs });
    expect([given({ confirm: 'w1' }), given({ confirm: '' })]).toEqual(['w1', '[]']);
  });

  test('drift fails its job unless a repair follows', () => {
    const condition = stepsOf(`${folder}/drift.yml`).find(({ run }) => run === 'exit 1')?.if ?? '';
    const fails = (outcome: string, repair: string, repairable: string) =>
      evaluate(condition, {
        inputs: { repair },
        env: { REPAIR: repair },
        steps: { drift: { outcome, outputs: { repairable } } },
      });
    expect([fails('failure', '', 'true'), fails('failure', 'true', 'false')]).toEqual(['true', 'true']);
    expect([fails('failure', 'true', 'true'), fails('success', '', 'false')]).toEqual(['false', 'false']);
  });

  test('a repair gives no consent, and is asked for by an output that is not dropped for a secret "true" or "1"', () => {
    const { check, repair } = jobsOf(`${folder}/drift.yml`);
    expect(repair.steps?.find((step) => step.with?.command === 'up')?.with?.confirm).toBe('[]');

    const follows = (wanted: string, repairable: string) => {
      const steps = { drift: { outputs: { repairable } } };
      const next = evaluate(check.outputs?.next ?? '', { inputs: { repair: wanted }, env: { REPAIR: wanted }, steps });
      // A runner drops an output that contains a secret. act does not.
      const outputs = ['true', '1'].some((secret) => next.includes(secret)) ? {} : { next };
      return evaluate(repair.if ?? '', { needs: { check: { outputs } } });
    };
    expect(follows('true', 'true')).toBe('true');
    expect([follows('', 'true'), follows('false', 'true'), follows('true', '')]).toEqual(['false', 'false', 'false']);
  });
});

// The lab runs every reusable workflow. The conditions and the consent of deploy and drift differ, and are tested above.
test.each(NAMES)('the copied %s has the steps of the reusable one', (name) => {
  const [copied, original] = [`${FORMS.copied}/${name}.yml`, reusable(name)].map((path) =>
    Object.entries(jobsOf(path))
      .filter(([job]) => job !== 'refuse')
      .map(([job, { needs, steps = [] }]) => ({
        job,
        needs,
        steps: steps.map((step) => ({
          ...step,
          id: undefined,
          uses: step.uses?.replace('$/.github/actions/run', 'org/homelab-k8s@v1'),
          if: name === 'rebuild' ? step.if : step.if !== undefined,
          with: { ...step.with, settings: undefined, variables: undefined, ...(name === 'deploy' && { confirm: '' }) },
        })),
      })),
  );
  expect(copied).toEqual(original);
});

test('the copied drift repairs when it is asked by hand, and otherwise when REPAIR_DRIFT says so', () => {
  const { REPAIR } = load(`${FORMS.copied}/drift.yml`).jobs.check.env;
  const given = (repair: string | undefined, REPAIR_DRIFT?: string) =>
    evaluate(REPAIR, { inputs: { repair }, vars: { REPAIR_DRIFT } });
  expect([given('true'), given(undefined, 'true'), given('false', 'true'), given(undefined)]).toEqual([
    'true',
    'true',
    'false',
    '',
  ]);
});

describe.each(NAMES)('the reusable %s', (name) => {
  const { inputs, secrets } = load(reusable(name)).on.workflow_call;

  test.each(['pull_request', 'pull_request_target', 'workflow_run', 'issue_comment'])("refuses a fork's %s", (kind) => {
    expect(jobsRun(reusable(name), event(kind, 'refs/heads/trunk', from('you/cluster')))).toEqual(['refuse']);
    expect(jobsRun(reusable(name), event('workflow_dispatch'))).not.toContain('refuse');
  });

  test('takes only strings, and gives no setting a default', () => {
    const all = Object.entries<{ type: string }>(inputs);
    expect(all.filter(([, { type }]) => type !== 'string')).toEqual([]);
    expect(all.filter(([, input]) => 'default' in input).map(([name]) => name)).toEqual(['runner']);
    expect(inputs).toHaveProperty('longhorn');
  });

  test('is given by its example what it takes, and exactly the permissions that it needs', () => {
    const caller = jobsOf(`examples/reusable/${name}.yml`)[name];
    expect(Object.keys(inputs)).toEqual(expect.arrayContaining(Object.keys(caller.with ?? {})));
    expect(Object.keys(caller.secrets ?? {})).toEqual(Object.keys(secrets));
    const needed = Object.values(jobsOf(reusable(name))).map((job) => job.permissions);
    expect(caller.permissions).toEqual(Object.assign({}, ...needed));
  });
});

test('a confirm that is left in a caller counts only in a run by hand', () => {
  const confirm = stepsOf(reusable('deploy')).find((step) => step.with?.command === 'up')?.with?.confirm ?? '';
  const given = (kind: string) => evaluate(confirm, { github: event(kind), inputs: { confirm: 'w1' } });
  expect([given('workflow_dispatch'), given('push'), given('schedule')]).toEqual(['w1', '[]', '[]']);
});

test('an unlock that is left in a caller counts only in a run by hand', () => {
  const step = stepsOf(reusable('deploy')).find((one) => one.with?.command === 'unlock');
  const runs = (kind: string, unlock: string) => evaluate(step?.if ?? '', { github: event(kind), inputs: { unlock } });
  expect([runs('workflow_dispatch', 'true'), runs('workflow_dispatch', 'false'), runs('push', 'true')]).toEqual([
    'true',
    'false',
    'false',
  ]);
});

test("the reusable workflows and connect name no repository, so that a fork's run its own action", () => {
  const steps = [...NAMES.flatMap((name) => stepsOf(reusable(name))), ...load('connect/action.yml').runs.steps];
  const used = steps.flatMap(({ uses }) => (uses && !uses.startsWith('actions/checkout@') ? [uses] : []));
  expect(new Set(used)).toEqual(new Set(['$/.github/actions/run']));
  const { main, post } = load('.github/actions/run/action.yml').runs;
  expect([main, post].map((script) => existsSync(`.github/actions/run/${script}`))).toEqual([true, true]);
});

test('connect passes each input on by name, since a runner gives a composite no INPUT_ variables', () => {
  const { inputs, runs } = load('connect/action.yml');
  const passed = Object.fromEntries(Object.keys(inputs).map((name) => [name, `\${{ inputs.${name} }}`]));
  expect(runs.steps).toMatchObject([{ with: { command: 'kubeconfig', ...passed } }]);
});

test('connect passes on the credentials, those of Talos too, and what the action says of the cluster', () => {
  const { outputs } = load('connect/action.yml');
  const credentials = ['kubeconfig', 'kubeconfig-path', 'talosconfig', 'talosconfig-path'];
  for (const name of [...credentials, 'endpoint', 'cluster-id', 'nodes']) {
    expect(outputs[name]?.value).toBe(`\${{ steps.cluster.outputs.${name} }}`);
  }
});

test.each(ALL)('%s puts no expression into a script, and gives the action only inputs that it has', (path) => {
  expect(stepsOf(path).filter(({ run }) => run?.includes('${{'))).toEqual([]);
  for (const step of stepsOf(path)) {
    const [own, folder] = /^(?:\$|\.|org\/homelab-k8s)([^@]*)/.exec(step.uses ?? '') ?? [];
    if (!own) continue;
    const known = Object.keys(load(`.${folder}/action.yml`).inputs);
    expect(known).toEqual(expect.arrayContaining(Object.keys(step.with ?? {})));
  }
});

test('no job hands credentials to another, which a runner would drop', () => {
  const outputs = ALL.flatMap((path) => Object.values(jobsOf(path)).flatMap((job) => Object.values(job.outputs ?? {})));
  expect(outputs.length).toBeGreaterThan(0);
  expect(outputs.filter((value) => /kubeconfig|secrets\./.test(value))).toEqual([]);
});

test('the settings of the run with real k3s are valid', () => {
  const settings = readFileSync('.github/real-k3s/cluster.yaml', 'utf8').replace(/^ssh-private-key: .*/m, '');
  const script = 'cat | "$0" dist/homelab-k8s.js validate --json --config /dev/stdin';
  const report = execFileSync('sh', ['-c', script, process.execPath], { input: settings, env: {}, stdio: 'pipe' });
  expect(JSON.parse(String(report))).toMatchObject({ errors: [], nodes: [{ name: 'runner' }] });
});

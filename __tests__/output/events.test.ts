// How the report is made from a command's events.
import { expect, test } from '@jest/globals';
import { runCommand } from '../../src/commands/run-command.ts';
import type { Event } from '../../src/engine/events.ts';
import { reportFrom, type CommandSummary } from '../../src/report/report.ts';
import { notice } from '../../src/system/errors.ts';
import { drifted } from '../support/reports.ts';
import { scratchFolder } from '../support/scratch.ts';

const fold = (events: Event[], summary: Partial<CommandSummary> = {}) =>
  reportFrom(events, { command: 'up', cluster: 'homelab', wasRefused: false, failsOnDrift: true, ...summary });

const step = (status: 'planned' | 'skipped' | 'done' | 'failed', reason = 'it is new'): Event => ({
  type: 'step',
  step: { subject: 'w1', verb: 'join', reason, disturbs: 'nothing', status },
});
const node = { name: 'w1', role: 'worker', address: '192.0.2.21' } as const;
const error: Event = { type: 'errors', errors: [{ subject: 'w1', message: 'no answer' }] };
const drift: Event = { type: 'drift', found: true };

test('lists grow in the order of their events, and a later list of nodes replaces an earlier one', () => {
  const report = fold([
    { type: 'phase-started', name: 'Survey' },
    { type: 'nodes', nodes: [node, { ...node, name: 'w2' }] },
    { type: 'phase-finished', name: 'Survey', seconds: 2 },
    step('done', 'first'),
    { type: 'backup', backup: { name: 'nightly', location: '/mnt/nas' } },
    step('done', 'second'),
    { type: 'nodes', nodes: [{ ...node, ready: true }], adminHost: '192.0.2.5' },
    { type: 'cluster', endpoint: 'https://192.0.2.10:6443', clusterId: 'abc' },
    { type: 'add-on', addOn: { name: 'longhorn', health: 'healthy' } },
  ]);
  expect(report).toMatchObject({
    exitCode: 0,
    changed: true,
    endpoint: 'https://192.0.2.10:6443',
    clusterId: 'abc',
    adminHost: '192.0.2.5',
    nodes: [{ name: 'w1', ready: true }],
    steps: [{ reason: 'first' }, { reason: 'second' }],
    backups: [{ name: 'nightly' }],
    addOns: [{ name: 'longhorn' }],
  });
  expect(report.phases).toEqual([{ name: 'Survey', seconds: 2 }]);
});

test('a finding that is emitted twice is listed once, and drift comes first', () => {
  const [pin, stopped] = [notice('k3s', 'a newer version is pinned'), drifted('w1', 'is stopped')];
  const events: Event[] = [[pin], [{ ...pin }, stopped]].map((findings) => ({ type: 'findings', findings }));
  expect(fold(events).findings).toEqual([stopped, pin]);
});

test.each<[string, Event[], Partial<CommandSummary>, number, boolean]>([
  ['steps that were only planned or skipped', [step('planned'), step('skipped')], {}, 0, false],
  ['a failed step', [step('failed'), error], {}, 1, true],
  ['a refusal before any change', [error], { wasRefused: true }, 3, false],
  ['a refusal after a change', [step('done'), error], { wasRefused: true }, 1, true],
  ['drift', [drift], {}, 2, false],
  ['drift with fail-on-drift off', [drift], { failsOnDrift: false }, 0, false],
  ['drift and an error', [drift, error], {}, 1, false],
])('the exit code and `changed` after %s', (_name, events, summary, exitCode, changed) => {
  expect(fold(events, summary)).toMatchObject({ exitCode, changed });
});

test('the report keeps what happened before an exception, and hides a secret that became known later', async () => {
  const events: Event[] = [];
  const inputs = [{ name: 'command', text: 'validate', label: 'command' }];
  const environment = { HOMELAB_K8S_CONTROL_PLANES: '192.0.2.11' };
  const report = await runCommand({
    invocation: { inputs, problems: [], environment, folder: scratchFolder() },
    onEvent: (event) => events.push(event),
    async around({ emit, run }) {
      run.progress.enter('Apply');
      emit(step('done', 'the token is hunter2'));
      run.redactor.add('hunter2');
      throw new Error('hunter2 was rejected');
    },
  });
  const errors = [{ subject: 'validate', message: '[secret] was rejected' }];
  expect(report).toMatchObject({ exitCode: 1, changed: true, errors, phases: [{ name: 'Apply' }] });
  expect(report.steps).toMatchObject([{ reason: 'the token is [secret]' }]);
  expect(events).toContainEqual({ type: 'errors', errors });
});

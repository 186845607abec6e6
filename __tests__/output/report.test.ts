import { describe, expect, test } from '@jest/globals';
import { escapeCommands } from '../../src/action/log.ts';
import { formatMarkdown } from '../../src/report/markdown.ts';
import type { Report } from '../../src/report/report.ts';
import { formatOutcome, formatProblem, formatTables } from '../../src/report/text.ts';

const step = {
  subject: 'w1',
  verb: 'join',
  reason: 'it is new',
  disturbs: 'nothing',
  status: 'done',
  seconds: 12,
} as const;
const problem = { subject: 'w1', message: 'no answer' };
const report: Report = {
  format: 1,
  command: 'up',
  cluster: 'homelab',
  exitCode: 0,
  changed: true,
  nodes: [
    { name: 'cp1', role: 'control-plane', address: '192.0.2.11', ready: true },
    { name: 'w1', role: 'worker', address: '192.0.2.21', ready: false },
  ],
  addOns: [{ name: 'longhorn', version: '1.12.1', health: 'healthy' }],
  steps: [step],
  backups: [],
  findings: [],
  errors: [],
  phases: [{ name: 'Join', seconds: 130 }],
};

test.each<[Partial<Report>, string]>([
  [{}, 'Done in 1 step. 1 of 2 nodes Ready.'],
  [{ changed: false, steps: [] }, 'Nothing was changed. 1 of 2 nodes Ready.'],
  [{ exitCode: 1, errors: [problem] }, 'Failed, with 1 error. 1 step done.'],
  [{ exitCode: 3, errors: [problem, problem] }, 'Refused, with 2 problems. Nothing was changed.'],
  [{ command: 'preview', steps: [] }, 'up would change nothing.'],
])('the last line gives the outcome (%#)', (outcome, verdict) => {
  expect(formatOutcome({ ...report, ...outcome })).toBe(verdict);
});

test('a preview shows the nodes, and each step with what it disturbs', () => {
  expect(formatTables({ ...report, steps: [{ ...step, status: 'planned', seconds: undefined }] })).toEqual([
    '',
    'NODE  ROLE           ADDRESS     STATE',
    'cp1   control-plane  192.0.2.11  Ready',
    'w1    worker         192.0.2.21  NotReady',
    '',
    'ADD-ON    VERSION  HEALTH',
    'longhorn  1.12.1   healthy',
    '',
    'SUBJECT  STEP  DISTURBS  REASON',
    'w1       join  nothing   it is new',
  ]);
});

test('the summary has the nodes, the add-ons, what changed and how long each phase took', () => {
  expect(formatMarkdown(report).split('\n')).toEqual(
    expect.arrayContaining([
      '| cp1 | control-plane | 192.0.2.11 | Ready |',
      '| w1 | join | nothing | done | 12 s | it is new |',
      '| longhorn | 1.12.1 | healthy |',
      '| Join | 2 min 10 s |',
    ]),
  );
});

describe("users' text stays text", () => {
  test("in the summary's errors", () => {
    const markdown = formatMarkdown({ ...report, errors: [{ subject: 'w1', message: 'said\n```\n<b>' }] });
    expect(markdown).toContain('\n````text\nw1: said\n  ```\n  <b>\n````\n');
  });

  test('on a terminal', () => {
    expect(formatProblem({ subject: 'a\nb', message: '\x1b[2Jone\rtwo' })).toBe('a b: one\n  two');
  });

  test.each(['::error::x', 'a\n  ::add-mask::x', 'a\r::stop-commands::x', ':::x', 'a ##[error]x', '###[[group]'])(
    "in a workflow's log: %j",
    (text) => {
      expect(escapeCommands(text)).not.toMatch(/^\s*::|##\[/m);
    },
  );

  test('an IPv6 address is not escaped', () => {
    expect(escapeCommands('cp1: 2001:db8::11')).toBe('cp1: 2001:db8::11');
  });
});

test('a backup is shown with its name and its location', () => {
  const backups = [{ name: 'nightly', location: 's3://attic/nightly' }];
  expect(formatTables({ ...report, backups }).join('\n')).toMatch(/nightly +s3:\/\/attic\/nightly/);
});

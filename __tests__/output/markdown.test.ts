import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { driftOutputs } from '../../src/action/outputs.ts';
import { formatMarkdown } from '../../src/report/markdown.ts';
import { notice } from '../../src/system/errors.ts';
import { rendered } from '../support/rendered.ts';
import { drifted, driftOf, previewOf, reportOf } from '../support/reports.ts';

const PIECES = [
  ...'@octocat @org/team #12 owner/repo#3 GH-4 a5c3785ed8d6 :tada: $x$ $(id)'.split(' '),
  ...'**b** _i_ ~~s~~ [a](b) ![a](b) <!-- &amp; &#64;x ::error::'.split(' '),
  ...'https://example.com www.example.com pi@example.com ` `` ``` | \\ \\| é😀'.split(' '),
  '${{ github.token }}',
  '<img src=x>',
  '# h',
  '- l',
  ' ',
  '\n',
];

test('drift is a table that says whether up repairs it, with other findings below', () => {
  const markdown = formatMarkdown(
    driftOf(
      notice('k3s', 'a newer version is pinned'),
      drifted('w1', 'config.yaml differs in kubelet-arg'),
      { ...drifted('longhorn', 'is switched off', 'consent'), layer: 'add-ons' },
      drifted('cp2', 'does not answer', 'manual'),
    ),
  );
  expect(rendered(markdown)).toMatchObject({
    rows: [
      ['Layer', 'Subject', 'What differs', 'up repairs it'],
      ['hosts', 'w1', 'config.yaml differs in kubelet-arg', 'yes'],
      ['add-ons', 'longhorn', 'is switched off', 'with confirm'],
      ['hosts', 'cp2', 'does not answer', 'no'],
    ],
    fences: ['k3s: a newer version is pinned\n'],
  });
  expect(markdown).toMatch(/### Drift[^]*### Findings/);
});

test.each([
  ['some that up repairs', driftOf(drifted('a', 'b', 'manual'), drifted('c', 'd')), 'true', 'true'],
  [
    'only what needs consent or manual work',
    driftOf(drifted('a', 'b', 'manual'), drifted('c', 'd', 'consent')),
    'true',
    'false',
  ],
  ['none', reportOf('drift', { drift: false }), 'false', 'false'],
  ['nothing, since it could not be made', reportOf('drift', { exitCode: 1, findings: [drifted('a', 'b')] }), '', ''],
])('the outputs of a drift check that found %s', (_what, report, drift, repairable) => {
  expect(driftOutputs(report)).toEqual({ drift, repairable });
});

test('any name or message reads as it was written, and mentions, links or formats nothing', () => {
  const texts = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 8 }).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(texts, (text) => {
      const report = { ...driftOf(drifted(text, text), notice(text, text)), cluster: text, endpoint: text };
      const { rows, fences, html, markup, prose } = rendered(formatMarkdown(report));
      const line = text.trim().replace(/\s+/g, ' ');
      expect(rows.slice(1)).toEqual([['hosts', line, line, 'yes']]);
      expect([fences.length, html, markup]).toEqual([1, [], []]);
      expect(prose).not.toMatch(/@|#\d|\bGH-\d|\$|:tada:|\ba5c3785ed8d6\b/);
    }),
    { numRuns: 1000 },
  );
});

test("a huge report is cut to fit GitHub's limit for a summary, and says how much is missing", () => {
  const reasons = Array.from({ length: 1000 }, () => '<'.repeat(2000));
  const errors = reasons.map((message) => ({ subject: 'w1', message }));
  const markdown = formatMarkdown({ ...previewOf(...reasons), errors });
  const { rows, prose } = rendered(markdown);
  expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(1024 * 1024);
  expect(rows.length).toBeGreaterThan(100);
  expect(prose).toContain(`The report has ${1000 - (rows.length - 1)} more.`);
});

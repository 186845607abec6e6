import { PassThrough } from 'node:stream';
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { terminalDisplay } from '../../src/cli/terminal.ts';
import { logTo } from '../../src/report/log.ts';
import { Progress } from '../../src/system/progress.ts';
import { Redactor } from '../../src/system/redaction.ts';
import { recordedRun } from '../support/run.ts';

const forever = () => new Promise<void>(() => undefined);

beforeEach(() => void jest.useFakeTimers({ doNotFake: ['nextTick'] }));
afterEach(() => void jest.useRealTimers());

test('each line starts with its node, without secrets or control characters', () => {
  const { progress, redactor, lines } = recordedRun();
  redactor.add('hunter2');
  progress.say('cp1', 'one hunter2\r\n\x1b[31mtwo\b\rthree');
  expect(lines).toEqual(['cp1: one [secret]', 'cp1: two ', 'cp1: three']);
});

test('a quiet phase prints a line at least every 15 s, for each busy node', () => {
  const { progress, lines } = recordedRun();
  progress.enter('Join');
  jest.advanceTimersByTime(15_000);
  expect(lines).toEqual(['Join: still working (10 s)']);

  void progress.during('cp1', 'joining', () => progress.during('cp1', 'waiting for etcd', forever));
  void progress.during('w1', 'installing', forever);
  for (let round = 0; round < 8; round += 1) {
    lines.length = 0;
    jest.advanceTimersByTime(15_000);
    expect(lines.join('\n')).toMatch(/^cp1: still waiting for etcd \(.*\)\nw1: still installing/);
  }
});

test('phases are timed, and nothing is printed after the last', () => {
  const display = { beginPhase: jest.fn(), endPhase: jest.fn(), line: jest.fn() };
  const progress = new Progress(logTo(display), new Redactor());
  progress.enter('Survey');
  jest.advanceTimersByTime(2000);
  progress.enter('Join');
  progress.finish();
  jest.advanceTimersByTime(60_000);
  expect(display.endPhase.mock.calls.flat()).toMatchObject([
    { name: 'Survey', seconds: 2 },
    { name: 'Join', seconds: 0 },
  ]);
  expect(display.line).not.toHaveBeenCalled();
});

function shownOn(terminal: { isTTY: boolean }, environment = {}): string {
  const stream = Object.assign(new PassThrough({ encoding: 'utf8' }), { columns: 20, ...terminal });
  const progress = new Progress(logTo(terminalDisplay(stream, environment)), new Redactor());
  progress.enter('Join');
  void progress.during('cp1', 'waiting for its etcd member', forever);
  jest.advanceTimersByTime(300);
  progress.say('w1', 'joined');
  progress.finish();
  return stream.read();
}

test('a terminal has live lines, cut to its width and erased before the log goes on', () => {
  expect(shownOn({ isTTY: true })).toBe('== Join\n  cp1: waiting for \n\x1b[1A\x1b[0Jw1: joined\n');
});

test('a pipe and a dumb terminal get the plain log', () => {
  expect(shownOn({ isTTY: false })).toBe('== Join\nw1: joined\n');
  expect(shownOn({ isTTY: true }, { TERM: 'dumb' })).toBe('== Join\nw1: joined\n');
});

import { expect, jest, test } from '@jest/globals';
import { Hopeless, NotYet, patiently, waitFor, within } from '../../src/system/wait.ts';
import { recordedRun } from '../support/run.ts';

const failing = (error: Error) => jest.fn<() => Promise<string>>().mockRejectedValue(error);

test('a wait goes on until its check passes', async () => {
  const check = jest.fn<() => Promise<string>>().mockRejectedValueOnce(new Error('no')).mockResolvedValue('Ready');
  expect(await waitFor(recordedRun(), 'cp1', 'Ready', check)).toBe('Ready');
});

test('a time-out says what was awaited, and what was seen last', async () => {
  const waiting = waitFor(recordedRun({ timeoutMs: 100 }), 'cp1', 'etcd', failing(new Error('refused')));
  await expect(waiting).rejects.toThrow('waited 0.1 s for etcd: refused');
});

test('a hopeless wait ends at once', async () => {
  const check = failing(new Hopeless('wrong token'));
  await expect(waitFor(recordedRun(), 'cp1', 'etcd', check)).rejects.toThrow(/^wrong token$/);
  expect(check).toHaveBeenCalledTimes(1);
});

test('cancelling the run ends its waits', async () => {
  const cancel = new AbortController();
  const waits = [
    waitFor(recordedRun({ signal: cancel.signal }), 'cp1', 'etcd', failing(new Error('refused'))),
    within(60_000, cancel.signal, new Promise(() => undefined)),
  ];
  cancel.abort(new Error('cancelled'));
  await Promise.all(waits.map((wait) => expect(wait).rejects.toThrow(/^cancelled$/)));
});

test('a host that may be booting is waited for, with one line that says so, and then refused', async () => {
  const run = recordedRun({ timeoutMs: 900 });
  const refusal = new NotYet([{ subject: 'cp1', message: 'does not answer. Power it on.' }]);
  await expect(patiently(run, failing(refusal))).rejects.toBe(refusal);
  expect(run.lines).toEqual(['cp1: does not answer; waiting up to 0.9 s']);
});

test('any other failure is not waited out', async () => {
  const attempt = failing(new Error('locked out'));
  await expect(patiently(recordedRun(), attempt)).rejects.toThrow('locked out');
  expect(attempt).toHaveBeenCalledTimes(1);
});

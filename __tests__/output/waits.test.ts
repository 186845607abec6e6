import { expect, jest, test } from '@jest/globals';
import { ApiError } from '../../src/cluster/api/kubernetes.ts';
import { PermanentError, TemporaryRefusal, retryWhileRefused, waitFor, within } from '../../src/system/wait.ts';
import { recordedRun } from '../support/run.ts';
import { afterThisTest } from '../support/scratch.ts';

const failing = (error: Error) => jest.fn<() => Promise<string>>().mockRejectedValue(error);

test('a wait goes on until its check passes', async () => {
  const check = jest.fn<() => Promise<string>>().mockRejectedValueOnce(new Error('no')).mockResolvedValue('Ready');
  expect(await waitFor(recordedRun(), 'cp1', 'Ready', check)).toBe('Ready');
});

test('a time-out says what was awaited, and what was seen last', async () => {
  const waiting = waitFor(recordedRun({ timeoutMs: 100 }), 'cp1', 'etcd', failing(new Error('refused')));
  await expect(waiting).rejects.toThrow('waited 0.1 s for etcd: refused');
});

test('a permanent error ends a wait at once', async () => {
  const check = failing(new PermanentError('wrong token'));
  await expect(waitFor(recordedRun(), 'cp1', 'etcd', check)).rejects.toThrow(/^wrong token$/);
  expect(check).toHaveBeenCalledTimes(1);
});

/** How many minutes a wait of four lasts, if each try takes one and throws the next of `errors`, in a cycle. */
async function minutesWaited(...errors: Error[]) {
  let minutes = 0;
  const clock = jest.spyOn(Date, 'now').mockImplementation(() => minutes * 60_000);
  afterThisTest(() => clock.mockRestore());
  const waiting = waitFor(recordedRun({ timeoutMs: 240_000 }), 'cp1', 'it', async () => {
    throw errors[minutes++ % errors.length] as Error;
  });
  await expect(waiting).rejects.toThrow(/ for it: /);
  return minutes;
}

const denial = '{"message":"admission webhook \\"validator.longhorn.io\\" denied the request: retry later"}';

test.each([
  ['a programming error', 1, [new TypeError('x is not a function')]],
  ['a malformed request', 1, [new ApiError(400, 'bad')]],
  ['an invalid object', 1, [new ApiError(422, 'invalid')]],
  ['credentials that stay unknown', 2, [new ApiError(401, 'Unauthorized')]],
  ['a request that stays forbidden', 2, [new ApiError(403, 'forbidden')]],
  ['an API server that forbids only as it starts', 4, [new ApiError(403, 'forbidden'), new Error('refused')]],
  ['a webhook that is starting', 4, [new ApiError(500, 'failed calling webhook')]],
  ['a webhook that denies for now', 4, [new ApiError(422, denial)]],
  ['a namespace that is being deleted', 4, [new ApiError(403, 'in namespace a because it is being terminated')]],
  ['a network failure of fetch', 4, [new TypeError('fetch failed', { cause: new Error('refused') })]],
])('a wait of four minutes for %s ends after %i', async (_name, minutes, errors) => {
  expect(await minutesWaited(...errors)).toBe(minutes);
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
  const refusal = new TemporaryRefusal([{ subject: 'cp1', message: 'does not answer. Power it on.' }]);
  await expect(retryWhileRefused(run, failing(refusal))).rejects.toBe(refusal);
  expect(run.lines).toEqual(['cp1: does not answer; waiting up to 0.9 s']);
});

test('any other failure is not retried', async () => {
  const attempt = failing(new Error('locked out'));
  await expect(retryWhileRefused(recordedRun(), attempt)).rejects.toThrow('locked out');
  expect(attempt).toHaveBeenCalledTimes(1);
});

// What keeps Pulumi, its plugins and Helm from outliving a run, or from stalling it.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { expect, jest, test } from '@jest/globals';
import { supervised } from '../../src/system/child-process.ts';
import { hasExited } from '../../src/system/process-identity.ts';
import { waitFor, Watchdog } from '../../src/system/wait.ts';
import { recordedRun } from '../support/run.ts';
import { afterThisTest } from '../support/scratch.ts';

test("a supervised program's arguments, output and exit status are its own", async () => {
  const [shell, ...args] = supervised(['sh', '-c', 'echo "$0"; exit 3', "it's $HOME"]);
  await expect(promisify(execFile)(shell, args)).rejects.toMatchObject({ code: 3, stdout: "it's $HOME\n" });
});

test.each([
  ['a program', false, 'echo $$; exec sleep 60'],
  ['a program that leads a process group, as a plugin does, with its children', true, 'sleep 60 & echo $$ $!; wait'],
])('SIGKILL of the parent ends %s', async (_title, detached, script) => {
  const [shell, ...args] = supervised(['sh', '-c', script]);
  const start = JSON.stringify([shell, args, { detached, stdio: ['pipe', 'inherit', 'inherit'] }]);
  const parent = spawn(process.execPath, ['-e', `require('node:child_process').spawn(...${start})`]);
  const pids = String(await once(parent.stdout, 'data'))
    .split(' ')
    .map(Number);
  expect(pids.filter(hasExited)).toEqual([]);

  parent.kill('SIGKILL');
  await waitFor(recordedRun(), 'test', 'the processes to end', async () =>
    expect(pids.filter(hasExited)).toEqual(pids),
  );
});

test('the watchdog stops work that shows no sign of life, but not while it is paused', async () => {
  jest.useFakeTimers();
  afterThisTest(() => jest.useRealTimers());
  const watchdog = new Watchdog(60_000);
  const stop = jest.fn();
  const work = () => new Promise((_resolve, reject) => stop.mockImplementation(() => reject(new Error('killed'))));
  const watching = watchdog.watch(work, stop);

  jest.advanceTimersByTime(59_000);
  watchdog.restart();
  jest.advanceTimersByTime(59_000);
  watchdog.pause();
  jest.advanceTimersByTime(3_600_000);
  expect(stop).not.toHaveBeenCalled();

  watchdog.restart();
  jest.advanceTimersByTime(60_000);
  await expect(watching).rejects.toThrow('no answer within 60 s');
  watchdog.restart();
  expect(jest.getTimerCount()).toBe(0);
});

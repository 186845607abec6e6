// When a run may take over another run's state lock or Lease. Time is virtual.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import * as os from 'node:os';
import { join } from 'node:path';
import { beforeEach, expect, jest, test } from '@jest/globals';
import { recordedRun } from '../support/run.ts';
import { afterThisTest, scratchFolder } from '../support/scratch.ts';
import { stackWith } from '../support/pulumi-stack.ts';

const START = Date.parse('2026-01-01T00:00:00Z');
const DAY = 24 * 60 * 60 * 1000;
const HOST = os.hostname();
const NO_SUCH_PID = 2 ** 22 + 1;
let [now, home, meanwhile] = [START, '', (): unknown => undefined];

jest.unstable_mockModule('node:os', () => ({ ...os, homedir: () => home }));
jest.unstable_mockModule('node:timers/promises', () => ({
  async setTimeout(ms: number) {
    now += ms;
    meanwhile();
  },
}));
const { Lease } = await import('../../src/cluster/lease.ts');
const { whenUnlocked } = await import('../../src/pulumi/lock.ts');

beforeEach(() => {
  [now, home, meanwhile] = [START, scratchFolder(), () => undefined];
  jest.spyOn(Date, 'now').mockImplementation(() => now);
});

/** Resolves to "cleared", or to the refusal. */
function meetLock(stateFolder: string | undefined, host: string, pid: number, since = START) {
  let locked = true;
  const cancel = async () => String((locked = false));
  return whenUnlocked(stackWith(cancel, stateFolder, recordedRun({ timeoutMs: 0 })), async () => {
    const holder = `me@${host} (pid ${pid}) at ${new Date(since).toISOString()}`;
    if (locked) throw new Error(`the stack is currently locked by 1 lock(s).\n  a.json: created by ${holder}`);
    return 'cleared';
  }).catch(String);
}

/** Starts a shell script in place of the Pulumi CLI, and resolves to its PID once it has ended. */
function runPulumi(stateFolder: string | undefined, script: string, whileAlive?: (pid: number) => Promise<void>) {
  const stack = stackWith(async () => '', stateFolder);
  return whenUnlocked(stack, async () => {
    const child = spawn(stack.workspace.cli, ['-c', `read line; ${script}`]);
    await once(child, 'spawn');
    await whileAlive?.(Number(child.pid)).finally(() => child.stdin.end());
    child.stdin.end();
    await once(child, 'exit');
    return Number(child.pid);
  });
}

function heartbeatOfAnotherContainer(stateFolder: string, host: string) {
  const file = join(stateFolder, 'lock-notes', `${host}@${NO_SUCH_PID}@0123456789abcdef`);
  mkdirSync(join(file, '..'));
  writeFileSync(file, '');
  return file;
}

const HELD = expect.stringMatching(/another run holds .*\(pid \d+\).*`unlock`/);

test.each(['folder', 'bucket'])('in a %s, the lock of a run that was killed here is cleared at once', async (kind) => {
  const folder = kind === 'folder' ? scratchFolder() : undefined;
  const pid = await runPulumi(folder, 'kill -9 $$', async (alive) => {
    expect(await meetLock(folder, HOST, alive)).toEqual(HELD);
  });
  expect([await meetLock(folder, HOST, pid), now]).toEqual(['cleared', START]);
  expect(readdirSync(join(folder ?? join(home, '.homelab-k8s'), 'lock-notes'))).toEqual([]);
});

test.each([
  'error: unexpected end of JSON input',
  'error: blob (key ".pulumi/locks/organization/project/homelab/a.json") (code=NotFound): no such file or directory',
])('a lock file that another run is writing or removing is waited for: %s', async (message) => {
  const failures = [new Error(message)];
  const stack = stackWith(async () => '', scratchFolder());
  expect(await whenUnlocked(stack, async () => (failures.length > 0 ? Promise.reject(failures.pop()) : 'ran'))).toBe(
    'ran',
  );
});

test('a run that ends by itself leaves no heartbeat file', async () => {
  const folder = scratchFolder();
  await runPulumi(folder, 'exit 1');
  expect(readdirSync(join(folder, 'lock-notes'))).toEqual([]);
});

test('in a bucket, the lock of a cloned VM with the same host name is respected', async () => {
  expect(await meetLock(undefined, HOST, NO_SUCH_PID)).toEqual(HELD);
});

test('in a folder, the lock of a live container with the same host name is respected', async () => {
  const folder = scratchFolder();
  const file = heartbeatOfAnotherContainer(folder, HOST);
  meanwhile = () => utimesSync(file, now / 1000, now / 1000);
  expect(await meetLock(folder, HOST, NO_SUCH_PID)).toEqual(HELD);
});

test.each([HOST, 'elsewhere'])(
  'after a reboot or in a new container, a lock without a heartbeat is cleared',
  async (host) => {
    const folder = scratchFolder();
    heartbeatOfAnotherContainer(folder, host);
    expect([await meetLock(folder, host, NO_SUCH_PID), now - START]).toEqual(['cleared', 30_000]);
  },
);

test("an earlier release's lock is cleared if its process is gone from this host: in a bucket, after a day", async () => {
  expect(await meetLock(scratchFolder(), HOST, NO_SUCH_PID)).toBe('cleared');
  expect(await meetLock(scratchFolder(), HOST, process.pid)).toEqual(HELD);
  expect(await meetLock(scratchFolder(), 'elsewhere', NO_SUCH_PID)).toEqual(HELD);
  expect(await meetLock(undefined, HOST, NO_SUCH_PID, START - DAY)).toBe('cleared');
  expect(await meetLock(undefined, 'elsewhere', NO_SUCH_PID, START - DAY)).toEqual(HELD);
});

/** Resolves to the identity under which this run has taken the Lease, or to the refusal. */
async function meetLease(holderIdentity: string, { clockOffsetMs = 0, renews = false, timeoutMs = 600_000 } = {}) {
  let taken = '';
  const renewedAt = () => (renews ? now - (now % 10_000) : START) + clockOffsetMs;
  const api = {
    find: async () => ({
      metadata: { resourceVersion: '1' },
      spec: { holderIdentity, leaseDurationSeconds: 45, renewTime: new Date(renewedAt()).toISOString() },
    }),
    patch: async (_path: string, { spec }: { spec: { holderIdentity: string } }) => (taken = spec.holderIdentity),
  };
  const lease = new Lease(recordedRun({ timeoutMs }));
  const result = await lease.hold({ api: async () => api } as never).then(() => taken, String);
  await lease.release();
  return result;
}

test('a Lease that is taken after a wait gets the current time as its renewal time', async () => {
  const patch = jest.fn<(path: string, change: object) => Promise<void>>();
  const stale = { metadata: {}, spec: { holderIdentity: 'other (pid 7)', leaseDurationSeconds: 45 } };
  jest.useFakeTimers({ now });
  afterThisTest(() => jest.useRealTimers());
  meanwhile = () => jest.setSystemTime(now);
  const lease = new Lease(recordedRun());
  await lease.hold({ api: async () => ({ find: async () => stale, patch }) } as never);
  await lease.release();
  expect(patch.mock.calls[0]?.[1]).toMatchObject({ spec: { renewTime: '2026-01-01T00:00:45.000000Z' } });
});

test('the Lease of a run that was killed here is taken at once', async () => {
  const ours = await meetLease('');
  expect([await meetLease(ours.replace(/pid \d+/, `pid ${NO_SUCH_PID}`)), now]).toEqual([ours, START]);
});

test.each([process.pid, NO_SUCH_PID])(
  'the Lease of a live runner with the same host name is respected',
  async (pid) => {
    expect(await meetLease(`${HOST} (pid ${pid}) 0123456789abcdef/other`, { renews: true })).toEqual(HELD);
    expect(await meetLease(`${HOST} (pid ${pid})`, { renews: true })).toEqual(HELD);
  },
);

test('the Lease of a live runner whose clock is behind is respected', async () => {
  expect(await meetLease('other (pid 7)', { renews: true, clockOffsetMs: -60_000 })).toEqual(HELD);
});

test.each([
  ['was just left', {}],
  ['was left by a runner whose clock is ahead', { clockOffsetMs: DAY }],
  ['is old, even with a short time-out,', { clockOffsetMs: -DAY, timeoutMs: 5000 }],
])('a Lease that %s is taken after 45 s without a renewal', async (_name, options) => {
  expect(await meetLease('other (pid 7)', options)).toMatch(`${HOST} (pid ${process.pid})`);
  expect(now - START).toBe(45_000);
});

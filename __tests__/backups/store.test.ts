import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from '@jest/globals';
import { decryptBackup } from '../../src/backups/archive.ts';
import { BackupStore } from '../../src/backups/store.ts';
import { folderStorage, type BackupStorage } from '../../src/backups/storage.ts';
import { storeBackup } from '../../src/commands/backup-store.ts';
import type { Event } from '../../src/engine/events.ts';
import { recordedRun } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';
import { backup, cheapenPassphrases, PASSPHRASE } from './backup.ts';

const day = (number: number) => new Date(Date.UTC(2026, 0, number, 3, 4, 5, 678));
const named = (number: number, suffix = '') => `homelab-2026010${number}T030405Z${suffix}`;
const file = (number: number, suffix = '') => `${named(number, suffix)}.backup`;

function storeWith(names: string[], keep = 2, faults: Partial<BackupStorage> = {}) {
  const folder = scratchFolder(Object.fromEntries(names.map((name) => [name, 'older'])));
  const storage = { ...folderStorage(folder), ...faults };
  const files = () =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((name) => name.includes('.'))
      .sort();
  return { folder, files, store: new BackupStore({ storage, cluster: 'homelab', passphrase: PASSPHRASE, keep }) };
}

beforeEach(cheapenPassphrases);

test('a backup is named by cluster, time and trigger, and only its owner may read it', async () => {
  const { store, files, folder } = storeWith([]);
  const entry = await store.add(backup, 'on-request', day(1));
  await store.add(backup, 'before-upgrade', day(2));
  await store.add(backup, 'before-restore', day(3));
  expect(files()).toEqual([`before-restore/${file(3, '-before-restore')}`, file(1), file(2, '-before-upgrade')]);
  expect([entry.location, statSync(entry.location).mode & 0o777]).toEqual([join(folder, file(1)), 0o600]);
  expect(await decryptBackup(await store.read(entry), PASSPHRASE)).toEqual(backup);
});

test('a folder that is not there yet has no backups', async () => {
  const { store } = storeWith([], 2, folderStorage(join(scratchFolder(), 'new')));
  expect([await store.entries(), await store.find('latest')]).toEqual([[], undefined]);
});

test('latest is the newest backup, except those taken before a restore', async () => {
  const apart = `before-restore/${file(3, '-before-restore')}`;
  const { store } = storeWith([file(1), file(2, '-before-upgrade'), apart, file(4, '-before-restore')]);
  expect((await store.find('Latest'))?.name).toBe(named(2, '-before-upgrade'));
  expect(await storeWith([apart]).store.find('latest')).toBeUndefined();
});

test('a backup dated in the future is not latest, does not count towards keep, and is found by its name', async () => {
  const future = 'homelab-21260101T030405Z';
  const { store, files } = storeWith([`${future}.backup`, file(1), file(2)]);
  await store.prune(await store.add(backup, 'on-request', day(3)));
  expect((await store.find('latest'))?.name).toBe(named(3));
  expect(files()).toEqual([file(2), file(3), `${future}.backup`]);
  expect((await store.find(future))?.name).toBe(future);
});

test('a backup from a runner whose clock is some minutes ahead is latest', async () => {
  const { store } = storeWith([file(1)]);
  const { name } = await store.add(backup, 'on-request', new Date(Date.now() + 600_000));
  expect((await store.find('latest'))?.name).toBe(name);
});

test('a backup is found by its name, file name, key or location', async () => {
  const key = `before-restore/${file(3, '-before-restore')}`;
  const { store, folder } = storeWith([file(4), key]);
  for (const wanted of [named(3, '-before-restore'), file(3, '-before-restore'), key, join(folder, key)]) {
    expect((await store.find(wanted))?.key).toBe(key);
  }
  expect(await store.find('homelab-2026')).toBeUndefined();
});

test('pruning counts each trigger separately, and touches no other file', async () => {
  const others = [
    ...[file(1, '-before-upgrade'), file(2, '-before-upgrade'), file(3, '-before-upgrade')],
    ...[`before-restore/${file(1, '-before-restore')}`, `kept/${file(1)}`, `${file(1)}.copy`, file(1, '-mine')],
    ...[`my-${file(1)}`, file(1).replace('homelab', 'homelab-2'), 'notes.txt'],
  ];
  const { store, files } = storeWith([file(1), file(2), file(3), ...others]);
  const pruned = await store.prune(await store.add(backup, 'on-request', day(4)));
  expect(pruned.map(({ name }) => name)).toEqual([named(2), named(1)]);
  expect(files()).toEqual([file(3), file(4), ...others].sort());
});

test('the backup that is being restored is not pruned when the before-restore backup is added', async () => {
  const source = `before-restore/${file(1, '-before-restore')}`;
  const { store, files } = storeWith([source], 1);
  await store.prune(await store.add(backup, 'before-restore', day(2)), source);
  expect(files()).toContain(source);
});

test("a new backup is kept even when the runner's clock is behind", async () => {
  const { store, files } = storeWith([file(8), file(9)], 1);
  await store.prune(await store.add(backup, 'on-request', day(1)));
  expect(files()).toEqual([file(1)]);
});

test.each([
  ['differs from what was written', async () => Buffer.from('older')],
  ['no answer', () => Promise.reject(new Error('no answer'))],
])('a backup that cannot be read back (%s) is deleted', async (message, get) => {
  const { store, files } = storeWith([file(1)], 1, { get });
  await expect(store.add(backup, 'on-request', day(2))).rejects.toThrow(`${file(2)}, read back, ${message}`);
  expect(files()).toEqual([file(1)]);
});

test('older backups are pruned only after the new one has been read back and decrypted', async () => {
  const { folder, files, store } = storeWith([file(1), file(2)], 1);
  const events: Event[] = [];
  const emit = (event: Event) => events.push(event);
  const configuration = { run: recordedRun(), spec: { name: 'homelab' }, request: {}, emit };
  const save = (snapshot: Buffer) => storeBackup(configuration as never, store, { ...backup, snapshot }, 'on-request');

  await expect(save(backup.snapshot.subarray(1))).rejects.toThrow('read back, is damaged');
  expect([files(), events]).toEqual([[file(1), file(2)], []]);

  await save(backup.snapshot);
  expect(events).toMatchObject(files().map((name) => ({ type: 'backup', backup: { location: join(folder, name) } })));
});

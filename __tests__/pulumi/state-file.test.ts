// A state in a folder whose disk fills up. The lab's state scenarios do the same with the real Pulumi.
import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { removeEmptyLocks, StateFile } from '../../src/pulumi/state-file.ts';
import { scratchFolder, type Files } from '../support/scratch.ts';
import { stackWith } from '../support/pulumi-stack.ts';
import { storeOn } from './store.ts';

const STACKS = '.pulumi/stacks/project';
const STATE = `${STACKS}/homelab.json`;
const BACKUP = '.pulumi/backups/project/homelab/homelab.1.json';

function stateIn(files: Files) {
  const folder = scratchFolder(files);
  const stack = stackWith(() => Promise.reject(new Error('unexpected end of JSON input')), folder);
  return { folder, stack, path: join(folder, STATE), file: new StateFile(stack) };
}

test.each(['', '{"tok'])('a write that leaves %j is undone', async (rest) => {
  const { folder, path, file } = stateIn({ [STATE]: '{"token":"old"}' });
  const update = file.protect(async () => {
    writeFileSync(path, rest);
    throw new Error('no space left on device');
  });
  await expect(update).rejects.toThrow('no space left on device');
  expect(readFileSync(path, 'utf8')).toBe('{"token":"old"}');
  expect(readdirSync(join(folder, STACKS))).toEqual(['homelab.json']);
});

test('secrets that were saved before the disk filled up are kept', async () => {
  const { path, file } = stateIn({ [STATE]: '{}' });
  await file.protect(async () => {
    writeFileSync(path, '{"token":"new"}');
    await file.keepCopy();
    writeFileSync(path, '{"token":"new","clu');
  });
  expect(readFileSync(path, 'utf8')).toBe('{"token":"new"}');
});

test('a failed update keeps what it has written completely', async () => {
  const { folder, path, file } = stateIn({ [STATE]: '{}' });
  const update = file.protect(async () => {
    writeFileSync(path, '{"token":"new"}');
    throw new Error('a node failed');
  });
  await expect(update).rejects.toThrow('a node failed');
  expect(readFileSync(path, 'utf8')).toBe('{"token":"new"}');
  expect(readdirSync(join(folder, STACKS))).toEqual(['homelab.json']);
});

test.each([
  [`${STATE}.bak`, { [BACKUP]: '{}', [`${STATE}.bak`]: '{}' }],
  [BACKUP, { [BACKUP]: '{}', [`${STATE}.bak`]: '{"cut', [`${STACKS}/other.json.bak`]: '{}' }],
  [`${STATE}.1.copy`, { [BACKUP]: '{}', [`${STATE}.1.copy`]: '{}', [`${STATE}.bak`]: '' }],
])('a truncated state is refused, and the newest complete copy is named: %s', async (copy, oldestFirst) => {
  const { folder, path, stack } = stateIn({ ...oldestFirst, [STATE]: '{"cut' });
  Object.keys(oldestFirst).forEach((name, age) => utimesSync(join(folder, name), age, age));
  const reading = storeOn(stack).read();
  await expect(reading).rejects.toThrow(`state: ${path} is cut short`);
  await expect(reading).rejects.toThrow(`\`cp ${join(folder, copy)} ${path}\``);
});

test('a truncated state without a complete copy is not mistaken for an empty state', async () => {
  await expect(storeOn(stateIn({ [STATE]: '' }).stack).read()).rejects.toThrow('no whole one is left');
});

test('an empty lock file is removed, and a real lock stays', async () => {
  const locks = '.pulumi/locks/organization/project/homelab';
  const { folder, stack } = stateIn({ [`${locks}/a.json.1.tmp`]: '', [`${locks}/b.json`]: '{"pid":1}' });
  await removeEmptyLocks(stack);
  expect(readdirSync(join(folder, locks))).toEqual(['b.json']);
});

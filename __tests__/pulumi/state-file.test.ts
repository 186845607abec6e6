// A state in a folder whose disk fills up. The lab's state scenarios do the same with the real Pulumi.
import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { removeEmptyLocks, StateFile } from '../../src/pulumi/state-file.ts';
import { readState } from '../../src/pulumi/state.ts';
import { scratchFolder, type Files } from '../support/scratch.ts';
import { workspaceWith } from '../support/workspace.ts';

const STACKS = '.pulumi/stacks/project';
const STATE = `${STACKS}/homelab.json`;
const BACKUP = '.pulumi/backups/project/homelab/homelab.1.json';

function stateIn(files: Files) {
  const folder = scratchFolder(files);
  const workspace = workspaceWith(() => Promise.reject(new Error('unexpected end of JSON input')), folder);
  return { folder, workspace, path: join(folder, STATE), file: new StateFile(workspace, 'homelab') };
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

test('what a failed update has saved whole stays', async () => {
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
])('a state that is cut short is named, with the newest whole copy: %s', async (copy, oldestFirst) => {
  const { folder, path, workspace } = stateIn({ ...oldestFirst, [STATE]: '{"cut' });
  Object.keys(oldestFirst).forEach((name, age) => utimesSync(join(folder, name), age, age));
  const reading = readState(workspace, 'homelab');
  await expect(reading).rejects.toThrow(`state: ${path} is cut short`);
  await expect(reading).rejects.toThrow(`\`cp ${join(folder, copy)} ${path}\``);
});

test('without a whole copy, a state that is cut short is still not taken for none', async () => {
  await expect(readState(stateIn({ [STATE]: '' }).workspace, 'homelab')).rejects.toThrow('no whole one is left');
});

test('an empty lock file is removed, and a real one stays', async () => {
  const locks = '.pulumi/locks/organization/project/homelab';
  const { folder, workspace } = stateIn({ [`${locks}/a.json.1.tmp`]: '', [`${locks}/b.json`]: '{"pid":1}' });
  await removeEmptyLocks(workspace, 'homelab');
  expect(readdirSync(join(folder, locks))).toEqual(['b.json']);
});

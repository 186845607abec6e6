import { execFileSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from '@jest/globals';
import { scratchFolder } from '../support/scratch.ts';

function repository() {
  const [cwd, origin] = [scratchFolder(), scratchFolder()];
  const options = { cwd, encoding: 'utf8', stdio: 'pipe', env: { PATH: process.env.PATH, HOME: cwd } } as const;
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@', ...args], options).trim();
  git('init', '--bare', origin);
  git('clone', origin, '.');
  return {
    release(version: string, tag = `v${version}`) {
      writeFileSync(join(cwd, 'package.json'), JSON.stringify({ version }));
      git('add', '.');
      git('commit', '--message', version);
      git('tag', '--annotate', '--message', version, tag);
      git('push', 'origin', tag);
      return git('rev-parse', 'HEAD');
    },
    move: (tag: string) => spawnSync(resolve('scripts/move-major-tag.sh'), [tag], options).status,
    commitAt: (tag: string) => git('ls-remote', 'origin', `refs/tags/${tag}`).split('\t')[0],
  };
}

test('v1 moves to each later release, and neither back nor to another major version', () => {
  const { release, move, commitAt } = repository();
  const first = release('1.9.0');
  expect([move('v1.9.0'), commitAt('v1')]).toEqual([0, first]);
  const [later, , next] = ['1.10.0', '1.9.1', '2.0.0'].map((version) => release(version));
  expect(['v1.10.0', 'v1.9.1', 'v2.0.0'].map(move)).toEqual([0, 0, 0]);
  expect([commitAt('v1'), commitAt('v2')]).toEqual([later, next]);
});

test('a release candidate, and a tag that package.json contradicts, move nothing', () => {
  const { release, move, commitAt } = repository();
  release('1.1.0-rc1');
  release('1.0.0', 'v1.2.0');
  expect([move('v1.1.0-rc1'), move('v1.2.0'), commitAt('v1')]).toEqual([1, 1, '']);
});

import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Downloads } from '../../src/system/downloads/downloads.ts';
import { helm, install, kubectl, pulumiCli, type Tool } from '../../src/system/downloads/tools.ts';
import { sha256 } from '../../src/system/text.ts';
import { recordedRun } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';

const PROGRAM = '#!/bin/sh\nprintf works\n';
const X64 = { platform: 'linux', arch: 'x64' };

function downloadsOf(tool: Tool, content: string | Buffer): Downloads {
  const place = (url: string) => url.replace('https://', '');
  const mirror = scratchFolder({ [place(tool.url)]: content, [place(tool.checksumsUrl)]: sha256(content) });
  return new Downloads(recordedRun(), { folder: scratchFolder(), mirror, remoteCache: undefined });
}

function archiveOf(path: string): Buffer {
  return execFileSync('tar', ['-czf', '-', '-C', scratchFolder({ [path]: PROGRAM }), path]);
}

test.each([
  ['x64', 'amd64'],
  ['arm64', 'arm64'],
])('a runner on %s gets the files that upstream publishes for it', (arch, goArch) => {
  const runner = { platform: 'linux', arch };
  const [{ version: pulumi }, { version: helms }] = [pulumiCli(runner), helm(runner)];
  expect([pulumiCli(runner), kubectl(runner, '1.36.5'), helm(runner)].map(({ url }) => url)).toEqual([
    `https://github.com/pulumi/pulumi/releases/download/v${pulumi}/pulumi-v${pulumi}-linux-${arch}.tar.gz`,
    `https://dl.k8s.io/release/v1.36.5/bin/linux/${goArch}/kubectl`,
    `https://get.helm.sh/helm-v${helms}-linux-${goArch}.tar.gz`,
  ]);
});

test('a runner of another kind is told what it must be', () => {
  expect(() => pulumiCli({ platform: 'linux', arch: 'arm' })).toThrow('x64 or arm64, not linux on arm');
});

test.each([
  ['a bare file', kubectl(X64, '1.36.5'), () => PROGRAM],
  ['an archive', helm(X64), () => archiveOf('linux-amd64/helm')],
])('a tool that comes as %s can be run, even if two jobs install it at once', async (_name, tool, content) => {
  const downloads = downloadsOf(tool, content());
  const [bin] = await Promise.all([install(downloads, tool), install(downloads, tool)]);
  expect(execFileSync(join(bin, tool.name), { encoding: 'utf8' })).toBe('works');
});

test('an archive that cannot be unpacked leaves nothing half installed', async () => {
  const downloads = downloadsOf(helm(X64), 'not an archive');
  await expect(install(downloads, helm(X64))).rejects.toThrow('cannot unpack');
  expect(existsSync(join(downloads.folderOf(helm(X64)), 'bin'))).toBe(false);
});

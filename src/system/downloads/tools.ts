import { existsSync } from 'node:fs';
import { chmod, copyFile, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { getExecOutput } from '@actions/exec';
import semver from 'semver';
import { makeAtomically } from '../files.ts';
import type { Asset, Downloads } from './downloads.ts';

export const PULUMI_VERSION = '3.277.0';
const HELM_VERSION = '3.19.0';
const K9S_VERSION = '0.50.18';
const TALOSCTL_VERSION = '1.12.6';
/** For nodes of the next minor version. */
const NEXT_TALOSCTL_VERSION = '1.13.9';

export interface Plugin {
  readonly name: string;
  readonly version: string;
}

// Each must be the version of its package in package.json.
export const KUBERNETES_PLUGIN: Plugin = { name: 'kubernetes', version: '4.25.0' };
export const COMMAND_PLUGIN: Plugin = { name: 'command', version: '1.2.1' };

/** The runner's system and processor, as Node names them. */
export interface Platform {
  readonly platform: string;
  readonly arch: string;
}

/** A program for the runner: a bare file, or a .tar.gz. */
export interface Tool extends Asset {
  /** How many folders deep the program lies in the archive. */
  readonly depth?: number;
}

function goPlatform({ platform, arch }: Platform): { os: string; arch: string; platform: string } {
  if (!['linux', 'darwin'].includes(platform) || !['x64', 'arm64'].includes(arch)) {
    throw new Error(`the runner must be Linux or macOS on x64 or arm64, not ${platform} on ${arch}`);
  }
  const goArch = arch === 'x64' ? 'amd64' : arch;
  return { os: platform, arch: goArch, platform: `${platform}-${goArch}` };
}

/** A file of a release on GitHub, and the list of digests that is released beside it. */
function onGitHub(repository: string, version: string, file: string, digests: string): Omit<Tool, 'name' | 'platform'> {
  const release = `https://github.com/${repository}/releases/download/v${version}`;
  return { version, url: `${release}/${file}`, checksumsUrl: `${release}/${digests}` };
}

export function pulumiCli(runner: Platform): Tool {
  const platform = `${goPlatform(runner).os}-${runner.arch}`;
  const file = `pulumi-v${PULUMI_VERSION}-${platform}.tar.gz`;
  const release = onGitHub('pulumi/pulumi', PULUMI_VERSION, file, `pulumi-${PULUMI_VERSION}-checksums.txt`);
  return { ...release, name: 'pulumi', platform, depth: 1 };
}

export function pulumiPlugin(runner: Platform, { name, version }: Plugin): Tool {
  const { platform } = goPlatform(runner);
  const file = `pulumi-resource-${name}-v${version}-${platform}.tar.gz`;
  const release = onGitHub(`pulumi/pulumi-${name}`, version, file, `pulumi-${name}_${version}_checksums.txt`);
  return { ...release, name: `pulumi-resource-${name}`, platform, depth: 0 };
}

/** kubectl supports a skew of only one minor version, so it takes the cluster's version. */
export function kubectl(runner: Platform, kubernetesVersion: string): Tool {
  const { os, arch, platform } = goPlatform(runner);
  const url = `https://dl.k8s.io/release/v${kubernetesVersion}/bin/${os}/${arch}/kubectl`;
  return { name: 'kubectl', version: kubernetesVersion, platform, url, checksumsUrl: `${url}.sha256` };
}

/** Chooses the pinned talosctl whose minor version is closest to `talosVersion`. */
export function talosctl(runner: Platform, talosVersion = TALOSCTL_VERSION): Tool {
  const isNext = semver.minor(talosVersion) >= semver.minor(NEXT_TALOSCTL_VERSION);
  const version = isNext ? NEXT_TALOSCTL_VERSION : TALOSCTL_VERSION;
  const { platform } = goPlatform(runner);
  const release = onGitHub('siderolabs/talos', version, `talosctl-${platform}`, 'sha256sum.txt');
  return { ...release, name: 'talosctl', platform };
}

export function helm(runner: Platform): Tool {
  const { platform } = goPlatform(runner);
  const url = `https://get.helm.sh/helm-v${HELM_VERSION}-${platform}.tar.gz`;
  return { name: 'helm', version: HELM_VERSION, platform, url, checksumsUrl: `${url}.sha256sum`, depth: 1 };
}

/** For Linux only. */
export function k9s(host: Platform): Tool {
  const { arch } = goPlatform(host);
  const release = onGitHub('derailed/k9s', K9S_VERSION, `k9s_Linux_${arch}.tar.gz`, 'checksums.sha256');
  return { ...release, name: 'k9s', platform: `linux-${arch}`, depth: 0 };
}

/** Resolves to the folder that holds the program. */
export async function install(downloads: Downloads, tool: Tool): Promise<string> {
  const bin = join(downloads.folderOf(tool), 'bin');
  const installed = (): boolean => existsSync(join(bin, tool.name));
  if (installed()) return bin;

  const { path } = await downloads.get(tool);
  await makeAtomically(bin, async (draft) => {
    await mkdir(draft);
    if (tool.depth === undefined) await copyFile(path, join(draft, tool.name));
    else await unpack(path, draft, tool.depth);
    await chmod(join(draft, tool.name), 0o755);
  }).catch((error: unknown) => {
    // Another job on this runner may have finished the same work first.
    if (!installed()) throw error;
  });
  return bin;
}

async function unpack(archive: string, folder: string, depth: number): Promise<void> {
  const flags = ['-xzf', archive, '-C', folder, '--no-same-owner', `--strip-components=${depth}`];
  const { exitCode, stderr } = await getExecOutput('tar', flags, { silent: true, ignoreReturnCode: true });
  if (exitCode !== 0) throw new Error(`cannot unpack ${archive}: ${stderr.trim()}`);
}

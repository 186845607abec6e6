import semver from 'semver';
import type { Asset } from '../../system/downloads/downloads.ts';
import { unexpected } from '../../system/fields.ts';

export const PINNED_VERSION = 'v1.36.5+k3s1';

/** For each minor version that brings a new minor version of etcd: the oldest etcd that can be upgraded to it. */
const LEAST_ETCD: Readonly<Record<number, string>> = { 34: '3.5.26', 37: '3.6.11' };

export function leastEtcdFor(version: string): string | undefined {
  return LEAST_ETCD[semver.minor(version)];
}

type Architecture = 'amd64' | 'arm64';

export function architectureOf(unameMachine: string): Architecture | undefined {
  return unameMachine === 'x86_64' ? 'amd64' : unameMachine === 'aarch64' ? 'arm64' : undefined;
}

/** "1.36.5" means v1.36.5+k3s1. */
export function parseVersion(text: string): string {
  const [, kubernetes, build = '1'] = /^v?(\d+\.\d+\.\d+(?:-rc\d+)?)(?:[+-]k3s(\d+))?$/.exec(text.toLowerCase()) ?? [];
  if (!kubernetes || !semver.valid(kubernetes)) throw unexpected(`a whole version such as ${PINNED_VERSION}`, text);
  return `v${kubernetes}+k3s${build}`;
}

function asset(name: string, file: string, version: string, platform: Architecture): Asset {
  const release = `https://github.com/k3s-io/k3s/releases/download/${encodeURIComponent(version)}`;
  return { name, version, platform, url: `${release}/${file}`, checksumsUrl: `${release}/sha256sum-${platform}.txt` };
}

export function binaryOf(version: string, architecture: Architecture): Asset {
  return asset('k3s', architecture === 'amd64' ? 'k3s' : `k3s-${architecture}`, version, architecture);
}

export function imageArchiveOf(version: string, architecture: Architecture): Asset {
  return asset('k3s-images', `k3s-airgap-images-${architecture}.tar.zst`, version, architecture);
}

// Every pinned version: where it is written, and where to find newer versions.
import { readdirSync, readFileSync } from 'node:fs';
import { binaryOf, imageArchiveOf } from '../../src/distributions/k3s/release.ts';
import { chartArchive } from '../../src/system/downloads/charts.ts';
import type { Asset } from '../../src/system/downloads/downloads.ts';
import { helm, k9s, pulumiCli, pulumiPlugin, talosctl, type Platform } from '../../src/system/downloads/tools.ts';
import type { Upstream } from './upstream.ts';

export interface Pin {
  readonly name: string;
  readonly files: readonly string[];
  /** Matches what is to be replaced, and nothing around it. The group `version` is the version within that. */
  readonly pattern: RegExp;
  readonly versions: () => Promise<string[]>;
  /** The version is set elsewhere, and is taken even if it is older or a new major version. */
  readonly follows?: boolean;
  readonly patchesOnly?: boolean;
  /** Throws unless upstream gives a digest for all that a run would download. */
  readonly verify?: (version: string) => Promise<unknown>;
  /** What replaces the match. Default: the version. */
  readonly written?: (version: string) => Promise<string>;
}

const TOOLS = 'src/system/downloads/tools.ts';
const WORKFLOW_FOLDERS = ['.github/workflows', 'examples', 'examples/workflows', 'examples/reusable'];
const RUNNERS = ['linux', 'darwin'].flatMap((platform) => ['x64', 'arm64'].map((arch) => ({ platform, arch })));

const read = (path: string): string => readFileSync(path, 'utf8');
const filesIn = (folder: string): string[] => readdirSync(folder).map((name) => `${folder}/${name}`);
/** The rest of the string literal that begins in `lead`, a regular expression. */
const after = (lead: string): RegExp => new RegExp(`(?<=${lead})(?<version>[^']+)`, 'g');

/** Paths are relative to the current folder. */
export function allPins(upstream: Upstream): Pin[] {
  return [...programs(upstream), ...plugins(upstream), ...charts(upstream), ...images(upstream), ...actions(upstream)];
}

async function requireDigests(upstream: Upstream, assets: readonly Asset[]): Promise<void> {
  for (const { url, checksumsUrl } of assets) {
    const file = url.split('/').at(-1) ?? '';
    const lines = (await upstream.read(checksumsUrl)).split('\n').map((line) => line.trim().split(/\s+\*?/));
    const isListed = lines.some(([digest = '', name = file]) => /^[0-9a-f]{64}$/.test(digest) && name === file);
    if (!isListed) throw new Error(`${checksumsUrl} has no digest for ${file}`);
  }
}

function programs(upstream: Upstream): Pin[] {
  const tool = (name: string, repository: string, assetFor: (runner: Platform) => Asset): Pin => ({
    name,
    files: [TOOLS],
    pattern: after(`const ${name.toUpperCase()}_VERSION = '`),
    versions: async () => (await upstream.releasesOf(repository)).map((tag) => tag.replace(/^v/, '')),
    verify(version) {
      const assets = RUNNERS.map((runner) => assetFor(runner)).map((asset) => ({
        ...asset,
        url: asset.url.replaceAll(asset.version, version),
        checksumsUrl: asset.checksumsUrl.replaceAll(asset.version, version),
      }));
      return requireDigests(upstream, assets);
    },
  });
  const k3s: Pin = {
    name: 'k3s',
    files: ['src/distributions/k3s/release.ts'],
    pattern: after("const PINNED_VERSION = '"),
    versions: () => upstream.stableK3s(),
    verify(version) {
      const assets = (['amd64', 'arm64'] as const).flatMap((cpu) => [
        binaryOf(version, cpu),
        imageArchiveOf(version, cpu),
      ]);
      return requireDigests(upstream, assets);
    },
  };
  return [
    k3s,
    ...talos(upstream, [
      tool('talosctl', 'siderolabs/talos', talosctl),
      { ...tool('next-talosctl', 'siderolabs/talos', talosctl), pattern: after("const NEXT_TALOSCTL_VERSION = '") },
    ]),
    tool('pulumi', 'pulumi/pulumi', pulumiCli),
    tool('helm', 'helm/helm', helm),
    tool('k9s', 'derailed/k9s', k9s),
  ];
}

/** Another series of Talos needs another dialect of its configuration, so only their patch releases are taken. */
function talos(upstream: Upstream, clients: readonly Pin[]): Pin[] {
  const system = (name: string, repository: string): Pin => ({
    name,
    files: ['src/distributions/talos/versions.ts'],
    pattern: after(`const PINNED_${name.toUpperCase()} = '`),
    versions: () => upstream.releasesOf(repository),
  });
  const pins = [...clients, system('talos', 'siderolabs/talos'), system('kubernetes', 'kubernetes/kubernetes')];
  return pins.map((pin) => ({ ...pin, patchesOnly: true }));
}

/** A plugin must have the version of its npm package. */
function plugins(upstream: Upstream): Pin[] {
  const { devDependencies } = JSON.parse(read('package.json')) as { devDependencies: Record<string, string> };
  return ['kubernetes', 'command'].map((name) => ({
    name: `pulumi-${name}`,
    files: [TOOLS],
    pattern: after(`name: '${name}', version: '`),
    follows: true,
    versions: () => Promise.resolve([devDependencies[`@pulumi/${name}`] ?? '']),
    verify(version) {
      const assets = RUNNERS.map((runner) => pulumiPlugin(runner, { name, version }));
      return requireDigests(upstream, assets);
    },
  }));
}

function charts(upstream: Upstream): Pin[] {
  return filesIn('src/addons').flatMap((file) => {
    const source = file.endsWith('.ts') ? read(file) : '';
    const found = source.matchAll(/const (\w+) = \{\s+repository: '(.+?)',\s+name: '(.+?)'/g);
    return [...found].map(([, constant = '', repository = '', name = '']): Pin => ({
      name,
      files: [file],
      pattern: after(`const ${constant} = \\{[^}]*version: '`),
      versions: () => upstream.versionsOfChart(repository, name),
      verify: (version) => chartArchive({ repository, name, version }).lookUp(upstream.read),
    }));
  });
}

function images(upstream: Upstream): Pin[] {
  const image = (name: string, file: string, lead: string): Pin => ({
    name,
    files: [file],
    pattern: after(lead),
    versions: () => upstream.tagsOf(name),
  });
  return [
    image('ghcr.io/kube-vip/kube-vip', 'src/cluster/kube-vip.ts', "const KUBE_VIP_VERSION = '"),
    image('ghcr.io/kube-vip/kube-vip-cloud-provider', 'src/addons/load-balancer.ts', "const PROVIDER_IMAGE = '[^:]+:"),
    image('ghcr.io/squat/generic-device-plugin', 'src/addons/tun-device.ts', "const VERSION = '"),
  ];
}

function actions(upstream: Upstream): Pin[] {
  const files = WORKFLOW_FOLDERS.flatMap(filesIn).filter((path) => path.endsWith('.yml'));
  const names = files.flatMap((file) => read(file).match(/(?<=uses: )[\w-]+\/[\w-]+(?=@[0-9a-f]{40} # )/g) ?? []);
  return [...new Set(names)].map((name) => ({
    name,
    files,
    pattern: new RegExp(`(?<=uses: ${name}@)[0-9a-f]{40} # (?<version>\\S+)`, 'g'),
    versions: () => upstream.releasesOf(name),
    written: async (version) => `${await upstream.commitOf(name, version)} # ${version}`,
  }));
}

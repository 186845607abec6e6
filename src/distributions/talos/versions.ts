// Which versions of Talos, of its configuration format and of Kubernetes work together.
import semver from 'semver';
import { unexpected } from '../../system/fields.ts';

export const PINNED_TALOS = 'v1.12.11';
export const PINNED_KUBERNETES = 'v1.35.4';
/** The version of the configuration format. Talos 1.14 replaces much of this format. */
export const DIALECT = 'v1.12';

/** The releases of Talos that read the format DIALECT, each with the minor versions of Kubernetes that it runs. */
const SUPPORTED: ReadonlyMap<string, readonly [number, number]> = new Map([
  ['1.12', [30, 35]],
  ['1.13', [31, 36]],
]);

export const seriesOf = (version: string): string => `${semver.major(version)}.${semver.minor(version)}`;

export function parseVersion(example: string): (text: string) => string {
  return (text) => {
    const version = semver.valid(text.toLowerCase());
    if (!version) throw unexpected(`a whole version such as ${example}`, text);
    return `v${version}`;
  };
}

export function talosProblem(talos: string): string | undefined {
  const known = [...SUPPORTED.keys()].join(' and ');
  return SUPPORTED.has(seriesOf(talos)) ? undefined : `this release configures Talos ${known}, not ${talos}`;
}

/** A newer ISO can install an older Talos. */
export function bootedProblem(booted: string, isInstalled: boolean): string | undefined {
  const problem = talosProblem(booted);
  if (!problem) return undefined;
  if (semver.gt(booted, PINNED_TALOS)) {
    return isInstalled ? `${problem}. That Talos is too new: it needs a later release of homelab-k8s` : undefined;
  }
  return `${problem}. ${isInstalled ? 'Upgrade it with talosctl first' : `Boot it from an image of ${PINNED_TALOS}`}`;
}

export function kubernetesProblem(talos: string, kubernetes: string): string | undefined {
  const [least = 0, most = Infinity] = SUPPORTED.get(seriesOf(talos)) ?? [];
  const minor = semver.minor(kubernetes);
  return minor >= least && minor <= most
    ? undefined
    : `Talos ${talos} runs Kubernetes 1.${least} to 1.${most}, not ${kubernetes}`;
}

export function upgradeProblem(running: string, wanted: string): string | undefined {
  return semver.lt(wanted, running) && seriesOf(wanted) !== seriesOf(running)
    ? `it runs Talos ${running}, and cannot go back to ${wanted}. Ask for ${seriesOf(running)} or later`
    : undefined;
}

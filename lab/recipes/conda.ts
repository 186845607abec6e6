import { rmdir } from 'node:fs/promises';
import { artifact, type Artifact } from '../cache/artifact.ts';
import { run } from '../programs.ts';

// Installations take turns, because micromamba locks its package cache.
let queue: Promise<unknown> = Promise.resolve();

function condaEnvironment(name: string, packages: string[]): Artifact {
  return artifact({
    name,
    values: packages,
    build: async (folder) => {
      await rmdir(folder);
      const options = ['--yes', '--quiet', '--prefix', folder, '--override-channels', '--channel', 'conda-forge'];
      queue = queue.then(() => run(['micromamba', 'create', ...options, ...packages]));
      await queue;
    },
  });
}

export const defaultKubernetes = '1.34.3';
export const helmVersion = '3.19.0';
export const k9sVersion = '0.50.18';
export const talosctlVersion = '1.12.6';
export const kubernetesVersions = ['1.32.3', '1.33.4', defaultKubernetes];

export function kubernetes(version: string): Artifact {
  const packages = ['server', 'node', 'client'].map((part) => `kubernetes-${part}=${version}`);
  return condaEnvironment(`kubernetes-${version}`, packages);
}

export const helm = condaEnvironment('helm', [`kubernetes-helm=${helmVersion}`]);
export const k9s = condaEnvironment('k9s', [`k9s=${k9sVersion}`]);
export const talosctl = condaEnvironment('talosctl', [`talosctl=${talosctlVersion}`]);
export const act = condaEnvironment('act', ['act=0.2']);
export const minio = condaEnvironment('minio', ['minio-server=2025.01.20.14.49.07']);
export const condaGo = condaEnvironment('go', ['go-nocgo=1.26']);

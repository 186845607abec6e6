import { createCipheriv, createHash } from 'node:crypto';
import { copyFile, cp, writeFile } from 'node:fs/promises';
import { build, version as esbuildVersion } from 'esbuild';
import { artifact } from '../cache/artifact.ts';
import { labFolder } from '../places.ts';

export const k3sVersion = (kubernetesVersion: string): string => `v${kubernetesVersion}+k3s1`;

/** The stand-in's code, which hosts see at /opt/lab/k3s. */
export const k3sStandIn = artifact({
  name: 'k3s-stand-in',
  values: [esbuildVersion],
  sources: ['stand-ins/k3s', 'stand-ins/shared', '../package-lock.json'],
  build: async (folder) => {
    const source = `${labFolder}/stand-ins/k3s`;
    await build({ entryPoints: [`${source}/main.ts`], outfile: `${folder}/main.cjs`, bundle: true, platform: 'node' });
    await copyFile(`${source}/dispatch.sh`, `${folder}/dispatch.sh`);
    await cp(`${source}/packaged`, `${folder}/packaged`, { recursive: true });
  },
});

/** Writes the file that is released as k3s: a launcher, padded to the real size with bytes that do not compress. */
export async function writeK3sRelease(file: string, version: string): Promise<void> {
  const launcher = `#!/bin/sh\nexec /bin/sh /opt/lab/k3s/dispatch.sh '${version}' "\${0##*/}" "$@"\n`;
  const noise = createCipheriv('aes-256-ctr', createHash('sha256').update(version).digest(), Buffer.alloc(16));
  await writeFile(file, [launcher, noise.update(Buffer.alloc(70_000_000))], { mode: 0o755 });
}

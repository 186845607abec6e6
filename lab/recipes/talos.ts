import { copyFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { build, version as esbuildVersion } from 'esbuild';
import { artifact } from '../cache/artifact.ts';
import { labFolder } from '../places.ts';

/** The stand-in's code, which hosts see at /opt/lab/talos. */
export const talosStandIn = artifact({
  name: 'talos-stand-in',
  values: [esbuildVersion],
  sources: ['stand-ins/talos', 'stand-ins/shared', '../package-lock.json'],
  build: async (folder) => {
    const source = `${labFolder}/stand-ins/talos`;
    await build({ entryPoints: [`${source}/main.ts`], outfile: `${folder}/main.cjs`, bundle: true, platform: 'node' });
    for (const file of ['talos.service', 'api/calls.proto', 'api/resources.proto']) {
      await copyFile(`${source}/${file}`, `${folder}/${basename(file)}`);
    }
  },
});

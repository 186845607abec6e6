import { writeFile } from 'node:fs/promises';
import { artifact } from '../cache/artifact.ts';
import { mirrorUrl } from '../hosts/lab.ts';
import { labFolder } from '../places.ts';
import { run } from '../programs.ts';
import { hostRoot } from './host-root.ts';

const packages = ['open-iscsi', 'nfs-common', 'cryptsetup', 'dmsetup', 'multipath-tools', 'kmod', 'tcsh'];

/** Holds debian/, an apt repository for the mirror, and the sources.list that points a host to it. */
export const hostPackages = artifact({
  name: 'host-packages',
  values: [mirrorUrl, ...packages],
  sources: ['recipes/host-packages.sh'],
  needs: [hostRoot],
  build: async (folder) => {
    await run(['unshare', '--mount', `${labFolder}/recipes/host-packages.sh`, hostRoot.folder, folder, ...packages]);
    await writeFile(`${folder}/sources.list`, `deb [trusted=yes] ${mirrorUrl}/deb.debian.org/debian ./\n`);
  },
});

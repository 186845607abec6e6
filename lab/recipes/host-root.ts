import { artifact } from '../cache/artifact.ts';
import { labFolder } from '../places.ts';
import { run } from '../programs.ts';

/** The file system that every host starts from. */
export const hostRoot = artifact({
  name: 'host-root',
  sources: ['recipes/host-root'],
  // In its own namespaces, an interrupted debootstrap leaves no mounts or processes behind.
  build: (folder) =>
    run([
      'unshare',
      '--mount',
      '--pid',
      '--kill-child',
      '--mount-proc',
      `${labFolder}/recipes/host-root/build.sh`,
      folder,
    ]),
});

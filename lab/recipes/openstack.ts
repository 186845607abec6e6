import { artifact } from '../cache/artifact.ts';
import { labFolder } from '../places.ts';
import { run } from '../programs.ts';
import { hostRoot } from './host-root.ts';

/** A Debian system with OpenStack's packages. It stands alone so that a change of settings installs nothing. */
export const openStackPackages = artifact({
  name: 'openstack-packages',
  sources: ['recipes/openstack/install.sh'],
  needs: [hostRoot],
  build: (folder) => run([`${labFolder}/recipes/openstack/install.sh`, hostRoot.folder, folder]),
});

const ownNamespaces = ['unshare', '--net', '--mount', '--uts', '--ipc', '--pid', '--kill-child'] as const;

/** Its `layer` lies over the packages: settings, drivers and filled databases. */
export const openStackCloud = artifact({
  name: 'openstack-cloud',
  sources: ['recipes/openstack/configure.sh', 'recipes/openstack/system'],
  needs: [openStackPackages],
  build: (folder) =>
    run([...ownNamespaces, `${labFolder}/recipes/openstack/configure.sh`, openStackPackages.folder, folder]),
});

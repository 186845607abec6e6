import { provideAll } from '../cache/artifact.ts';
import type { Parts } from '../hosts/lab.ts';
import { nodeFolder } from '../places.ts';
import { act, defaultKubernetes, kubernetes, kubernetesVersions } from './conda.ts';
import { hostRoot } from './host-root.ts';
import { busyboxImage, kubeVipImage } from './images.ts';
import { k3sStandIn, k3sVersion } from './k3s.ts';
import { mirror } from './mirror.ts';

/** Builds whatever the cache lacks, and says where each part of the lab is. */
export async function provideParts(): Promise<Parts> {
  const releases = kubernetesVersions.map(kubernetes);
  await provideAll([mirror, hostRoot, busyboxImage, kubeVipImage, k3sStandIn, act, ...releases]);
  return {
    hostRoot: hostRoot.folder,
    hostMounts: {
      '/opt/lab/node': nodeFolder,
      '/opt/lab/k3s': k3sStandIn.folder,
      '/opt/lab/images/busybox.tar': `${busyboxImage.folder}/image.tar`,
      '/opt/lab/images/kube-vip.tar': `${kubeVipImage.folder}/image.tar`,
      ...Object.fromEntries(
        kubernetesVersions.map((version) => [`/opt/lab/${k3sVersion(version)}`, `${kubernetes(version).folder}/bin`]),
      ),
    },
    mirror: mirror.folder,
    programs: { kubectl: `${kubernetes(defaultKubernetes).folder}/bin/kubectl`, act: `${act.folder}/bin/act` },
    k3sVersion: k3sVersion(defaultKubernetes),
  };
}

import { provideAll } from '../cache/artifact.ts';
import type { Parts } from '../hosts/lab.ts';
import { nodeFolder } from '../places.ts';
import { addonMirror } from './addon-mirror.ts';
import { packagedCharts } from './charts.ts';
import { act, defaultKubernetes, helm, kubernetes, kubernetesVersions, minio, talosctl } from './conda.ts';
import { hostPackages } from './host-packages.ts';
import { hostRoot } from './host-root.ts';
import { addonImages, busyboxImage, kubeVipImage } from './images.ts';
import { k3sStandIn, k3sVersion } from './k3s.ts';
import { mirror } from './mirror.ts';
import { openStackCloud, openStackPackages } from './openstack.ts';
import { talosStandIn } from './talos.ts';

const addonMounts = {
  '/etc/apt/sources.list': `${hostPackages.folder}/sources.list`,
  // For the pods of stand-in charts.
  '/opt/lab/kubernetes': `${kubernetes(defaultKubernetes).folder}/bin`,
  ...Object.fromEntries(addonImages.map(({ name, folder }) => [`/opt/lab/images/${name}.tar`, `${folder}/image.tar`])),
};

const talosMounts = {
  '/opt/lab/talos': talosStandIn.folder,
  '/opt/lab/talosctl': `${talosctl.folder}/bin/talosctl`,
  ...Object.fromEntries(
    kubernetesVersions.map((version) => [`/opt/lab/releases/v${version}`, `${kubernetes(version).folder}/bin`]),
  ),
};

/** Builds whatever the cache lacks, and returns the paths of the lab's parts. */
export async function provideParts(addons: boolean): Promise<Parts> {
  const releases = kubernetesVersions.map(kubernetes);
  const standIns = [
    busyboxImage,
    kubeVipImage,
    k3sStandIn,
    talosStandIn,
    ...packagedCharts.map(({ packages }) => packages),
  ];
  const basics = [mirror, hostRoot, helm, talosctl, act, ...standIns, ...releases];
  await provideAll(addons ? [...basics, addonMirror, hostPackages, minio, openStackCloud, ...addonImages] : basics);
  return {
    addons,
    hostRoot: hostRoot.folder,
    hostMounts: {
      '/opt/lab/node': nodeFolder,
      '/opt/lab/k3s': k3sStandIn.folder,
      '/opt/lab/helm': `${helm.folder}/bin/helm`,
      ...Object.fromEntries(packagedCharts.map(({ name, packages }) => [`/opt/lab/charts/${name}`, packages.folder])),
      '/opt/lab/images/busybox.tar': `${busyboxImage.folder}/image.tar`,
      '/opt/lab/images/kube-vip.tar': `${kubeVipImage.folder}/image.tar`,
      ...Object.fromEntries(
        kubernetesVersions.map((version) => [`/opt/lab/${k3sVersion(version)}`, `${kubernetes(version).folder}/bin`]),
      ),
      ...talosMounts,
      ...(addons ? addonMounts : {}),
    },
    mirror: (addons ? addonMirror : mirror).folder,
    programs: {
      kubectl: `${kubernetes(defaultKubernetes).folder}/bin/kubectl`,
      talosctl: `${talosctl.folder}/bin/talosctl`,
      act: `${act.folder}/bin/act`,
      ...(addons ? { minio: `${minio.folder}/bin/minio` } : {}),
    },
    k3sVersion: k3sVersion(defaultKubernetes),
    openStack: { packages: openStackPackages.folder, cloud: openStackCloud.folder },
  };
}

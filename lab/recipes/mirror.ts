import { copyFile, link, mkdir, rm, writeFile } from 'node:fs/promises';
import { artifact } from '../cache/artifact.ts';
import { run } from '../programs.ts';
import { publishCloudImages } from './cloud-images.ts';
import {
  helm,
  helmVersion,
  k9s,
  k9sVersion,
  kubernetes,
  kubernetesVersions,
  talosctl,
  talosctlVersion,
} from './conda.ts';
import { airGapImage } from './images.ts';
import { k3sVersion, writeK3sRelease } from './k3s.ts';
import { pulumi, pulumiVersion } from './pulumi.ts';

export async function created(folder: string): Promise<string> {
  await mkdir(folder, { recursive: true });
  return folder;
}

export async function writeChecksums(folder: string, name: string, files: string[]): Promise<void> {
  await writeFile(`${folder}/${name}`, await run(['sha256sum', ...files], { cwd: folder }));
}

async function publishK3s(root: string, version: string): Promise<void> {
  const folder = await created(`${root}/github.com/k3s-io/k3s/releases/download/${version}`);
  const images = 'k3s-airgap-images-amd64.tar.zst';
  await writeK3sRelease(`${folder}/k3s`, version);
  await run(['zstd', '--quiet', `${airGapImage.folder}/image.tar`, '-o', `${folder}/${images}`]);
  await writeChecksums(folder, 'sha256sum-amd64.txt', [images, 'k3s']);
}

async function publishKubectl(root: string, version: string): Promise<void> {
  const folder = await created(`${root}/dl.k8s.io/release/v${version}/bin/linux/amd64`);
  await copyFile(`${kubernetes(version).folder}/bin/kubectl`, `${folder}/kubectl`);
  // Upstream's file holds the digest alone.
  await writeFile(`${folder}/kubectl.sha256`, (await run(['sha256sum', `${folder}/kubectl`])).slice(0, 64));
}

async function publishTalosctl(root: string): Promise<void> {
  const folder = await created(`${root}/github.com/siderolabs/talos/releases/download/v${talosctlVersion}`);
  await copyFile(`${talosctl.folder}/bin/talosctl`, `${folder}/talosctl-linux-amd64`);
  await writeChecksums(folder, 'sha256sum.txt', ['talosctl-linux-amd64']);
}

async function publishPulumi(root: string): Promise<void> {
  const folder = await created(`${root}/github.com/pulumi/pulumi/releases/download/v${pulumiVersion}`);
  const archive = `pulumi-v${pulumiVersion}-linux-x64.tar.gz`;
  await link(`${pulumi.folder}/pulumi.tar.gz`, `${folder}/${archive}`);
  await writeChecksums(folder, `pulumi-${pulumiVersion}-checksums.txt`, [archive]);
}

async function publishHelm(root: string): Promise<void> {
  const folder = `${root}/get.helm.sh`;
  const archive = `helm-v${helmVersion}-linux-amd64.tar.gz`;
  const content = await created(`${folder}/linux-amd64`);
  await copyFile(`${helm.folder}/bin/helm`, `${content}/helm`);
  await run(['tar', '-czf', archive, 'linux-amd64'], { cwd: folder });
  await rm(content, { recursive: true });
  await writeChecksums(folder, `${archive}.sha256sum`, [archive]);
}

async function publishK9s(root: string): Promise<void> {
  const folder = await created(`${root}/github.com/derailed/k9s/releases/download/v${k9sVersion}`);
  const archive = 'k9s_Linux_amd64.tar.gz';
  await run(['tar', '-I', 'gzip -1', '-cf', `${folder}/${archive}`, 'k9s'], { cwd: `${k9s.folder}/bin` });
  await writeChecksums(folder, 'checksums.sha256', [archive]);
}

/** Every download, at <upstream host>/<upstream path>. */
export const mirror = artifact({
  name: 'mirror',
  sources: ['recipes/mirror.ts', 'recipes/k3s.ts', 'recipes/cloud-images.ts', 'stand-ins/proxmox/images.ts'],
  needs: [pulumi, airGapImage, helm, k9s, talosctl, ...kubernetesVersions.map(kubernetes)],
  build: (folder) =>
    Promise.all([
      publishTalosctl(folder),
      publishPulumi(folder),
      publishHelm(folder),
      publishK9s(folder),
      publishCloudImages(folder),
      ...kubernetesVersions.flatMap((version) => [
        publishK3s(folder, k3sVersion(version)),
        publishKubectl(folder, version),
      ]),
    ]),
});

import { createHash } from 'node:crypto';
import { copyFile, mkdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { artifact, type Artifact } from '../cache/artifact.ts';
import { labFolder } from '../places.ts';
import { run } from '../programs.ts';
import { goBuild } from './go.ts';
import { hostRoot } from './host-root.ts';

interface Image {
  reference: string;
  config: { Entrypoint?: string[]; Cmd?: string[]; Env?: string[]; User?: string };
  fill: (root: string) => Promise<void>;
}

async function addBlob(layout: string, mediaType: string, content: Buffer | string): Promise<{ digest: string }> {
  const hash = createHash('sha256').update(content).digest('hex');
  await writeFile(`${layout}/blobs/sha256/${hash}`, content);
  const descriptor = { mediaType, digest: `sha256:${hash}`, size: Buffer.byteLength(content) };
  return descriptor;
}

/** Writes image.tar: an OCI archive of one uncompressed layer. */
async function writeImage(folder: string, { reference, config, fill }: Image): Promise<void> {
  const work = `${folder}/work`;
  const [root, layout] = [`${work}/root`, `${work}/layout`];
  await mkdir(root, { recursive: true });
  await mkdir(`${layout}/blobs/sha256`, { recursive: true });
  await fill(root);
  await run(['tar', '-C', root, '--mode=a+rX', '-cf', `${work}/layer.tar`, '.']);

  const type = 'application/vnd.oci.image';
  const layer = await addBlob(layout, `${type}.layer.v1.tar`, await readFile(`${work}/layer.tar`));
  const details = { architecture: 'amd64', os: 'linux', config, rootfs: { type: 'layers', diff_ids: [layer.digest] } };
  const manifest = JSON.stringify({
    schemaVersion: 2,
    mediaType: `${type}.manifest.v1+json`,
    config: await addBlob(layout, `${type}.config.v1+json`, JSON.stringify(details)),
    layers: [layer],
  });
  const entry = {
    ...(await addBlob(layout, `${type}.manifest.v1+json`, manifest)),
    annotations: { 'io.containerd.image.name': reference },
  };
  await writeFile(`${layout}/index.json`, JSON.stringify({ schemaVersion: 2, manifests: [entry] }));
  await writeFile(`${layout}/oci-layout`, JSON.stringify({ imageLayoutVersion: '1.0.0' }));
  await run(['tar', '-C', layout, '-cf', `${folder}/image.tar`, 'oci-layout', 'index.json', 'blobs']);
  await rm(work, { recursive: true });
}

async function fillWithBusybox(root: string): Promise<void> {
  await mkdir(`${root}/bin`);
  await mkdir(`${root}/tmp`);
  await copyFile(`${hostRoot.folder}/opt/lab/runtime/bin/busybox`, `${root}/bin/busybox`);
  const applets = (await run([`${root}/bin/busybox`, '--list'])).trim().split('\n');
  for (const applet of applets.filter((name) => name !== 'busybox')) await symlink('busybox', `${root}/bin/${applet}`);
}

function busybox(name: string, reference: string): Artifact {
  // The first process of a container ignores SIGTERM unless it asks for it.
  const config = { Cmd: ['sh', '-c', 'trap exit TERM; sleep 2147483647 & wait'], Env: ['PATH=/bin'] };
  return artifact({
    name,
    sources: ['recipes/images.ts'],
    needs: [hostRoot],
    build: (folder) => writeImage(folder, { reference, config, fill: fillWithBusybox }),
  });
}

export const busyboxImage = busybox('busybox-image', 'localhost/busybox:lab');
/** Reaches a host only inside the air-gap archive. */
export const airGapImage = busybox('air-gap-image', 'localhost/airgap:lab');

/** An image of one program from stand-ins/, at the root as in the original. */
function standIn(name: string, reference: string, config: Image['config']): Artifact {
  const fill = async (root: string): Promise<void> => {
    await mkdir(`${root}/etc`);
    await writeFile(`${root}/etc/passwd`, 'root:x:0:0::/:\nnonroot:x:65532:65532::/:\n');
    await writeFile(`${root}/etc/group`, 'root:x:0:\nnonroot:x:65532:\n');
    await goBuild(`${labFolder}/stand-ins`, ['-ldflags=-s -w', `-o=${root}/${name}`, `./${name}`]);
  };
  return artifact({
    name: `${name}-image`,
    sources: ['recipes/images.ts', 'stand-ins/go.mod', 'stand-ins/kube', `stand-ins/${name}`],
    build: (folder) => writeImage(folder, { reference, config, fill }),
  });
}

export const kubeVipImage = standIn('kube-vip', 'ghcr.io/kube-vip/kube-vip:v1.2.3', { Entrypoint: ['/kube-vip'] });

export const addonImages = [
  standIn('kube-vip-cloud-provider', 'ghcr.io/kube-vip/kube-vip-cloud-provider:v0.0.12', {
    Cmd: ['/kube-vip-cloud-provider'],
    // By name, as in the original: a pod that asks for runAsNonRoot must also give a number.
    User: 'nonroot:nonroot',
  }),
  standIn('proxmox-cloud-controller-manager', 'ghcr.io/sergelogvinov/proxmox-cloud-controller-manager:v0.13.1', {
    Entrypoint: ['/proxmox-cloud-controller-manager'],
  }),
  standIn('generic-device-plugin', 'ghcr.io/squat/generic-device-plugin:0.2.0', {
    Entrypoint: ['/generic-device-plugin'],
  }),
];

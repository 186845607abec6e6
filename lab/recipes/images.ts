import { createHash } from 'node:crypto';
import { copyFile, mkdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { artifact, type Artifact } from '../cache/artifact.ts';
import { labFolder } from '../places.ts';
import { run } from '../programs.ts';
import { goBuild } from './go.ts';
import { hostRoot } from './host-root.ts';

interface Image {
  reference: string;
  config: { Entrypoint?: string[]; Cmd?: string[]; Env?: string[] };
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

export const kubeVipImage = artifact({
  name: 'kube-vip-image',
  sources: ['recipes/images.ts', 'stand-ins/kube-vip'],
  build: (folder) =>
    writeImage(folder, {
      reference: 'ghcr.io/kube-vip/kube-vip:v1.2.3',
      config: { Entrypoint: ['/kube-vip'] },
      fill: (root) =>
        goBuild(`${labFolder}/stand-ins/kube-vip`, ['-ldflags=-s -w', `-o=${root}/kube-vip`], { CGO_ENABLED: '0' }),
    }),
});

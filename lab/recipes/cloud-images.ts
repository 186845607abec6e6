import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { run } from '../programs.ts';
import { placeholderImage } from '../stand-ins/proxmox/images.ts';

/** Paths in the mirror. Debian's own image has no guest agent. */
export const cloudImages = {
  withoutAgent: 'cloud.debian.org/images/cloud/trixie/latest/debian-13-genericcloud-amd64.qcow2',
  withAgent: 'images.example.org/debian-13-agent-amd64.qcow2',
};

async function publish(file: string, agent: boolean, bits: 256 | 512): Promise<void> {
  const cwd = dirname(file);
  await mkdir(cwd, { recursive: true });
  await writeFile(file, placeholderImage({ kind: 'debian', agent }));
  await writeFile(`${cwd}/SHA${bits}SUMS`, await run([`sha${bits}sum`, basename(file)], { cwd }));
}

export async function publishCloudImages(root: string): Promise<void> {
  await publish(`${root}/${cloudImages.withoutAgent}`, false, 512);
  await publish(`${root}/${cloudImages.withAgent}`, true, 256);
}

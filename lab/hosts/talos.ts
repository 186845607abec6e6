// Turns a host's empty disk into that of a stand-in Talos machine.
import { randomUUID } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import type { Hardware, Image, Installation } from '../stand-ins/talos/machine/hardware.ts';

/** Talos has no sshd. The lab keeps one for itself, on a port that lab/lab knows too. */
const sshPort = 22222;

function disks(count: number): Hardware['disks'] {
  return Array.from({ length: count }, (_, index) => ({
    path: `/dev/sd${String.fromCharCode('a'.charCodeAt(0) + index)}`,
    size: 32 * 2 ** 30 * (index + 1),
    model: 'QEMU HARDDISK',
    serial: `drive-scsi${index}`,
  }));
}

function writeSystem(hostFolder: string, hardware: Hardware, installation?: Installation): void {
  const root = `${hostFolder}/upper`;
  const units = 'etc/systemd/system/multi-user.target.wants';
  for (const folder of [units, 'etc/ssh/sshd_config.d', 'system']) mkdirSync(`${root}/${folder}`, { recursive: true });
  for (const folder of [root, `${root}/etc`]) chmodSync(folder, 0o755);
  symlinkSync('/opt/lab/talos/talos.service', `${root}/etc/systemd/system/talos.service`);
  symlinkSync('../talos.service', `${root}/${units}/talos.service`);
  writeFileSync(`${root}/etc/ssh/sshd_config.d/talos.conf`, `Port ${sshPort}\n`);
  writeFileSync(`${root}/system/hardware.json`, JSON.stringify(hardware));
  if (installation) writeFileSync(`${root}/system/boot.json`, JSON.stringify(installation));
}

export const runsTalos = (hostFolder: string): boolean => existsSync(`${hostFolder}/upper/system/hardware.json`);

/** A machine with empty disks, and Talos's ISO in its drive. */
export function insertIso(hostFolder: string, diskCount: number): void {
  const iso: Image = { version: 'v1.12.6', platform: 'metal', extensions: [] };
  writeSystem(hostFolder, { uuid: randomUUID(), disks: disks(diskCount), iso });
}

/** A VM whose disk came from the Image Factory: Talos is installed, and has no configuration. */
export function writeDiskImage(hostFolder: string, image: Image, uuid: string = randomUUID()): void {
  // Nova attaches disks by virtio-blk.
  const path = image.platform === 'openstack' ? '/dev/vda' : '/dev/sda';
  writeSystem(hostFolder, { uuid, disks: disks(1).map((disk) => ({ ...disk, path })) }, { image, disk: path });
}

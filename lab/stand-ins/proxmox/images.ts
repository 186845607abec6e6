// Placeholders for disk images: a qcow2 header, and a label that says what would boot from the disk.
import type { Image } from '../talos/machine/hardware.ts';
import { GiB } from './schema/formats.ts';

/**
 * `kind` decides how hosts/vm.ts boots it, and `agent` whether it has the QEMU guest agent.
 * `cpuLevel` is the x86-64 level that it was built for: 1 by default, and 3 for RHEL 10.
 */
export type System =
  { kind: 'debian'; agent: boolean; cpuLevel?: number } | { kind: 'talos'; agent: boolean; image: Image };

const magic = Buffer.from('QFI\xfb', 'latin1');
const [versionOffset, sizeOffset, labelOffset] = [4, 24, 512];
const labelStart = 'homelab-k8s lab placeholder ';

export function placeholderImage(system: System, virtualSize = 3 * GiB): Buffer {
  const header = Buffer.alloc(labelOffset);
  magic.copy(header);
  header.writeUInt32BE(3, versionOffset);
  header.writeBigUInt64BE(BigInt(virtualSize), sizeOffset);
  return Buffer.concat([header, Buffer.from(labelStart + JSON.stringify(system))]);
}

export const isQcow2 = (file: Buffer): boolean => file.length >= labelOffset && file.subarray(0, 4).equals(magic);

export function inspectImage(file: Buffer): { virtualSize: number; system?: System } {
  if (!isQcow2(file)) return { virtualSize: file.length };
  const label = file.toString('utf8', labelOffset);
  return {
    virtualSize: Number(file.readBigUInt64BE(sizeOffset)),
    system: label.startsWith(labelStart) ? (JSON.parse(label.slice(labelStart.length)) as System) : undefined,
  };
}

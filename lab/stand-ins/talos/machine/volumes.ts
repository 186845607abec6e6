// Decides whether Talos could provision each user volume. A ready volume is a folder, and a failed one stops nothing.
import { mkdirSync } from 'node:fs';
import { messageOf, notImplemented } from '../../shared/log.ts';
import type { Document } from '../config/schema.ts';
import { hasSize } from './disk-selector.ts';
import type { Disk } from './hardware.ts';
import type { Machine } from './machine.ts';

export interface Volume {
  id: string;
  target: string;
  status: { phase: 'ready' | 'failed'; type: string; location?: string; errorMessage?: string };
}

/** Knows the few CEL expressions that Talos's documentation shows. */
function selects(expression: string, disk: Disk, { systemDisk }: Machine): boolean {
  return expression.split('&&').every((part) => {
    const term = part.trim().replaceAll("'", '"');
    if (/^!?system_disk$/.test(term)) return (disk.path === systemDisk) !== term.startsWith('!');
    const facts: Record<string, string> = {
      dev_path: disk.path,
      model: disk.model,
      serial: disk.serial,
      transport: 'virtio',
    };
    const [, key = '', value] = /^disk\.(\w+)\s*==\s*"([^"]*)"$/.exec(term) ?? [];
    if (key in facts) return facts[key] === value;
    throw notImplemented(`the disk selector ${term}`);
  });
}

function diskFor({ provisioning }: Document, machine: Machine): Disk {
  const { diskSelector, minSize = '100MiB' } = provisioning ?? {};
  const selected = machine.hardware.disks.filter((disk) => selects(diskSelector?.match ?? '', disk, machine));
  if (selected.length === 0) throw new Error('no disks matched selector for volume');

  // Unless it is given a limit, EPHEMERAL takes all that is left of the system disk.
  const isLimited = machine.config.documents.some((other) => other.name === 'EPHEMERAL' && other.provisioning?.maxSize);
  const disk = selected.find(
    ({ path, size }) => (isLimited || path !== machine.systemDisk) && hasSize(`>=${minSize}`, size),
  );
  if (disk) return disk;
  const count = selected.length;
  throw new Error(
    `no disks matched for volume (${count} matched selector): ${count} have not enough space, 0 have wrong format, 0 have other issues`,
  );
}

function statusOf(document: Document, machine: Machine): Volume['status'] {
  const { volumeType: type = 'partition' } = document;
  try {
    return { phase: 'ready', type, ...(type !== 'directory' && { location: diskFor(document, machine).path }) };
  } catch (error) {
    return { phase: 'failed', type, errorMessage: messageOf(error) };
  }
}

export function volumesOf(machine: Machine): Volume[] {
  const location = `${machine.systemDisk ?? ''}4`;
  return [
    { id: 'EPHEMERAL', target: '/var', status: { phase: 'ready', type: 'partition', location } },
    ...machine.config.documents
      .filter(({ kind }) => kind === 'UserVolumeConfig')
      .map((document) => ({
        id: `u-${document.name}`,
        target: `/var/mnt/${document.name}`,
        status: statusOf(document, machine),
      })),
  ];
}

export const mountedVolumes = (machine: Machine): Volume[] =>
  volumesOf(machine).filter(({ status }) => status.phase === 'ready');

export function provideVolumes(machine: Machine): void {
  for (const { target } of mountedVolumes(machine)) mkdirSync(target, { recursive: true });
}

// What pods and the kubelet see of the system.
import { rmSync } from 'node:fs';
import { write } from '../../shared/files.ts';
import type { Image } from './hardware.ts';

export const systemName = ({ version }: Image): string => `Talos (${version})`;

/** By name, with their versions. The factory adds its schematic as one more. */
export function extensionsOf({ extensions, schematic }: Image): Record<string, string> {
  const named = extensions.map((extension): [string, string] => [extension.replace(/.*\//, ''), 'stand-in']);
  return { ...Object.fromEntries(named), ...(schematic && { schematic }) };
}

export function writeSystemFiles(image: Image): void {
  write(
    '/etc/os-release',
    `NAME="Talos"\nID=talos\nVERSION_ID=${image.version}\nPRETTY_NAME="${systemName(image)}"\n`,
    0o644,
  );
  // The stand-in for Longhorn asks the host's iscsiadm for its version.
  const iscsiadm = '/usr/sbin/iscsiadm';
  if ('iscsi-tools' in extensionsOf(image)) write(iscsiadm, '#!/bin/sh\necho iscsiadm version stand-in\n', 0o755);
  else rmSync(iscsiadm, { force: true });
}

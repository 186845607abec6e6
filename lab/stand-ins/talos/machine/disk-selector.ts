import { notImplemented } from '../../shared/log.ts';
import type { Settings } from '../config/schema.ts';
import type { Disk } from './hardware.ts';

/** Only `*` is special. */
export function matchesGlob(pattern: string, text: string): boolean {
  const parts = pattern.split('*').map((part) => part.replace(/\W/g, '\\$&'));
  return new RegExp(`^${parts.join('.*')}$`).test(text);
}

export function hasSize(condition: string, size: number): boolean {
  const [, operator = '==', amount, prefix = '', binary] =
    /^\s*([<>]=?|==)?\s*([\d.]+)\s*([kmgt])?(i)?b?\s*$/i.exec(condition) ?? [];
  if (!amount) throw notImplemented(`the size ${condition}`);
  const limit = Number(amount) * (binary ? 1024 : 1000) ** ['', 'k', 'm', 'g', 't'].indexOf(prefix.toLowerCase());
  return operator.includes(size === limit ? '=' : size < limit ? '<' : '>');
}

function matches(disk: Disk, key: string, value: string): boolean {
  if (key === 'model' || key === 'serial') return matchesGlob(value, disk[key]);
  if (key === 'size') return hasSize(value, disk.size);
  if (key === 'type') return value === 'ssd';
  if (key === 'name') throw new Error('install disk selector is invalid: selector on name is not supported');
  // The lab's disks have no WWID, UUID, bus path or module alias.
  return matchesGlob(value, '');
}

/** As in Talos, a selector takes precedence over a path, and the first matching disk is used. */
export function selectDisk({ disk: path = '', diskSelector }: Settings['machine']['install'], disks: Disk[]): string {
  const found = disks.find((disk) =>
    diskSelector ? Object.entries(diskSelector).every(([key, value]) => matches(disk, key, value)) : disk.path === path,
  );
  if (found) return found.path;
  if (diskSelector) throw new Error(`no disks matched the expression: ${JSON.stringify(diskSelector)}`);
  throw new Error(`lstat ${path}: no such file or directory`);
}

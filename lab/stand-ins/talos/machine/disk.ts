// The system disk. Each of Talos's partitions is a few folders of the host.
import { randomBytes } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { read, readOrCreate, write } from '../../shared/files.ts';
import type { Hardware, Image, Installation } from './hardware.ts';

const bootFile = '/system/boot.json';
const configFile = '/system/state/config.yaml';
const wipeFile = '/system/wipe.json';

const partitions = {
  BOOT: [bootFile],
  META: [],
  STATE: ['/system/state'],
  EPHEMERAL: [
    ...['etcd', 'etcd.snapshot', 'kubelet', 'containerd', 'cni', 'longhorn'].map((name) => `/var/lib/${name}`),
    ...['/var/mnt', '/var/log/pods', '/var/log/containers', '/etc/cni', '/etc/kubernetes', '/opt/cni'],
  ],
};

export type Partition = keyof typeof partitions;

const readIfThere = (file: string): string | undefined => (existsSync(file) ? read(file) : undefined);

export const readHardware = (): Hardware => JSON.parse(read('/system/hardware.json')) as Hardware;

export const readInstallation = (): Installation | undefined =>
  existsSync(bootFile) ? (JSON.parse(read(bootFile)) as Installation) : undefined;

export const install = (image: Image, disk: string): void => write(bootFile, JSON.stringify({ image, disk }));

export const savedConfig = (): string | undefined => readIfThere(configFile);
export const saveConfig = (text: string): void => write(configFile, text);

export const nodeIdentity = (): string => readOrCreate('/system/state/node-id', () => randomBytes(22).toString('hex'));

/** The wipe waits for the next boot, because pods still have mounts in these folders. */
export const wipeAtNextBoot = (labels: Partition[]): void => write(wipeFile, JSON.stringify(labels));

export function finishWiping(): void {
  for (const label of JSON.parse(readIfThere(wipeFile) ?? '[]') as Partition[]) {
    for (const path of partitions[label]) rmSync(path, { recursive: true, force: true });
  }
  rmSync(wipeFile, { force: true });
}

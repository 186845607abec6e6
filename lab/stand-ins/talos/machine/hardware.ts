// What the lab tells a stand-in Talos node, in /system/hardware.json, about the machine that it pretends to be.

export const talosReleases = Array.from({ length: 12 }, (_, patch) => `v1.12.${patch}`);

export interface Disk {
  path: string;
  size: number;
  model: string;
  serial: string;
}

export interface Image {
  version: string;
  platform: 'metal' | 'nocloud' | 'openstack';
  /** Only the Image Factory's images have one. */
  schematic?: string;
  /** Such as siderolabs/iscsi-tools. */
  extensions: string[];
}

export interface Hardware {
  uuid: string;
  disks: Disk[];
  /** What it boots while no disk holds a system. */
  iso?: Image;
}

/** In /system/boot.json, while a disk holds a system. */
export interface Installation {
  image: Image;
  disk: string;
}

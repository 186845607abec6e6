// The simulated hardware of a stand-in Talos node, which the lab writes to /system/hardware.json.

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
  /** Only images from the Image Factory have a schematic. */
  schematic?: string;
  /** Such as siderolabs/iscsi-tools. */
  extensions: string[];
}

export interface Hardware {
  uuid: string;
  disks: Disk[];
  /** The image that the machine boots while no disk holds a system. */
  iso?: Image;
}

/** Stored in /system/boot.json while a disk holds a system. */
export interface Installation {
  image: Image;
  disk: string;
}

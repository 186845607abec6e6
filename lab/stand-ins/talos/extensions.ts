/** The few of the Image Factory's extensions that the lab knows. An image with any other cannot be built. */
export const officialExtensions = [
  'amd-ucode',
  'i915',
  'intel-ucode',
  'iscsi-tools',
  'qemu-guest-agent',
  'util-linux-tools',
  'zfs',
].map((name) => `siderolabs/${name}`);

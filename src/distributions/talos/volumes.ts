// The state of a node's volumes. When one fails, Talos boots all the same, and pods write to the system disk in its place.
import type { Document } from './documents.ts';
import type { NodeApi } from './talosctl.ts';

/** The kinds of document that mount a volume at /var/mnt/NAME, each with the prefix of that volume's ID. */
const ID_PREFIXES: Readonly<Record<string, string>> = {
  UserVolumeConfig: 'u-',
  ExistingVolumeConfig: 'e-',
  ExternalVolumeConfig: 'x-',
};

interface VolumeStatus {
  readonly phase: string;
  readonly location?: string;
  readonly errorMessage?: string;
}

/** One sentence for each volume that the configuration declares and that is not mounted. */
export async function readVolumeFaults(api: NodeApi, config: readonly Document[]): Promise<string[]> {
  const declared = config.flatMap(({ kind, name }) => {
    const prefix = ID_PREFIXES[String(kind)];
    return prefix ? [{ id: prefix + String(name), folder: `/var/mnt/${String(name)}` }] : [];
  });
  if (declared.length === 0) return [];

  const [volumes, mounts] = await Promise.all([
    api.list<VolumeStatus>('volumestatuses'),
    // Talos has two types of resource with this short name.
    api.list('mountstatuses.block.talos.dev'),
  ]);
  return declared
    .filter(({ id }) => mounts.every((mount) => mount.id !== id))
    .map(({ id, folder }) => {
      const { phase = 'waiting', errorMessage } = volumes.find((volume) => volume.id === id)?.spec ?? {};
      return `the volume ${id} is not mounted at ${folder} (${errorMessage ? `${phase}: ${errorMessage}` : phase})`;
    });
}

/** Talos looked for EPHEMERAL, found none, and could not create it. It then refuses a reset that names that partition. */
export async function lacksDataPartition(api: NodeApi): Promise<boolean> {
  const volumes = await api.list<VolumeStatus>('volumestatuses');
  return volumes.some(({ id, spec }) => id === 'EPHEMERAL' && spec.phase === 'failed' && !spec.location);
}

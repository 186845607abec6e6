// The state of a node's volumes. If a volume fails, Talos still boots, and pods write to the system disk instead.
import type { Document } from './config-documents.ts';
import type { NodeApi } from './node-api.ts';

/** The kinds of document that mount a volume at /var/mnt/NAME, each with the prefix of that volume's ID. */
const ID_PREFIXES: Readonly<Record<string, string>> = {
  UserVolumeConfig: 'u-',
  ExistingVolumeConfig: 'e-',
  ExternalVolumeConfig: 'x-',
};

export const mountsVolume = ({ kind }: Document): boolean => Object.hasOwn(ID_PREFIXES, String(kind));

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
    api.list<VolumeStatus>('VolumeStatuses.block'),
    api.list('MountStatuses.block'),
  ]);
  return declared
    .filter(({ id }) => mounts.every((mount) => mount.id !== id))
    .map(({ id, folder }) => {
      const { phase = 'waiting', errorMessage } = volumes.find((volume) => volume.id === id)?.spec ?? {};
      return `the volume ${id} is not mounted at ${folder} (${errorMessage ? `${phase}: ${errorMessage}` : phase})`;
    });
}

/** Whether Talos could neither find nor create EPHEMERAL. It then refuses a reset that names that partition. */
export async function lacksDataPartition(api: NodeApi): Promise<boolean> {
  const volumes = await api.list<VolumeStatus>('VolumeStatuses.block');
  return volumes.some(({ id, spec }) => id === 'EPHEMERAL' && spec.phase === 'failed' && !spec.location);
}

import { mountedVolumes, volumesOf } from '../machine/volumes.ts';
import { byId, type ResourceType } from './resource-type.ts';

export const volumeResources: ResourceType[] = [
  {
    type: 'VolumeStatuses.block.talos.dev',
    namespace: 'runtime',
    needsConfig: true,
    columns: { Type: '.type', Phase: '.phase', Location: '.location' },
    specs: (machine) => byId(volumesOf(machine), ({ id, status }) => [id, status]),
  },
  {
    type: 'MountStatuses.block.talos.dev',
    namespace: 'runtime',
    needsConfig: true,
    columns: { Source: '.source', Target: '.target' },
    specs: (machine) =>
      byId(mountedVolumes(machine), ({ id, target, status }) => [id, { source: status.location ?? '', target }]),
  },
];

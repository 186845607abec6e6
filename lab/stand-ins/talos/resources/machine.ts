import { basename } from 'node:path';
import { savedConfig } from '../machine/disk.ts';
import { statusOf } from '../machine/status.ts';
import { extensionsOf } from '../machine/system-files.ts';
import { byId, type ResourceType } from './resource-type.ts';

export const machineResources: ResourceType[] = [
  {
    type: 'MachineConfigs.config.talos.dev',
    namespace: 'config',
    sensitive: true,
    needsConfig: true,
    // Tells talosctl that the spec is one string.
    annotations: { 'talos.dev/yaml-spec': '1' },
    message: 'MachineConfigSpec',
    toMessage: (yaml: string) => ({ yaml }),
    specs: ({ config }) => ({ v1alpha1: config.text, persistent: savedConfig() }),
  },
  {
    type: 'MachineTypes.config.talos.dev',
    namespace: 'config',
    columns: { Type: '@' },
    specs: (machine) => ({ 'machine-type': machine.isConfigured ? machine.config.machine.type : 'unknown' }),
  },
  {
    type: 'MachineStatuses.runtime.talos.dev',
    namespace: 'runtime',
    columns: { Stage: '.stage', Ready: '.status.ready' },
    specs: (machine) => {
      const { stage, status } = statusOf(machine);
      return { machine: { stage: stage === 'shuttingDown' ? 'shutting down' : stage, status } };
    },
  },
  {
    type: 'Services.v1alpha1.talos.dev',
    namespace: 'runtime',
    aliases: ['svc'],
    columns: { Running: '.running', Healthy: '.healthy', 'Health Unknown': '.unknown' },
    message: 'ServiceSpec',
    specs: ({ listedServices }) =>
      byId(
        listedServices.filter(({ state }) => state === 'Running'),
        ({ id, healthy }) => [id, { running: true, healthy: healthy ?? false, unknown: healthy === undefined }],
      ),
  },
  {
    type: 'Versions.runtime.talos.dev',
    namespace: 'runtime',
    columns: { Version: '.version' },
    specs: ({ image }) => ({ version: { version: image.version } }),
  },
  {
    type: 'ExtensionStatuses.runtime.talos.dev',
    namespace: 'runtime',
    aliases: ['extensions'],
    columns: { Name: '.metadata.name', Version: '.metadata.version' },
    specs: ({ image }) =>
      byId(Object.entries(extensionsOf(image)), ([name, version], index) => [
        String(index),
        { image: `${index}.sqsh`, metadata: { name, version } },
      ]),
  },
  {
    type: 'PlatformMetadatas.talos.dev',
    namespace: 'runtime',
    columns: { Platform: '.platform' },
    specs: ({ image }) => ({ platformmetadata: { platform: image.platform } }),
  },
  {
    type: 'SecurityStates.talos.dev',
    namespace: 'runtime',
    columns: { SecureBoot: '.secureBoot' },
    specs: () => ({ securitystate: { secureBoot: false } }),
  },
  {
    type: 'SystemInformations.hardware.talos.dev',
    namespace: 'hardware',
    columns: { Manufacturer: '.manufacturer', UUID: '.uuid' },
    specs: ({ hardware }) => ({ systeminformation: { manufacturer: 'QEMU', uuid: hardware.uuid } }),
  },
  {
    type: 'Disks.block.talos.dev',
    namespace: 'runtime',
    columns: {
      Size: '.pretty_size',
      'Read Only': '.readonly',
      Transport: '.transport',
      Model: '.model',
      Serial: '.serial',
    },
    specs: ({ hardware }) => {
      const disk = (path: string, size: number, details: object): [string, object] => {
        const pretty = size < 1e9 ? `${Math.round(size / 1e6)} MB` : `${Math.round(size / 1e9)} GB`;
        const common = { io_size: 512, sector_size: 512, readonly: false, cdrom: false };
        return [basename(path), { dev_path: path, size, pretty_size: pretty, ...common, ...details }];
      };
      // As on a real machine, the list also holds devices that Talos cannot be installed on.
      return Object.fromEntries([
        disk('/dev/loop0', 75e6, { readonly: true }),
        ...hardware.disks.map(({ path, size, model, serial }) =>
          disk(path, size, { model, serial, transport: 'virtio' }),
        ),
        ...(hardware.iso ? [disk('/dev/sr0', 320e6, { cdrom: true, model: 'QEMU DVD-ROM', transport: 'ata' })] : []),
      ]);
    },
  },
  {
    type: 'SystemDisks.block.talos.dev',
    namespace: 'runtime',
    columns: { Disk: '.diskID' },
    specs: ({ systemDisk }) =>
      systemDisk ? { 'system-disk': { diskID: basename(systemDisk), devPath: systemDisk } } : {},
  },
];

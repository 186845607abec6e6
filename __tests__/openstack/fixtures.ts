// Settings for OpenStack, and hand-written inventories.
import type { Inventory } from '../../src/machines/openstack/inventory.ts';
import { markerFor, metadataFor, tagOf } from '../../src/machines/openstack/markers.ts';
import type { Port, Server } from '../../src/machines/openstack/resources.ts';
import type { OpenStackOptions } from '../../src/machines/openstack/vm-spec.ts';
import { derive } from '../../src/settings/derive.ts';
import { settingsOf } from '../support/settings.ts';

export const SHAPE = { flavor: 'small', image: 'debian' };
export const RUNNER_KEY = 'ssh-ed25519 AAAArunner homelab-k8s';

const FLAVORS = [
  { id: 'f0', name: 'tiny', vcpus: 1, ram: 1024, disk: 10 },
  { id: 'f1', name: 'small', vcpus: 2, ram: 2048, disk: 20 },
  { id: 'f2', name: 'large', vcpus: 8, ram: 8192, disk: 40 },
];

/** The cluster lab, with the one node cp. */
export function written(settings: object = {}, openstack: object = {}) {
  const file = JSON.stringify({
    'cluster-name': 'lab',
    'control-planes': [{ name: 'cp', openstack: SHAPE }],
    openstack: { 'external-network': 'public', 'allow-from': '198.51.100.0/24', ...openstack },
    ...settings,
  });
  return { file };
}

export const shaped = (shape: object, node: object = {}) => ({
  'control-planes': [{ name: 'cp', openstack: { ...SHAPE, ...shape }, ...node }],
});

export function optionsOf(settings?: object, openstack?: object): OpenStackOptions {
  const { openstack: options } = derive(settingsOf(written(settings, openstack)));
  if (!options) throw new Error('the settings lack openstack');
  return options;
}

export function inventoryWith(resources: Partial<Inventory> = {}, settings?: object, openstack?: object): Inventory {
  return {
    options: optionsOf(settings, openstack),
    project: 'p1',
    publicKeys: [RUNNER_KEY],
    bootVolumes: new Map(),
    externalNetworks: [{ id: 'ext', name: 'public' }],
    flavors: FLAVORS,
    keyPairs: [],
    serverGroups: [],
    networks: [],
    subnets: [],
    routers: [],
    security_groups: [],
    ports: [],
    floatingips: [],
    servers: [],
    ...resources,
  };
}

export const marked = (id: string, part: string, cluster = 'lab') => ({
  id,
  description: markerFor(cluster, part),
  tags: [tagOf(cluster)],
  admin_state_up: true,
});

export const port = (key: string, more: Partial<Port> = {}): Port => ({
  ...marked(`port-${key}`, key),
  network_id: 'net',
  device_id: `server-${key}`,
  device_owner: 'compute:nova',
  security_groups: [],
  fixed_ips: [{ subnet_id: 'sub', ip_address: '10.20.0.5' }],
  ...more,
});

export const server = (key: string, more: Partial<Server> = {}, cluster = 'lab', imageId = 'i1'): Server => ({
  id: `server-${key}`,
  name: key,
  status: 'ACTIVE',
  updated: '2020-01-01T00:00:00Z',
  tags: [tagOf(cluster)],
  metadata: { ...metadataFor(cluster, { ...SHAPE, key, role: 'worker', user: 'ubuntu' }, imageId) },
  flavor: { ...FLAVORS[1], original_name: 'small' },
  image: {},
  'OS-SRV-USG:launched_at': '2020-01-01T00:00:00',
  ...more,
});

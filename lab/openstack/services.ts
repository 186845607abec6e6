// Where the services listen. recipes/openstack/ puts the same ports into their settings and into the catalog.

export const services = {
  identity: { internal: 5000, public: 13000, root: '/v3' },
  compute: { internal: 8774, public: 13774, root: '/v2.1' },
  network: { internal: 9696, public: 13696, root: '/v2.0' },
  image: { internal: 9292, public: 13292, root: '/v2' },
  volume: { internal: 8776, public: 13776, root: '/v3' },
  placement: { internal: 8778, public: 13778, root: '' },
};

export type Service = keyof typeof services;

export const region = 'RegionOne';
/** Where Nova's driver finds the scenario's process. */
export const hypervisorPort = 13999;

export const publicUrl = (service: Service): string =>
  `https://127.0.0.1:${services[service].public}${services[service].root}`;

export const internalUrl = (service: Service): string =>
  `http://127.0.0.1:${services[service].internal}${services[service].root}`;

import { networkInterfaces } from 'node:os';
import { linkDriver } from '../network/link-plan.ts';
import { byId, type ResourceType } from './resource-type.ts';

/** Read from the kernel, so the list includes the VIP on the node that holds it. */
const liveAddresses = (): { linkName: string; address: string; internal: boolean }[] =>
  Object.entries(networkInterfaces()).flatMap(([linkName, entries = []]) =>
    entries
      .filter(({ family }) => family === 'IPv4')
      .map(({ cidr, internal }) => ({ linkName, address: cidr ?? '', internal })),
  );

export const networkResources: ResourceType[] = [
  {
    type: 'LinkStatuses.net.talos.dev',
    namespace: 'network',
    aliases: ['link', 'links'],
    columns: {
      Alias: '.alias',
      Type: '.type',
      ResourceType: '.kind',
      'Hw Addr': '.hardwareAddr',
      'Link State': '.linkState',
    },
    specs: ({ link: { name, index, mac }, network: { alias } }) => {
      const physical = { type: 'ether', kind: '', hardwareAddr: mac, permanentAddr: mac, driver: linkDriver };
      const loopback = { type: 'loopback', kind: '', hardwareAddr: '00:00:00:00:00:00', permanentAddr: '' };
      return {
        lo: { index: 1, ...loopback, mtu: 65536, operationalState: 'unknown', linkState: true },
        [name]: { alias, index, ...physical, mtu: 1500, operationalState: 'up', linkState: true },
      };
    },
  },
  {
    type: 'AddressStatuses.net.talos.dev',
    namespace: 'network',
    aliases: ['address', 'addresses'],
    columns: { Address: '.address', Link: '.linkName' },
    specs: () =>
      byId(liveAddresses(), ({ linkName, address, internal }) => [
        `${linkName}/${address}`,
        { address, local: address.split('/')[0], linkName, family: 'inet4', scope: internal ? 'host' : 'global' },
      ]),
  },
  {
    type: 'AddressSpecs.net.talos.dev',
    namespace: 'network',
    specs: ({ link: { name: linkName }, network }) =>
      byId(network.sources, (source) => [`${linkName}/${source.address}`, { ...source, linkName }]),
    otherSpecs: {
      'network-config': ({ link: { name: linkName }, network }) =>
        byId(network.sources, (source) => [`${source.layer}/${linkName}/${source.address}`, { ...source, linkName }]),
    },
  },
  {
    type: 'RouteStatuses.net.talos.dev',
    namespace: 'network',
    aliases: ['route', 'routes'],
    columns: { Destination: '.dst', Gateway: '.gateway', Link: '.outLinkName', Metric: '.priority' },
    specs: ({ link, network: { gateway } }) => {
      const route = { family: 'inet4', dst: '', gateway, outLinkName: link.name, table: 'main', priority: 1024 };
      return gateway ? { [`inet4/${gateway}//1024`]: route } : {};
    },
  },
  {
    type: 'NodeAddresses.net.talos.dev',
    namespace: 'network',
    columns: { Addresses: '.addresses' },
    specs: ({ network }) => ({
      default: { addresses: network.addresses.slice(0, 1) },
      current: { addresses: liveAddresses().flatMap(({ address, internal }) => (internal ? [] : [address])) },
    }),
  },
  {
    type: 'HostnameStatuses.net.talos.dev',
    namespace: 'network',
    aliases: ['hostname'],
    columns: { Hostname: '.hostname', Domainname: '.domainname' },
    specs: ({ hostname, fullName }) => ({ hostname: { hostname, domainname: fullName.slice(hostname.length + 1) } }),
  },
];

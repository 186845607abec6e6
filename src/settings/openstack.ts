// OpenStack's options, from all the settings that bear on them.
import { TALOS_PORT } from '../distributions/talos/talosctl.ts';
import { openstackIssues, type OpenStackOptions, type Wish } from '../machines/openstack/vm-spec.ts';
import { familyOf } from '../system/address.ts';
import { issue, type Issue } from '../system/fields.ts';
import type { Listed } from './roster.ts';
import type { Settings } from './schema.ts';

type Given = Partial<Settings>;

export function openstackOf(settings: Given, roster: readonly Listed[]): OpenStackOptions | undefined {
  const { openstack, 'api-vip': vip, 'ssh-user': defaultUser = '' } = settings;
  const wishes = roster.flatMap(({ openstack: shape, name = '', role, user = defaultUser, ...node }): Wish[] =>
    shape ? [{ ...shape, key: name, role, user, address: node['node-ip'] }] : [],
  );
  return (
    openstack && {
      ...{ settings: openstack, wishes, defaultUser, cluster: settings['cluster-name'] ?? '' },
      systemPort: settings.distribution === 'talos' ? TALOS_PORT : undefined,
      vip: vip?.managed && settings.distribution !== 'none' ? vip.address : undefined,
      ingressVip: settings['ingress-vip'] ?? undefined,
      loadBalancerPool: settings['load-balancer-pool'] ?? [],
    }
  );
}

export function serverIssues(settings: Given, roster: readonly Listed[], clusterRanges: readonly string[]): Issue[] {
  const options = openstackOf(settings, roster);
  if (!options) {
    const homeless = roster.find(({ openstack }) => openstack);
    return issue([...(homeless?.path ?? []), 'openstack'], homeless, 'needs the section openstack');
  }
  const paths = new Map(roster.map(({ name, path }) => [name, path]));
  return [
    ...issue(['proxmox'], settings.proxmox, 'cannot stand beside openstack, whose servers have a network of their own'),
    ...issue(['pod-cidr'], clusterRanges.map(familyOf).includes('IPv6'), 'expected IPv4, like openstack.subnet'),
    // A group's members share their faults.
    ...roster.filter(({ member }) => !member).flatMap(nodeIssues),
    ...openstackIssues(options, clusterRanges, ({ key }) => paths.get(key) ?? []),
  ];
}

function nodeIssues({ openstack, name, port, path }: Listed): Issue[] {
  return [
    ...issue(
      path,
      !openstack,
      "needs openstack, with a flavor and an image: other machines cannot reach the servers' network",
    ),
    ...issue(path, openstack && !name, 'needs a name, by which its server is found again'),
    ...issue([...path, 'port'], openstack && port !== 22, "expected 22, where a cloud image's SSH is"),
  ];
}

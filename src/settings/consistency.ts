// Settings that are each valid, and make no sense together. Keys that failed by themselves are simply missing here.
import { addOnIssues, platformOf, type Ground } from '../addons/index.ts';
import { backupIssues } from '../backups/settings.ts';
import { DEFAULT_DATA_DIR } from '../distributions/k3s/paths.ts';
import { parseDocuments, textAt } from '../distributions/talos/documents.ts';
import { proxmoxIssues } from '../machines/proxmox/wishes.ts';
import { contains, familyOf, hostPort, overlap, type Family } from '../system/address.ts';
import { clashes, isDefined } from '../system/collections.ts';
import { messageOf } from '../system/errors.ts';
import { issue, type Issue } from '../system/fields.ts';
import { readPrivateKey } from '../system/ssh/private-key.ts';
import { andList } from '../system/text.ts';
import { serverIssues } from './openstack.ts';
import { groupIssues, proxmoxOf, rosterOf, type Listed } from './roster.ts';
import { LIMITS, type Settings } from './schema.ts';
import { distributionIssues } from './talos.ts';

const DEFAULT_CIDRS = {
  IPv4: { pods: '10.42.0.0/16', services: '10.43.0.0/16' },
  IPv6: { pods: 'fd00:42::/56', services: 'fd00:43::/112' },
};

type Given = Partial<Settings>;

export function cidrsOf(settings: Given): { podCidrs: string[]; serviceCidrs: string[] } {
  const { 'pod-cidr': pods, 'service-cidr': services, 'api-vip': vip } = settings;
  const controlPlanes = rosterOf({ ...settings, workers: [] });
  const telling = vip?.managed ? [vip.address] : controlPlanes.map((node) => node['node-ip'] ?? node.address);
  const allIpv6 = telling.length > 0 && telling.every((address) => familyOf(address) === 'IPv6');
  const families: Family[] = (pods ?? services)?.map(familyOf).filter(isDefined) ?? [allIpv6 ? 'IPv6' : 'IPv4'];
  return {
    podCidrs: pods ?? families.map((family) => DEFAULT_CIDRS[family].pods),
    serviceCidrs: services ?? families.map((family) => DEFAULT_CIDRS[family].services),
  };
}

export function schedulesOnControlPlanes(settings: Given): boolean {
  return settings['schedule-on-control-planes'] ?? settings.distribution !== 'talos';
}

/** The cluster, as far as the add-ons need to know it. */
export function groundOf(settings: Given): Ground {
  const { k3s } = settings;
  const nodes = rosterOf(settings);
  const workers = nodes.filter(({ role }) => role === 'worker');
  const hosts = !schedulesOnControlPlanes(settings) && workers.length > 0 ? workers : nodes;
  const ofServers = { ...k3s?.config, ...k3s?.['control-planes'] };
  const dataDir = ofServers['data-dir'] ?? DEFAULT_DATA_DIR;
  return {
    addresses: nodes.map((node) => node['node-ip'] ?? node.address),
    talos: settings.distribution === 'talos',
    vip: settings['api-vip'] ?? undefined,
    podCidrs: cidrsOf(settings).podCidrs,
    clusterDomain: String(ofServers['cluster-domain'] ?? dnsDomainOfTalos(settings) ?? 'cluster.local'),
    schedulable: hosts.filter(({ taints }) => taints.every(({ effect }) => effect === 'PreferNoSchedule')).length,
    localPathFolder: String(ofServers['default-local-storage-path'] ?? `${String(dataDir)}/storage`),
  };
}

function dnsDomainOfTalos({ talos }: Given): string | undefined {
  return [...(talos?.patches ?? []), ...(talos?.['control-planes'].patches ?? [])]
    .map((patch) => textAt(parseDocuments(patch), 'cluster', 'network', 'dnsDomain'))
    .findLast(isDefined);
}

export function inconsistencies(settings: Given): Issue[] {
  const nodes = rosterOf(settings);
  const ofGroups = groupIssues(settings);
  return [
    ...(ofGroups.length > 0 ? ofGroups : repeatedNodes(nodes)),
    ...vipIssues(settings, nodes),
    ...rangeIssues(settings, nodes),
    ...keyIssues(settings),
    ...distributionIssues(settings, nodes),
    ...backupIssues(settings.backups),
    ...addOnIssues(settings, groundOf(settings)),
    ...(settings.distribution === 'none' ? needsKubernetes(settings) : []),
  ];
}

/** These mean something only once every setting of the machines is at hand. */
export function machineIssues(settings: Given): Issue[] {
  const nodes = rosterOf(settings);
  const proxmox = proxmoxOf(settings, nodes);
  const { podCidrs, serviceCidrs } = cidrsOf(settings);
  const [homeless] = proxmox ? [] : nodes.filter(({ vm }) => vm);
  return [
    ...(proxmox ? proxmoxIssues(proxmox) : []),
    ...issue([...(homeless?.path ?? []), 'proxmox'], homeless, 'needs proxmox.hosts'),
    ...serverIssues(settings, nodes, [...podCidrs, ...serviceCidrs]),
    ...issue(
      ['distribution'],
      settings.distribution === 'none' && !proxmox && !settings.openstack,
      'none makes machines only, so it needs proxmox or openstack',
    ),
  ];
}

function repeatedNodes(nodes: readonly Listed[]): Issue[] {
  const repeats = (what: string, keyOf: (node: Listed) => string | undefined): Issue[] =>
    clashes(nodes, keyOf).flatMap(([key, group]) =>
      group.slice(1).map(({ path }) => ({ path, message: `the ${what} ${key} is listed twice` })),
    );
  return [
    ...(nodes.length > LIMITS.nodes
      ? [{ path: ['workers'], message: `expected at most ${LIMITS.nodes} nodes in all` }]
      : []),
    ...repeats('address', (node) => (node.port === 22 ? node.address : hostPort(node))),
    ...repeats('name', ({ name }) => name),
    ...repeats('node-ip', (node) => node['node-ip']),
  ];
}

function vipIssues(settings: Given, nodes: readonly Listed[]): Issue[] {
  const vip = settings['api-vip'];
  if (!vip?.managed) return [];
  const wrong = (message: string): Issue[] => [{ path: ['api-vip'], message: `${vip.address} ${message}` }];
  if (nodes.some((node) => [node.address, node['node-ip']].includes(vip.address))) {
    return wrong("is a node's address; expected one that no machine has");
  }
  const [primary = ''] = cidrsOf(settings).podCidrs;
  return familyOf(primary) === familyOf(vip.address)
    ? []
    : wrong(`is not of the family of the first pod-cidr, ${primary}`);
}

function rangeIssues(settings: Given, nodes: readonly Listed[]): Issue[] {
  const { podCidrs, serviceCidrs } = cidrsOf(settings);
  const addresses = [settings['api-vip']?.address, ...nodes.map((node) => node['node-ip'] ?? node.address)].filter(
    isDefined,
  );
  const issuesOf = (key: string, cidrs: readonly string[]): Issue[] => {
    const families = new Set(cidrs.map(familyOf));
    const messages = [
      ...(cidrs.length === 0 || families.size < cidrs.length ? ['expected one range, or one of each family'] : []),
      ...cidrs.flatMap((cidr) => {
        const inside = addresses.find((address) => contains(cidr, address));
        return inside ? [`${cidr} holds ${inside}; expected a range that your network does not use`] : [];
      }),
    ];
    return messages.map((message) => ({ path: [key], message }));
  };

  const issues = [...issuesOf('pod-cidr', podCidrs), ...issuesOf('service-cidr', serviceCidrs)];
  if (podCidrs.map(familyOf).join() !== serviceCidrs.map(familyOf).join()) {
    issues.push({
      path: ['service-cidr'],
      message: 'expected the same address families as pod-cidr, in the same order',
    });
  } else if (podCidrs.some((pods) => serviceCidrs.some((services) => overlap(pods, services)))) {
    const key = settings['service-cidr'] ? 'service-cidr' : 'pod-cidr';
    issues.push({
      path: [key],
      message: `the pods' ${podCidrs.join(', ')} and the Services' ${serviceCidrs.join(', ')} overlap`,
    });
  }
  return issues;
}

function needsKubernetes(settings: Given): Issue[] {
  const { addOns } = platformOf(settings, groundOf(settings), [], { confirm: [], timeoutSeconds: 0 });
  const wanted = [...addOns.map(({ name }) => name), ...(settings.hooks?.['after-up'].length ? ['after-up'] : [])];
  return issue(['distribution'], wanted.length > 0, `is none, so there is no Kubernetes for ${andList(wanted)}`);
}

function keyIssues({ 'ssh-private-key': key, 'ssh-key-passphrase': passphrase }: Given): Issue[] {
  try {
    if (key !== undefined) readPrivateKey(key, passphrase);
    return [];
  } catch (error) {
    return [{ path: ['ssh-private-key'], message: messageOf(error) }];
  }
}

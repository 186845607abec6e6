// The setup that a host needs before it joins, and for the add-ons.
import { API_PORT, type HostNeed } from '../../cluster/spec.ts';
import { familyOf } from '../../system/address.ts';
import { sh } from '../../system/shell.ts';
import type { Inspection } from './inspection.ts';
import type { NodeSettings } from './node-settings.ts';

type SetupTask = Pick<HostNeed, 'what' | 'script'>;

interface FirewallRules {
  /** The ports that are open to everybody. */
  readonly open: readonly string[];
  /** The ranges that may reach every port. */
  readonly trusted: readonly string[];
  readonly restricted: readonly { readonly from: string; readonly ports: string; readonly protocol: string }[];
}

export function needsSelinuxPolicy({ readings }: Inspection): boolean {
  return readings.selinuxEnforcing.trim() === '1' && readings.selinuxPolicy === '';
}

/** `subnets` are those of all the cluster's nodes. */
export function setupTasksOf(inspection: Inspection, subnets: readonly string[]): SetupTask[] {
  const { nodeSettings, readings, holds } = inspection;
  const forAddOns = nodeSettings.cluster.hostNeeds.filter((_need, index) => isListed(readings.unmetNeeds, index));
  if (holds === 'data') return forAddOns;

  const rules = firewallRules(nodeSettings, subnets);
  const tasks: SetupTask[] = [];
  const add = (what: string, script: string): number => tasks.push({ what, script });
  // Status 2 means that cloud-init finished, with errors that it could recover from.
  if (readings.cloudInitBusy) add('wait for cloud-init', 'cloud-init status --wait || [ $? = 2 ]');
  if (needsSelinuxPolicy(inspection)) add('install k3s-selinux', selinuxPolicy(readings.osRelease));
  if (readings.firewall.includes('firewalld')) add("open the cluster's ports in firewalld", firewalld(rules));
  if (readings.firewall.includes('ufw')) add("open the cluster's ports in ufw", ufw(rules));
  return [...tasks, ...forAddOns];
}

/** A warning for each of the add-ons' host needs that is set up and still does not work. */
export function brokenNeeds({ nodeSettings, readings }: Inspection): string[] {
  return nodeSettings.cluster.hostNeeds.flatMap(({ otherwise = [] }, index) =>
    isListed(readings.brokenNeeds, index) && !isListed(readings.unmetNeeds, index) ? otherwise : [],
  );
}

function isListed(indexes: string, index: number): boolean {
  return indexes.split('\n').includes(String(index));
}

function selinuxPolicy(osRelease: string): string {
  const release = /^VERSION_ID="?8\b/m.test(osRelease) ? 8 : 9;
  return `cat >/etc/yum.repos.d/rancher-k3s-common.repo <<EOF
[rancher-k3s-common-stable]
name=k3s's SELinux policy
baseurl=https://rpm.rancher.io/k3s/stable/common/centos/${release}/noarch
gpgcheck=1
gpgkey=https://rpm.rancher.io/public.key
EOF
dnf install --assumeyes container-selinux k3s-selinux`;
}

/** etcd, the kubelet and flannel's tunnel are opened to the nodes' subnets only: the tunnel has no authentication. */
function firewallRules({ cluster, node }: NodeSettings, subnets: readonly string[]): FirewallRules {
  const isControlPlane = node.role === 'control-plane';
  const ports = [
    ...(isControlPlane ? [{ ports: '2379-2380', protocol: 'tcp' }] : []),
    { ports: '10250', protocol: 'tcp' },
    { ports: '8472', protocol: 'udp' },
    { ports: '51820-51821', protocol: 'udp' },
  ];
  return {
    open: isControlPlane ? [`${API_PORT}/tcp`] : [],
    trusted: [...cluster.podCidrs, ...cluster.serviceCidrs],
    restricted: subnets.flatMap((from) => ports.map((rule) => ({ from, ...rule }))),
  };
}

function firewalld({ open, trusted, restricted }: FirewallRules): string {
  const changes = [
    ...open.map((port) => [`--add-port=${port}`]),
    ...trusted.map((cidr) => ['--zone=trusted', `--add-source=${cidr}`]),
    ...restricted.map(({ from, ports, protocol }) => {
      const source = `family=${familyOf(from) === 'IPv6' ? 'ipv6' : 'ipv4'} source address=${from}`;
      return [`--add-rich-rule=rule ${source} port port=${ports} protocol=${protocol} accept`];
    }),
  ];
  // Each change is made at runtime and permanently, because a reload would drop other programs' runtime rules.
  return changes.flatMap((change) => [sh`firewall-cmd ${change}`, sh`firewall-cmd --permanent ${change}`]).join('\n');
}

function ufw({ open, trusted, restricted }: FirewallRules): string {
  return [
    ...open.map((port) => `ufw allow ${port}`),
    ...trusted.map((cidr) => sh`ufw allow from ${cidr} to any`),
    ...restricted.map(
      ({ from, ports, protocol }) =>
        sh`ufw allow from ${from} to any port ${ports.replace('-', ':')} proto ${protocol}`,
    ),
  ].join('\n');
}

// What some hosts need before k3s can run on them.
import { API_PORT } from '../../cluster/spec.ts';
import { familyOf } from '../../system/address.ts';
import { sh } from '../../system/shell.ts';
import type { Inspection } from './inspection.ts';

export interface Chore {
  readonly what: string;
  readonly script: string;
}

interface Opening {
  readonly from: string;
  readonly ports: string;
  readonly protocol: string;
}

export function needsSelinuxPolicy({ readings }: Inspection): boolean {
  return readings.selinuxEnforcing.trim() === '1' && readings.selinuxPolicy === '';
}

/** `subnets` are those of all the cluster's nodes. */
export function choresOf(inspection: Inspection, subnets: readonly string[]): Chore[] {
  const { nodeSettings, readings, holds } = inspection;
  const forAddOns = nodeSettings.cluster.hostNeeds.filter((_need, index) => isListed(readings.unmetNeeds, index));
  return [...(holds === 'data' ? [] : beforeJoining(inspection, subnets)), ...forAddOns];
}

/** Needs that have been seen to, and still do not work. */
export function brokenNeeds({ nodeSettings, readings }: Inspection): string[] {
  return nodeSettings.cluster.hostNeeds.flatMap(({ otherwise = [] }, index) =>
    isListed(readings.brokenNeeds, index) && !isListed(readings.unmetNeeds, index) ? otherwise : [],
  );
}

function isListed(indexes: string, index: number): boolean {
  return indexes.split('\n').includes(String(index));
}

function beforeJoining(inspection: Inspection, subnets: readonly string[]): Chore[] {
  const { readings } = inspection;
  const chores: Chore[] = [];
  // Status 2 means that it finished, with errors that it could recover from.
  if (readings.cloudInitBusy) {
    chores.push({ what: 'wait for cloud-init', script: 'cloud-init status --wait || [ $? = 2 ]' });
  }
  if (needsSelinuxPolicy(inspection)) {
    chores.push({ what: 'install k3s-selinux', script: selinuxPolicy(readings.osRelease) });
  }
  if (readings.firewall.includes('firewalld')) {
    chores.push({ what: "open the cluster's ports in firewalld", script: firewalld(inspection, subnets) });
  }
  if (readings.firewall.includes('ufw')) {
    chores.push({ what: "open the cluster's ports in ufw", script: ufw(inspection, subnets) });
  }
  return chores;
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
function openings({ nodeSettings: { node } }: Inspection, subnets: readonly string[]): Opening[] {
  const ports = [
    ...(node.role === 'control-plane' ? [{ ports: '2379-2380', protocol: 'tcp' }] : []),
    { ports: '10250', protocol: 'tcp' },
    { ports: '8472', protocol: 'udp' },
    { ports: '51820-51821', protocol: 'udp' },
  ];
  return subnets.flatMap((from) => ports.map((opening) => ({ from, ...opening })));
}

function firewalld(inspection: Inspection, subnets: readonly string[]): string {
  const { cluster, node } = inspection.nodeSettings;
  const changes = [
    ...(node.role === 'control-plane' ? [[`--add-port=${API_PORT}/tcp`]] : []),
    ...[...cluster.podCidrs, ...cluster.serviceCidrs].map((cidr) => ['--zone=trusted', `--add-source=${cidr}`]),
    ...openings(inspection, subnets).map(({ from, ports, protocol }) => {
      const family = familyOf(from) === 'IPv6' ? 'ipv6' : 'ipv4';
      return [
        `--add-rich-rule=rule family=${family} source address=${from} port port=${ports} protocol=${protocol} accept`,
      ];
    }),
  ];
  // Twice rather than with a reload, which would drop the rules that others have added for now.
  return changes.flatMap((change) => [sh`firewall-cmd ${change}`, sh`firewall-cmd --permanent ${change}`]).join('\n');
}

function ufw(inspection: Inspection, subnets: readonly string[]): string {
  const { cluster, node } = inspection.nodeSettings;
  return [
    ...(node.role === 'control-plane' ? [`ufw allow ${API_PORT}/tcp`] : []),
    ...[...cluster.podCidrs, ...cluster.serviceCidrs].map((cidr) => sh`ufw allow from ${cidr} to any`),
    ...openings(inspection, subnets).map(
      ({ from, ports, protocol }) =>
        sh`ufw allow from ${from} to any port ${ports.replace('-', ':')} proto ${protocol}`,
    ),
  ].join('\n');
}

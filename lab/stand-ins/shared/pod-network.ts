// Replaces flannel with a bridge on each node, and a route to every other node's pods.
import { writeFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { write } from './files.ts';
import type { Kubernetes, KubernetesNode } from './kubernetes.ts';
import { run } from './programs.ts';
import { repeat } from './retry.ts';

interface PodNetwork {
  /** The name of this node. */
  name: string;
  ranges: string[];
  /** Where containerd looks for a network. */
  folder: string;
}

const isIPv6Range = (range: string): boolean => range.includes(':');

async function forwardAndMasquerade(range: string): Promise<void> {
  const [tables, forwarding] = isIPv6Range(range)
    ? ['ip6tables', 'ipv6/conf/all/forwarding']
    : ['iptables', 'ipv4/ip_forward'];
  for (const setting of [forwarding, `bridge/bridge-nf-call-${tables}`]) writeFileSync(`/proc/sys/net/${setting}`, '1');
  const rule = [
    'POSTROUTING',
    '-s',
    range,
    '!',
    '-d',
    range,
    '-m',
    'comment',
    '--comment',
    'flanneld masq',
    '-j',
    'MASQUERADE',
  ];
  await run([tables, '-t', 'nat', '-C', ...rule]).catch(() => run([tables, '-t', 'nat', '-A', ...rule]));
}

function networkConfig(podRanges: string[]): string {
  const ipam = { type: 'host-local', ranges: podRanges.map((subnet) => [{ subnet }]) };
  const plugins = [
    { type: 'bridge', bridge: 'cni0', isDefaultGateway: true, forceAddress: true, hairpinMode: true, ipam },
    { type: 'portmap', capabilities: { portMappings: true } },
  ];
  return JSON.stringify({ name: 'cbr0', cniVersion: '1.0.0', plugins });
}

function routesTo({ spec, status }: KubernetesNode): [range: string, gateway: string][] {
  const addresses = (status.addresses ?? []).filter(({ type }) => type === 'InternalIP').map(({ address }) => address);
  return (spec.podCIDRs ?? []).flatMap((range): [string, string][] => {
    const gateway = addresses.find((address) => isIPv6(address) === isIPv6Range(range));
    return gateway ? [[range, gateway]] : [];
  });
}

export async function startPodNetwork({ name, ranges, folder }: PodNetwork, api: Kubernetes): Promise<void> {
  for (const range of ranges) await forwardAndMasquerade(range);
  const nodes = api.watchNodes();
  const routes = new Map<string, string>();
  let configured = false;
  repeat('Updating the pod network', 300, async () => {
    const podRanges = nodes.get(name)?.spec.podCIDRs;
    if (podRanges && !configured) {
      write(`${folder}/10-flannel.conflist`, networkConfig(podRanges));
      configured = true;
    }
    for (const range of podRanges ?? []) {
      // This node may have been given the range of a deleted node, to which it still has a route.
      if (routes.get(range) !== name) {
        await run(['ip', isIPv6Range(range) ? '-6' : '-4', 'route', 'flush', range, 'proto', 'static']);
      }
      routes.set(range, name);
    }
    for (const [range, gateway] of [...nodes.values()]
      .filter((node) => node.metadata.name !== name)
      .flatMap(routesTo)) {
      if (routes.get(range) !== gateway) {
        await run(['ip', 'route', 'replace', range, 'via', gateway, 'proto', 'static']);
      }
      routes.set(range, gateway);
    }
  });
}

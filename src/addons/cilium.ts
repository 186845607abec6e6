import { API_PORT, type Component } from '../cluster/spec.ts';
import { familyOf } from '../system/address.ts';
import { flag, issue, oneOf, section } from '../system/fields.ts';
import { chartKeys, release, type Kind, type SettingsOf } from './kind.ts';

const CHART = { repository: 'https://helm.cilium.io', name: 'cilium', version: '1.20.0' };
// Every k3s node, server or agent, leads to the API on this port of its loopback.
const LOCAL_API = { k8sServiceHost: '127.0.0.1', k8sServicePort: 6444 };

const KUBE_PRISM = { k8sServiceHost: 'localhost', k8sServicePort: 7445 };
// Talos mounts the cgroups itself, and lets no pod load a module.
const ON_TALOS = {
  ipam: { mode: 'kubernetes' },
  cgroup: { autoMount: { enabled: false }, hostRoot: '/sys/fs/cgroup' },
  securityContext: {
    capabilities: {
      ciliumAgent:
        'CHOWN KILL NET_ADMIN NET_RAW IPC_LOCK SYS_ADMIN SYS_RESOURCE DAC_OVERRIDE FOWNER SETGID SETUID'.split(' '),
      cleanCiliumState: ['NET_ADMIN', 'SYS_ADMIN', 'SYS_RESOURCE'],
    },
  },
};

export const ciliumInputs = {
  cni: oneOf(['flannel', 'cilium', 'none'])
    .prefault('flannel')
    .describe('The pod network: flannel, cilium, or none to bring your own.'),
};

export const ciliumKeys = {
  cilium: section({
    hubble: flag.prefault(false).describe("Also install Hubble's relay and UI."),
    'replace-kube-proxy': flag.prefault(false).describe('Let Cilium serve Services, and turn kube-proxy off.'),
    ...chartKeys(CHART),
  })
    .optional()
    .describe('Settings for cni: cilium.'),
};

export const cilium: Kind<SettingsOf<typeof ciliumInputs & typeof ciliumKeys>> = {
  issues: ({ cni, cilium: given }) =>
    issue(['cilium'], given && cni && cni !== 'cilium', `needs cni: cilium, but cni is ${cni ?? ''}`),

  define({ cni, cilium: given }, { podCidrs, addresses, vip, talos }) {
    if (cni !== 'cilium') return [];
    const [v4, v6] = (['IPv4', 'IPv6'] as const).map((family) => podCidrs.find((cidr) => familyOf(cidr) === family));
    const withoutProxy = given?.['replace-kube-proxy'] ?? false;
    const values = {
      // Its own default, 10.0.0.0/8, overlaps many home networks.
      ipam: {
        operator: { ...(v4 && { clusterPoolIPv4PodCIDRList: [v4] }), ...(v6 && { clusterPoolIPv6PodCIDRList: [v6] }) },
      },
      ipv4: { enabled: v4 !== undefined },
      ipv6: { enabled: v6 !== undefined },
      // Two operators never share a node.
      operator: { replicas: Math.min(2, addresses.length) },
      kubeProxyReplacement: withoutProxy,
      // Without kube-proxy, nothing leads to the API's Service address until Cilium itself runs.
      ...(withoutProxy && (vip ? { k8sServiceHost: vip.address, k8sServicePort: API_PORT } : LOCAL_API)),
      ...(given?.hubble && { hubble: { enabled: true, relay: { enabled: true }, ui: { enabled: true } } }),
    };
    const own = talos ? { ...values, ...ON_TALOS, ...(withoutProxy && KUBE_PRISM) } : values;
    const replaces: Component[] = withoutProxy ? ['kube-proxy'] : [];
    return [
      {
        name: 'cilium',
        keys: [],
        replaces,
        minorSteps: 'both ways',
        stages: [[release({ name: 'cilium', namespace: 'kube-system' }, CHART, given ?? {}, own)]],
      },
    ];
  },
};

import semver from 'semver';
import { z } from 'zod';
import type { KubernetesApi } from '../cluster/api/kubernetes.ts';
import { idOf } from '../cluster/api/objects.ts';
import { chartVersionOf, listReleases, releaseReference } from '../cluster/api/releases.ts';
import type { AddOn } from '../cluster/platform/add-on.ts';
import { readInventory } from '../cluster/platform/inventory.ts';
import { API_PORT, type Component } from '../cluster/spec.ts';
import type { AddOnDefinition } from '../definitions/add-on.ts';
import type { SettingsOf } from '../definitions/entry.ts';
import { familyOf } from '../system/address.ts';
import { flag, issue, oneOf, section } from '../system/fields.ts';
import { daysUntil, expiryIn } from '../system/text.ts';
import { certificatesIn } from '../system/tls.ts';
import { chartKeys, mergeValues, release } from './parts.ts';

const CHART = { repository: 'https://helm.cilium.io', name: 'cilium', version: '1.20.0' };
const PLACE = { name: 'cilium', namespace: 'kube-system' };
const DEFAULT_IPV6_NODE_MASK = 120;
const MAX_IPV6_NODE_BITS = 16;
const WARNING_DAYS = 30;
// Helm's own certificates last a year. Charts before 1.19 cannot use the CronJob: they make the first certificates in a
// hook, which Helm runs only after the relay that needs them is ready.
const RENEWAL = { since: '1.19.0', values: { hubble: { tls: { auto: { method: 'cronJob' } } } } };

// For an operating system that mounts the cgroups itself, and lets no pod load a kernel module.
const OPERATING_SYSTEM_VALUES = {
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

const keys = {
  inputs: {
    cni: oneOf(['flannel', 'cilium', 'none'])
      .prefault('flannel')
      .describe('The pod network: flannel, cilium, or none to bring your own.'),
  },
  file: {
    cilium: section({
      hubble: flag.prefault(false).describe("Also install Hubble's relay and UI."),
      'replace-kube-proxy': flag
        .optional()
        .describe(
          "Let Cilium serve Services, and turn kube-proxy off. Default: false, unless k3s's disable-kube-proxy is set.",
        ),
      ...chartKeys(CHART),
    })
      .optional()
      .describe('Settings for cni: cilium.'),
  },
};

const userIpv6Pools = z.object({
  ipam: z.object({ operator: z.object({ clusterPoolIPv6PodCIDRList: z.array(z.string()) }) }),
});
const userRelay = z.object({ hubble: z.object({ relay: z.object({ enabled: z.literal(true) }) }) });

/**
 * The operator refuses to divide an IPv6 pool into more than 2^16 node ranges. The chart's default mask is kept
 * wherever it fits, because running nodes already have ranges of that size.
 */
function ipv6NodeMask(pools: readonly string[]): object {
  const longest = Math.min(...pools.map((pool) => Number(pool.split('/')[1]) + MAX_IPV6_NODE_BITS));
  return longest < DEFAULT_IPV6_NODE_MASK ? { clusterPoolIPv6MaskSize: longest } : {};
}

/** The chart version that the plan keeps when the settings name none. */
async function installedVersion(api: KubernetesApi): Promise<string | undefined> {
  const id = idOf(releaseReference(PLACE));
  const entry = (await readInventory(api)).flatMap(({ entries }) => entries).find((one) => idOf(one.reference) === id);
  if (entry) return entry.version;
  const live = (await listReleases(api)).get(id);
  return live && live.status !== 'uninstalled' ? chartVersionOf(api, live) : undefined;
}

/** The CronJob renews Hubble's certificates, but not their CA, which lasts three years. */
async function expiringHubbleCertificate(api: KubernetesApi): Promise<string[]> {
  const secret = await api.find<{ data?: Record<string, string> }>(
    '/api/v1/namespaces/kube-system/secrets/hubble-server-certs',
  );
  const pem = ['tls.crt', 'ca.crt'].map((key) => atob(secret?.data?.[key] ?? '')).join('\n');
  const days = Math.min(...certificatesIn(pem).map(({ validTo }) => daysUntil(validTo)));
  if (days >= WARNING_DAYS) return [];
  const advice = (await api.find('/apis/batch/v1/namespaces/kube-system/cronjobs/hubble-generate-certs'))
    ? 'In kube-system, delete the Secret cilium-ca, and create a Job from the CronJob hubble-generate-certs.'
    : `To have it renewed, set cilium.version to ${RENEWAL.since} or later, and leave hubble.tls.auto.method unset.`;
  return [`Hubble's certificate ${expiryIn(days)}. ${advice}`];
}

export type CiliumSettings = SettingsOf<typeof keys>;

export const cilium: AddOnDefinition<typeof keys> = {
  keys,
  installsFirst: 'cilium',

  impliedSettings({ cni, cilium: given = { hubble: false, values: {} } }, { shared }) {
    const isUndecided = given['replace-kube-proxy'] === undefined && !('kubeProxyReplacement' in given.values);
    const replacesProxy = cni === 'cilium' && isUndecided && shared?.enabled('disable-kube-proxy');
    return replacesProxy ? { cilium: { ...given, 'replace-kube-proxy': true } } : {};
  },

  *issues({ cni, cilium: given }) {
    if (given && cni && cni !== 'cilium') yield issue(['cilium'], `needs cni: cilium, but cni is ${cni}`);
  },

  define({ cni, cilium: given }, { podCidrs, addresses, vip, distribution, clusterDomain }) {
    if (cni !== 'cilium') return [];
    const [v4, v6] = (['IPv4', 'IPv6'] as const).map((family) => podCidrs.find((cidr) => familyOf(cidr) === family));
    const withoutProxy = given?.['replace-kube-proxy'] ?? false;
    const { host = v6 && podCidrs[0] === v6 ? '::1' : '127.0.0.1', port, isPreferredToVip } = distribution.localApi;
    const server = vip && !isPreferredToVip ? { host: vip.address, port: API_PORT } : { host, port };
    const v6Pools = userIpv6Pools.safeParse(given?.values).data?.ipam.operator.clusterPoolIPv6PodCIDRList;
    const hasRelay = given?.hubble === true || userRelay.safeParse(given?.values).success;
    const hubble = {
      enabled: true,
      relay: { enabled: true, rollOutPods: true },
      ui: { enabled: given?.hubble === true, rollOutPods: true },
      peerService: { clusterDomain },
    };
    const values = {
      // Cilium's default, 10.0.0.0/8, overlaps many home networks.
      ipam: {
        operator: {
          ...(v4 && { clusterPoolIPv4PodCIDRList: [v4] }),
          ...(v6 && { clusterPoolIPv6PodCIDRList: [v6], ...ipv6NodeMask(v6Pools ?? [v6]) }),
        },
      },
      ipv4: { enabled: v4 !== undefined },
      ipv6: { enabled: v6 !== undefined },
      // Cilium's pods read their ConfigMaps only as they start, so a change of values must replace them.
      rollOutCiliumPods: true,
      envoy: { rollOutPods: true },
      // The operator's replicas must run on different nodes.
      operator: { replicas: Math.min(2, addresses.length), rollOutPods: true },
      kubeProxyReplacement: withoutProxy,
      // Without kube-proxy, the API's Service address does not work until Cilium runs.
      ...(withoutProxy && { k8sServiceHost: server.host, k8sServicePort: server.port }),
      ...(hasRelay && { hubble }),
    };
    const defaults = distribution.isOperatingSystem ? { ...values, ...OPERATING_SYSTEM_VALUES } : values;
    const stagesAt = (version = CHART.version): AddOn['stages'] => {
      const renews = hasRelay && semver.satisfies(version, `>=${RENEWAL.since}`);
      return [[release(PLACE, CHART, given ?? {}, renews ? mergeValues(defaults, RENEWAL.values) : defaults)]];
    };
    const replaces: Component[] = withoutProxy ? ['kube-proxy'] : [];
    return [
      {
        name: 'cilium',
        keys: [],
        replaces,
        minorSteps: 'both ways',
        overdue: hasRelay ? expiringHubbleCertificate : undefined,
        stages: stagesAt(given?.version),
        stagesIn: async (api) => stagesAt(given?.version ?? (await installedVersion(api))),
      },
    ];
  },
};

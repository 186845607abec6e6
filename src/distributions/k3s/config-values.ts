// The values that k3s accepts for the keys of its config.yaml. It exits on any other.
import { isIP } from 'node:net';
import { itemsIn } from '../../definitions/node-config.ts';
import { orList } from '../../system/text.ts';
import { argumentProblems, componentOf } from './component-args.ts';
import { words } from './keys.ts';

interface ValueType {
  readonly expected: string;
  readonly accepts: (text: string) => boolean;
}

const pattern = (regex: RegExp, expected: string): ValueType => ({ expected, accepts: (text) => regex.test(text) });
const choice = (...choices: string[]): ValueType => ({
  expected: orList(choices),
  accepts: (text) => choices.includes(text),
});

const portRange: ValueType = {
  expected: 'a range of ports such as 30000-32767',
  accepts(text) {
    const [, first, sign, second = first] = /^(\d+)(?:([-+])(\d+))?$/.exec(text) ?? [];
    const last = Number(second) + (sign === '+' ? Number(first) : 0);
    return Number(first) <= last && last <= 65535;
  },
};

const TYPES: readonly (readonly [ValueType, keys: string])[] = [
  [
    pattern(/^(true|false|[tf01])$/i, 'true or false'),
    `alsologtostderr debug disable-apiserver-lb disable-cloud-controller disable-controller-manager
     disable-default-registry-endpoint disable-helm-controller disable-kube-proxy disable-network-policy
     disable-scheduler docker embedded-registry enable-pprof etcd-disable-snapshots etcd-expose-metrics etcd-s3
     etcd-s3-insecure etcd-s3-skip-ssl-verify etcd-snapshot-compress flannel-external-ip flannel-ipv6-masq
     nonroot-devices prefer-bundled-bin protect-kernel-defaults secrets-encryption selinux supervisor-metrics
     tls-san-security`,
  ],
  [
    pattern(/^[-+]?\d+$/, 'a whole number'),
    'advertise-port etcd-s3-retention etcd-snapshot-retention lb-server-port v',
  ],
  [
    pattern(/^(0|([\d.]+(ns|us|µs|ms|s|m|h))+)$/, 'a time with its unit, such as 90s or 5m'),
    'etcd-s3-timeout etcd-snapshot-reconcile-interval',
  ],
  [{ expected: 'an IP address', accepts: (text) => isIP(text) > 0 }, 'advertise-address bind-address'],
  [
    { expected: 'IP addresses', accepts: (text) => itemsIn(text).every((item) => isIP(item) > 0) },
    'cluster-dns node-external-ip',
  ],
  [pattern(/^[\w-]+(\.[\w-]+)*\.?$/, 'a DNS name such as cluster.local'), 'cluster-domain'],
  [pattern(/^\/+[^/]/, 'an absolute path below /'), 'default-local-storage-path'],
  [pattern(/^(?!\w+:\/\/)\S+$/, "a registry's host, without https://"), 'system-default-registry'],
  [choice('vxlan', 'host-gw', 'wireguard-native', 'tailscale', 'none'), 'flannel-backend'],
  [choice('agent', 'cluster', 'pod', 'disabled'), 'egress-selector-mode'],
  [choice('aescbc', 'secretbox'), 'secrets-encryption-provider'],
  [portRange, 'service-node-port-range'],
];

const TYPE_OF_KEY = new Map(TYPES.flatMap(([type, keys]) => words(keys).map((key) => [key, type] as const)));

export function valueProblems(key: string, texts: readonly string[]): string[] {
  const component = componentOf(key);
  if (component) return argumentProblems(component, texts);
  const type = TYPE_OF_KEY.get(key);
  return type && texts.some((text) => text !== '' && !type.accepts(text)) ? [`expected ${type.expected}`] : [];
}

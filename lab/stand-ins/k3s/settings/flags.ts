// The flags of k3s, and what the stand-in does with each.

export type Role = 'server' | 'agent';

export interface Flag {
  name: string;
  kind: 'text' | 'list' | 'switch' | 'integer' | 'duration';
  /** `harmless` flags control something that the lab cannot observe; `missing` ones are fatal. */
  support: 'implemented' | 'harmless' | 'missing';
}

const kindOfSuffix: Partial<Record<string, Flag['kind']>> = {
  '*': 'list',
  '?': 'switch',
  '#': 'integer',
  '~': 'duration',
};

function flags(support: Flag['support'], names: string): Flag[] {
  return names
    .trim()
    .split(/\s+/)
    .map((name) => ({
      name: name.replace(/[*?#~]$/, ''),
      kind: kindOfSuffix[name.slice(-1)] ?? 'text',
      support,
    }));
}

const everyNode = [
  ...flags(
    'implemented',
    `config token token-file server data-dir node-name node-ip* node-label* node-taint* flannel-iface kubelet-arg*
     kube-proxy-arg* private-registry pause-image resolv-conf protect-kernel-defaults? lb-server-port`,
  ),
  ...flags(
    'harmless',
    `debug? v vmodule alsologtostderr? prefer-bundled-bin? selinux? enable-pprof? nonroot-devices?
     disable-default-registry-endpoint? image-credential-provider-bin-dir image-credential-provider-config`,
  ),
  ...flags(
    'missing',
    `log bind-address with-node-id? docker? container-runtime-endpoint default-runtime image-service-endpoint
     snapshotter airgap-extra-registry* node-external-ip* node-internal-dns* node-external-dns* flannel-conf
     flannel-cni-conf vpn-auth vpn-auth-file rootless?`,
  ),
];

const serverOnly = [
  ...flags(
    'implemented',
    `cluster-init? agent-token agent-token-file tls-san* advertise-address cluster-cidr* service-cidr* cluster-dns*
     cluster-domain service-node-port-range flannel-backend write-kubeconfig write-kubeconfig-mode secrets-encryption?
     secrets-encryption-provider disable* disable-scheduler? disable-kube-proxy? disable-cloud-controller?
     disable-helm-controller? etcd-expose-metrics? etcd-arg* kube-apiserver-arg* kube-scheduler-arg*
     kube-controller-manager-arg* cluster-reset? cluster-reset-restore-path disable-network-policy?`,
  ),
  ...flags(
    'harmless',
    `tls-san-security? flannel-ipv6-masq? flannel-external-ip? egress-selector-mode servicelb-namespace helm-job-image
     default-local-storage-path embedded-registry? supervisor-metrics?
     kube-cloud-controller-manager-arg* kube-cloud-controller-arg* etcd-disable-snapshots? etcd-snapshot-name
     etcd-snapshot-schedule-cron etcd-snapshot-reconcile-interval~ etcd-snapshot-retention# etcd-snapshot-dir
     etcd-snapshot-compress? etcd-s3? etcd-s3-endpoint etcd-s3-endpoint-ca etcd-s3-skip-ssl-verify? etcd-s3-access-key
     etcd-s3-secret-key etcd-s3-session-token etcd-s3-bucket etcd-s3-bucket-lookup-type etcd-s3-region etcd-s3-folder
     etcd-s3-retention# etcd-s3-proxy etcd-s3-config-secret etcd-s3-insecure? etcd-s3-timeout~`,
  ),
  ...flags(
    'missing',
    `https-listen-port supervisor-port apiserver-port apiserver-bind-address advertise-port write-kubeconfig-group
     datastore-endpoint datastore-cafile datastore-certfile datastore-keyfile
     kine-tls? disable-apiserver? disable-controller-manager? disable-etcd? disable-agent? system-default-registry
     kube-controller-arg*`,
  ),
];

const agentOnly = flags('missing', 'disable-apiserver-lb?');

const shortNames: Partial<Record<string, string>> = {
  c: 'config',
  d: 'data-dir',
  i: 'node-ip',
  l: 'log',
  o: 'write-kubeconfig',
  s: 'server',
  t: 'token',
};

export function findFlag(role: Role, name: string): Flag | undefined {
  const known = [...everyNode, ...(role === 'server' ? serverOnly : agentOnly)];
  return known.find((flag) => flag.name === (shortNames[name] ?? name));
}

const namedAfterTheirFlag = `token token-file agent-token agent-token-file cluster-init cluster-reset data-dir node-name
  resolv-conf lb-server-port debug selinux datastore-endpoint datastore-cafile datastore-certfile datastore-keyfile
  system-default-registry vpn-auth vpn-auth-file`.split(/\s+/);

export const flagOfVariable: Record<string, string> = {
  K3S_URL: 'server',
  K3S_KUBECONFIG_OUTPUT: 'write-kubeconfig',
  K3S_KUBECONFIG_MODE: 'write-kubeconfig-mode',
  K3S_KUBECONFIG_GROUP: 'write-kubeconfig-group',
  ...Object.fromEntries(namedAfterTheirFlag.map((name) => [`K3S_${name.toUpperCase().replaceAll('-', '_')}`, name])),
};

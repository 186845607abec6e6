// The keys of k3s's config.yaml, from its pkg/cli/cmds/server.go and agent.go.

export const words = (text: string): string[] => text.trim().split(/\s+/);

export const AGENT_KEYS = words(`
  airgap-extra-registry alsologtostderr bind-address container-runtime-endpoint data-dir debug default-runtime
  disable-apiserver-lb disable-default-registry-endpoint docker enable-pprof flannel-cni-conf flannel-conf
  image-credential-provider-bin-dir image-credential-provider-config image-service-endpoint kube-proxy-arg kubelet-arg
  l lb-server-port log node-external-dns node-external-ip node-internal-dns nonroot-devices pause-image
  prefer-bundled-bin protect-kernel-defaults resolv-conf selinux snapshotter v vmodule vpn-auth vpn-auth-file`);

/** All servers must have the same value for these. Otherwise they refuse to join, or revert each other's changes. */
export const SHARED_SERVER_KEYS = words(`
  cluster-dns cluster-domain disable disable-cloud-controller disable-helm-controller disable-kube-proxy
  disable-network-policy egress-selector-mode embedded-registry flannel-backend flannel-external-ip flannel-ipv6-masq
  secrets-encryption secrets-encryption-provider supervisor-metrics`);

export const SERVER_ONLY_KEYS = [
  ...SHARED_SERVER_KEYS,
  ...words(`
    advertise-address advertise-port apiserver-bind-address default-local-storage-path disable-controller-manager
    disable-scheduler etcd-arg etcd-disable-snapshots etcd-expose-metrics etcd-s3 etcd-s3-access-key etcd-s3-bucket
    etcd-s3-bucket-lookup-type etcd-s3-config-secret etcd-s3-endpoint etcd-s3-endpoint-ca etcd-s3-folder
    etcd-s3-insecure etcd-s3-proxy etcd-s3-region etcd-s3-retention etcd-s3-secret-key etcd-s3-session-token
    etcd-s3-skip-ssl-verify etcd-s3-timeout etcd-snapshot-compress etcd-snapshot-dir etcd-snapshot-name
    etcd-snapshot-reconcile-interval etcd-snapshot-retention etcd-snapshot-schedule-cron helm-controller-arg
    helm-job-image kube-apiserver-arg kube-cloud-controller-arg kube-cloud-controller-manager-arg kube-controller-arg
    kube-controller-manager-arg kube-scheduler-arg service-node-port-range servicelb-namespace system-default-registry
    tls-san-security write-kubeconfig-group write-kubeconfig-mode`),
];

/** The names that `disable` takes, besides those of the user's own manifests. */
export const PACKAGED_COMPONENTS = words(
  'ccm coredns gateway-api-crd local-storage metrics-server rolebindings runtimes servicelb traefik',
);

export const SECRET_KEYS = words('etcd-s3-access-key etcd-s3-secret-key etcd-s3-session-token vpn-auth');

const ownedAs = (advice: string, keys: string): [string, string][] => words(keys).map((key) => [key, advice]);

/** Keys that this tool sets or relies on, each with what to do instead. */
export const OWNED_KEYS: ReadonlyMap<string, string> = new Map([
  ...ownedAs('use k3s-token', 'token t token-file'),
  ...ownedAs('the agent token is generated', 'agent-token agent-token-file'),
  ...ownedAs(
    'founding and joining are planned on each run',
    'server s cluster-init cluster-reset cluster-reset-restore-path',
  ),
  ...ownedAs("use the node's name", 'node-name with-node-id'),
  ...ownedAs("use the node's node-ip", 'node-ip i'),
  ...ownedAs("use the node's interface", 'flannel-iface'),
  ...ownedAs("use the node's labels", 'node-label'),
  ...ownedAs("use the node's taints", 'node-taint'),
  ...ownedAs('use api-names', 'tls-san'),
  ...ownedAs('use pod-cidr', 'cluster-cidr'),
  ...ownedAs('use service-cidr', 'service-cidr'),
  ...ownedAs('use k3s.registries', 'private-registry'),
  ...ownedAs('write it as data-dir', 'd'),
  ...ownedAs('the API is on port 6443', 'https-listen-port supervisor-port apiserver-port'),
  ...ownedAs("the files stay at k3s's own paths", 'config c write-kubeconfig o'),
  ...ownedAs(
    'every control plane runs embedded etcd, the API server and a kubelet, as root',
    'datastore-endpoint datastore-cafile datastore-certfile datastore-keyfile kine-tls disable-etcd disable-apiserver disable-agent rootless',
  ),
]);

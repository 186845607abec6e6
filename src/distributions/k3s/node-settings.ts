import { s3PlaceOf, type BackupSettings } from '../../backups/settings.ts';
import { keyOf, type ClusterSpec, type NodeSpec } from '../../cluster/spec.ts';
import { familyOf } from '../../system/address.ts';
import { SERVER_ONLY_KEYS } from './keys.ts';
import { DEFAULT_DATA_DIR } from './paths.ts';
import { mergeConfigs, type K3sConfig, type K3sSettings } from './settings.ts';

export interface K3sOptions {
  readonly settings: K3sSettings;
  /** Each node's own keys of config.yaml, under `keyOf(node)`. */
  readonly nodeConfigs: ReadonlyMap<string, K3sConfig>;
  readonly token: string | undefined;
  /** Whether nodes may install packages from k3s's own repository. */
  readonly online: boolean;
  /** They also apply to the etcd snapshots that k3s takes by itself. */
  readonly backups: BackupSettings | undefined;
}

/** All that the settings say about one node. */
export interface NodeSettings {
  readonly cluster: ClusterSpec;
  readonly node: NodeSpec;
  readonly options: K3sOptions;
  /** The user's own keys, over the defaults that they may override. */
  readonly config: K3sConfig;
  readonly dataDir: string;
}

export function nodeSettingsOf(cluster: ClusterSpec, options: K3sOptions, node: NodeSpec): NodeSettings {
  const { settings, nodeConfigs } = options;
  const own = nodeConfigs.get(keyOf(node)) ?? {};
  const config =
    node.role === 'control-plane'
      ? mergeConfigs(
          serverDefaults(cluster),
          snapshotConfig(options.backups),
          settings.config,
          settings['control-planes'],
          own,
          disabledComponents(cluster),
        )
      : mergeConfigs(withoutServerKeys(settings.config), settings.workers, own);
  return { cluster, node, options, config, dataDir: String(config['data-dir'] ?? DEFAULT_DATA_DIR) };
}

function serverDefaults({ podCidrs, cni }: ClusterSpec): K3sConfig {
  // Pods with private IPv6 addresses reach the outside only through NAT.
  const privateIpv6 = podCidrs.some((cidr) => familyOf(cidr) === 'IPv6' && /^f[cd]/.test(cidr));
  return privateIpv6 && cni === 'flannel' ? { 'flannel-ipv6-masq': true } : {};
}

function snapshotConfig(backups: BackupSettings = {}): K3sConfig {
  const { schedule, keep } = backups;
  const s3 = s3PlaceOf(backups);
  return {
    ...(schedule !== undefined && { 'etcd-snapshot-schedule-cron': schedule }),
    ...(keep !== undefined && { 'etcd-snapshot-retention': keep }),
    ...(s3 && {
      'etcd-s3': true,
      'etcd-s3-bucket': s3.bucket,
      'etcd-s3-folder': `${s3.prefix}k3s`,
      'etcd-s3-region': s3.region,
      'etcd-s3-access-key': s3['access-key'],
      'etcd-s3-secret-key': s3['secret-key'],
      ...(s3.endpoint && { 'etcd-s3-endpoint': s3.endpoint.host }),
      ...(s3.endpoint?.protocol === 'http:' && { 'etcd-s3-insecure': true }),
      // k3s takes the certificate itself in base64, in place of a file's path.
      ...(s3.ca && { 'etcd-s3-endpoint-ca': Buffer.from(s3.ca).toString('base64') }),
    }),
  };
}

function disabledComponents({ cni, disabled }: ClusterSpec): K3sConfig {
  const packaged = disabled.filter((component) => component !== 'kube-proxy' && component !== 'cloud-controller');
  return {
    ...(cni !== 'flannel' && { 'flannel-backend': 'none', 'disable-network-policy': true }),
    ...(disabled.includes('kube-proxy') && { 'disable-kube-proxy': true }),
    ...(disabled.includes('cloud-controller') && { 'disable-cloud-controller': true }),
    ...(packaged.length > 0 && { disable: packaged }),
  };
}

// An agent may refuse to start on a server's key, and some of them are secrets that a worker has no use for.
function withoutServerKeys(config: K3sConfig): K3sConfig {
  return Object.fromEntries(Object.entries(config).filter(([key]) => !SERVER_ONLY_KEYS.includes(key)));
}

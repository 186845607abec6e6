// Upstream's own paths, so that k3s's documentation applies to these nodes.
import type { Role } from '../../cluster/spec.ts';

export const BINARY = '/usr/local/bin/k3s';
export const KILLALL = '/usr/local/bin/k3s-killall.sh';
export const CONFIG = '/etc/rancher/k3s/config.yaml';
export const DROP_INS = '/etc/rancher/k3s/config.yaml.d';
export const REGISTRIES = '/etc/rancher/k3s/registries.yaml';
export const KUBECONFIG = '/etc/rancher/k3s/k3s.yaml';
export const DEFAULT_DATA_DIR = '/var/lib/rancher/k3s';

/** The server and tokens to join with. k3s needs them only to join, so a change needs no restart. */
export const JOIN = `${DROP_INS}/50-homelab-k8s-join.yaml`;

// This tool's own records are inside k3s's folder, so that any uninstall script removes them too.
export const RECORDS = '/etc/rancher/k3s/homelab-k8s';
export const MARKER = `${RECORDS}/node.json`;
export const HOOKS_DONE = `${RECORDS}/hooks`;
export const DELIVERED_BINARY = `${RECORDS}/binary`;
export const RESTORE_MARK = `${RECORDS}/restore.json`;
export const DELIVERED_IMAGES = `${RECORDS}/images`;

/** The digest of the files that the running service started with. */
export const STARTED_WITH = '/run/homelab-k8s.started-with';

export const serviceOf = (role: Role): string => (role === 'control-plane' ? 'k3s' : 'k3s-agent');
export const unitOf = (role: Role): string => `/etc/systemd/system/${serviceOf(role)}.service`;
export const environmentOf = (role: Role): string => `${unitOf(role)}.env`;
/** Keeps the service from restarting. A reboot clears it, and then the service is disabled as well. */
export const holdOf = (role: Role): string => `/run/systemd/system/${serviceOf(role)}.service.d/homelab-k8s-hold.conf`;
export const uninstallerOf = (role: Role): string => `/usr/local/bin/${serviceOf(role)}-uninstall.sh`;

export const manifestOf = (dataDir: string, name: string): string =>
  `${dataDir}/server/manifests/homelab-k8s-${name}.yaml`;
export const imagesOf = (dataDir: string): string => `${dataDir}/agent/images/k3s-airgap-images.tar.zst`;

/** The first line of every file that this tool writes. The tool recognises its own files by this line. */
export const HEADER = '# Written by homelab-k8s. The next run undoes changes made here.';

// Reads everything that the planner needs from a host, in one round trip. It writes nothing on the host.
import { randomUUID } from 'node:crypto';
import { API_PORT, ROLES } from '../../cluster/spec.ts';
import { quote, sh } from '../../system/shell.ts';
import type { NodeSettings } from './node-settings.ts';
import * as paths from './paths.ts';
import type { NodeFile, NodeFiles } from './render.ts';
import { digestCommand } from './unit.ts';

/** Each reading is a shell command. One that fails reads as empty. */
function readingsFor({ cluster: { vip, hostNeeds, volumeFolders }, node: { role } }: NodeSettings): Readings {
  return {
    ...READINGS,
    service: `systemctl show -p ActiveState -p SubState -p UnitFileState ${paths.serviceOf(role)}.service`,
    filesDigest: digestCommand(role),
    dropIns: `ls -d ${paths.DROP_INS}/*.y*ml ${paths.unitOf(role)}.d/*.conf`,
    diskUse: sh`timeout 10 df --local --output=pcent,target / /var/log /var/lib/kubelet "$data" "$data/storage" ${volumeFolders}`,
    unmetNeeds: failing(hostNeeds.map(({ met }) => met)),
    brokenNeeds: failing(hostNeeds.map(({ works = 'true' }) => works)),
    vipAnswers: vip?.managed && role === 'control-plane' ? vipCheck(vip.address) : 'true',
  };
}

type NodeReading = 'service' | 'filesDigest' | 'dropIns' | 'diskUse' | 'unmetNeeds' | 'brokenNeeds' | 'vipAnswers';

/** Prints the index of each condition that does not hold. */
function failing(conditions: readonly string[]): string {
  return conditions.map((condition, index) => `{ ${condition}; } >/dev/null || echo ${index}`).join('\n') || 'true';
}

/** The credentials for a control plane's API server and etcd. */
const CREDENTIALS = {
  kubeconfig: `cat ${paths.KUBECONFIG}`,
  authority: 'cat "$data/server/tls/server-ca.crt" || cat "$data/agent/server-ca.crt"',
  etcdCa: 'cat "$data/server/tls/etcd/server-ca.crt"',
  etcdCert: 'cat "$data/server/tls/etcd/client.crt"',
  etcdKey: 'cat "$data/server/tls/etcd/client.key"',
};

const READINGS = {
  ...CREDENTIALS,
  time: 'date +%s',
  bootTime: "sed -n 's/^btime //p' /proc/stat",
  hostName: 'uname -n',
  machine: 'uname -m',
  machineId: 'cat /etc/machine-id',
  osRelease: 'cat /etc/os-release',
  systemd: 'ls -d /run/systemd/system',
  links: 'ip -json address',
  defaultRoutes: 'ip route show default; ip -6 route show default',
  sshConnection: 'echo "$SSH_CONNECTION"',
  listeners: 'ss -Hltnp',
  freeKib:
    'folder=$data; until [ -d "$folder" ]; do folder=$(dirname "$folder"); done; timeout 10 df -k --output=avail "$folder"',
  cgroupsV2: 'cat /sys/fs/cgroup/cgroup.controllers',
  cgroupsV1: 'ls /sys/fs/cgroup',
  // A container has no modules of its own, and cannot tell which its host has.
  missingModules:
    '[ -d "/lib/modules/$(uname -r)" ] && command -v modprobe >/dev/null && ' +
    'for module in br_netfilter xt_conntrack vxlan; do modprobe --dry-run --quiet "$module" || echo "$module"; done',
  piBootFile: 'ls /boot/firmware/cmdline.txt || ls /boot/cmdline.txt',
  cloudInitBusy: '[ -e /run/cloud-init/status.json ] && [ ! -e /run/cloud-init/result.json ] && echo yes',
  firewall:
    'systemctl is-active --quiet firewalld && echo firewalld; grep -qx ENABLED=yes /etc/ufw/ufw.conf && echo ufw',
  cloudSetup: '[ -e /usr/lib/systemd/system/nm-cloud-setup.service ] && systemctl is-enabled nm-cloud-setup.service',
  selinuxEnforcing: 'cat /sys/fs/selinux/enforce',
  selinuxPolicy: 'ls /usr/share/selinux/packages/k3s.pp',

  dataDir: 'printf %s "$data"',
  records: `ls ${paths.RECORDS}`,
  restoreMark: `cat ${paths.RESTORE_MARK}`,
  version: `timeout 10 ${paths.BINARY} --version`,
  binaryDigest: `sha256sum <${paths.BINARY}`,
  deliveredBinary: `cat ${paths.DELIVERED_BINARY}`,
  deliveredImages: `[ -s "${paths.imagesOf('$data')}" ] && cat ${paths.DELIVERED_IMAGES}`,
  startedWith: `cat ${paths.STARTED_WITH}`,
  hooksDone: `ls ${paths.HOOKS_DONE}`,
  // Only the write-ahead log shows that etcd has ever started here.
  etcdData: 'ls "$data/server/db/etcd/member/wal"',
  sqliteData: 'ls "$data/server/db/state.db"',
  agentData: 'ls "$data/agent/client-kubelet.crt"',
  token: 'cat "$data/server/token"',
  agentToken: 'cat "$data/server/agent-token"',
  certificates:
    'cd "$data" && cat agent/client-kubelet.crt agent/serving-kubelet.crt server/tls/client-admin.crt ' +
    'server/tls/serving-kube-apiserver.crt server/tls/etcd/client.crt server/tls/etcd/peer-server-client.crt',
};

export type CredentialReadings = Readonly<Record<keyof typeof CREDENTIALS, string>>;
export type Readings = Readonly<Record<keyof typeof READINGS | NodeReading, string>>;

export interface Probe {
  readonly readings: Readings;
  readonly files: NodeFiles;
}

/** Checks whether another machine has the VIP, but only if the VIP is new to this node and on its own link. */
function vipCheck(address: string): string {
  const [known, probePort] = [`"vip": "${address}"`, `exec 3<>/dev/tcp/${address}/${API_PORT}`];
  // A refusal is an answer too, and a machine behind a firewall still shows in the neighbour table.
  return sh`! grep -qF ${known} ${paths.MARKER} || exit
! ip route get ${address} | grep -qw via || exit
said=$(timeout 1 bash -c ${probePort} 2>&1) && echo yes
{ echo "$said"; ip neighbour show to ${address}; } | grep -E 'refused|REACHABLE'`;
}

/** k3s's data folder comes from the marker, else another installer's flags, else an existing default, else the settings. */
function readingsScript(dataDir: string, readings: Readonly<Record<string, string>>): string {
  const reports = Object.entries(readings).map(([name, command]) => `report ${name}; (${command}) 2>/dev/null`);
  const flagFiles = [
    ...ROLES.map(paths.environmentOf),
    paths.CONFIG,
    `${paths.DROP_INS}/*.y*ml`,
    ...ROLES.map(paths.unitOf),
  ];
  return String.raw`set +e
report() { printf '\n%s %s\n' ${randomUUID()} "$1"; }
data=$(sed -n 's/^ *"data-dir": "\([^"]*\)".*/\1/p' ${paths.MARKER} 2>/dev/null)
[ -n "$data" ] || data=$(cat ${flagFiles.join(' ')} 2>/dev/null | grep -v '^ *#' |
  tr -s "\n\t'\"=:\\\\" ' ' | sed -n 's/.*\(data-dir\|K3S_DATA_DIR\| -d\) *\(\/[^ ]*\).*/\2/p')
[ -n "$data" ] || [ -d ${paths.DEFAULT_DATA_DIR}/agent ] || data=${quote(dataDir)}
[ -n "$data" ] || data=${paths.DEFAULT_DATA_DIR}
${reports.join('\n')}
`;
}

export function probeScript(nodeSettings: NodeSettings): string {
  const files = ROLES.flatMap((role) => [paths.unitOf(role), paths.environmentOf(role), paths.uninstallerOf(role)]);
  return `${readingsScript(nodeSettings.dataDir, readingsFor(nodeSettings))}
for file in ${[paths.MARKER, paths.CONFIG, `${paths.DROP_INS}/*.y*ml`, paths.REGISTRIES, paths.KILLALL, ...files].join(' ')} \\
  ${paths.manifestOf('"$data"', '*')}; do
  [ ! -f "$file" ] || { report "$(stat -L -c %a "$file"):$file"; cat "$file"; }
done
`;
}

export function credentialsScript({ dataDir }: NodeSettings): string {
  return readingsScript(dataDir, CREDENTIALS);
}

/** A line with a random UUID and a name begins each part. Encoding the parts instead would take twice the processes. */
export function parseProbe(output: string): Probe {
  const [mark = ''] = /\n[0-9a-f-]{36} /.exec(output) ?? [];
  const readings: Record<string, string> = {};
  const files = new Map<string, NodeFile>();
  for (const part of mark ? output.split(mark).slice(1) : []) {
    const [, mode, name = '', content = ''] = /^(?:(\d+):)?([^\n]*)\n(.*)$/s.exec(part) ?? [];
    if (mode) files.set(name, { mode, content });
    else readings[name] = content;
  }
  return { readings: readings as Readings, files };
}

// The two scripts that k3s's documentation tells people to run.
import type { Role } from '../../cluster/spec.ts';
import { quote } from '../../system/shell.ts';
import { BINARY, HEADER, KILLALL, serviceOf, STARTED_WITH, uninstallerOf, unitOf } from './paths.ts';

const LIST_MOUNTS = String.raw`mounts() {
  cut -d ' ' -f 2 /proc/self/mounts | while read -r escaped; do printf '%b\n' "$escaped"; done
}`;

export function renderKillall(role: Role, dataDir: string, vip: string | undefined): string {
  return String.raw`#!/bin/sh
${HEADER}
# Stops k3s and every pod, and takes down their mounts and network. The cluster's data stays.
set -u
[ "$(id -u)" = 0 ] || exec sudo "$0" "$@"
PATH="$PATH:/usr/sbin:/sbin:${dataDir}/data/current/bin:${dataDir}/data/current/bin/aux"
vip=${quote(vip ?? '')}

${LIST_MOUNTS}

family() {
  echo "$1"
  for child in $(pgrep -P "$1"); do family "$child"; done
}

systemctl stop ${serviceOf(role)}.service
for shim in $(pgrep -f 'containerd-shim.* /run/k3s/containerd/containerd.sock'); do family "$shim"; done |
  xargs -r kill -KILL 2>/dev/null

mounts | grep -E '^(/run/k3s/|/run/netns/cni-|/var/lib/kubelet/(pods|plugins)/)' | sort -r |
  while read -r mount; do umount "$mount" || umount -l "$mount"; done
rm -rf /run/netns/cni-* /var/lib/cni

for link in $(ip -o link show master cni0 2>/dev/null | awk -F '[ :@]+' '{ print $2 }') \
  cni0 flannel.1 flannel-v6.1 flannel-wg flannel-wg-v6 kube-ipvs0 cilium_host cilium_net cilium_vxlan; do
  ip link delete "$link" 2>/dev/null
done
# A killed kube-vip cannot give its address back.
[ -z "$vip" ] || ip -o address show to "$vip" | while read -r _ link _ address _; do
  ip address delete "$address" dev "$link"
done

for tables in iptables ip6tables; do
  rules=$("$tables-save" 2>/dev/null) || continue
  printf '%s\n' "$rules" | grep -viE 'KUBE-|CNI-|flannel|cilium' | "$tables-restore"
done
exit 0
`;
}

export function renderUninstaller(role: Role, dataDir: string): string {
  return String.raw`#!/bin/sh
${HEADER}
# Removes k3s and its data from this host, local-path volumes and local snapshots included.
set -u
[ "$(id -u)" = 0 ] || exec sudo "$0" "$@"

${LIST_MOUNTS}

# Empties a folder around whatever is mounted inside it, which may be somebody's network share.
erase() {
  if mounts | grep -qF "$1/"; then
    find "$1" -mindepth 1 -maxdepth 1 | while read -r entry; do
      if mounts | grep -qxF "$entry"; then echo "Left alone, as it is mounted: $entry" >&2; else erase "$entry"; fi
    done
  elif mounts | grep -qxF "$1"; then
    find "$1" -xdev -mindepth 1 -delete
  else
    rm -rf --one-file-system "$1"
  fi
}

${KILLALL}
systemctl disable --quiet ${serviceOf(role)}.service
rm -f ${unitOf(role)} ${unitOf(role)}.env ${STARTED_WITH}
systemctl daemon-reload
systemctl reset-failed ${serviceOf(role)}.service 2>/dev/null

for folder in ${dataDir} /var/lib/kubelet /run/k3s /run/flannel /etc/rancher/k3s; do
  erase "$(realpath -m "$folder")"
done
for alias in kubectl crictl ctr; do
  [ "$(readlink "/usr/local/bin/$alias")" != k3s ] || rm "/usr/local/bin/$alias"
done
rm -f ${BINARY} ${KILLALL} ${uninstallerOf(role)}
`;
}

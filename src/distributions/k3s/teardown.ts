// The killall and uninstall scripts that k3s's documentation refers to, and the wipe that runs them.
import type { Role } from '../../cluster/spec.ts';
import { quote, sh } from '../../system/shell.ts';
import * as paths from './paths.ts';

const LIST_MOUNTS = String.raw`mounts() {
  cut -d ' ' -f 2 /proc/self/mounts | while read -r escaped; do printf '%b\n' "$escaped"; done
}`;

export function renderKillall(role: Role, dataDir: string, vip: string | undefined): string {
  return String.raw`#!/bin/sh
${paths.HEADER}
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

pod_processes() {
  for shim in $(pgrep -f 'containerd-shim.* /run/k3s/containerd/containerd.sock'); do family "$shim"; done
}
announcers() {
  pod_processes | while read -r pid; do ! grep -qsx kube-vip "/proc/$pid/comm" || echo "$pid"; done
}

systemctl stop ${paths.serviceOf(role)}.service
# kube-vip gives the addresses of Services back only if it is asked to end.
announcers | xargs -r kill -TERM 2>/dev/null
for _ in $(seq 50); do
  [ -n "$(announcers)" ] || break
  sleep 0.2
done
pod_processes | xargs -r kill -KILL 2>/dev/null

# A file system in memory loses its files when it is unmounted, so one that is not the kubelet's own stays.
is_somebodys_memory() {
  case $1 in /var/lib/kubelet/*) ;; *) return 1 ;; esac
  case $(findmnt --noheadings --output FSTYPE --mountpoint "$1" | tail -n 1) in tmpfs | ramfs) ;; *) return 1 ;; esac
  ! printf '%s\n' "$1" | grep -qE '/(volumes/kubernetes\.io~(secret|projected|downward-api|empty-dir)|volume-subpaths/[^/]+/[^/]+)/[^/]+$'
}

mounts | grep -E '^(/run/k3s/|/run/netns/cni-|/var/lib/kubelet/(pods|plugins)/)' | sort -r | while read -r mount; do
  # Detaching a mount would take those beneath it along. A share whose server is gone may never answer.
  is_somebodys_memory "$mount" || mounts | grep -qF "$mount/" || timeout 15 umount "$mount" || umount -l "$mount"
done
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

export function renderUninstaller(role: Role, dataDir: string, killall = paths.KILLALL): string {
  return String.raw`#!/bin/sh
${paths.HEADER}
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

systemctl disable --quiet ${paths.serviceOf(role)}.service
sh ${killall}
rm -f ${paths.unitOf(role)} ${paths.environmentOf(role)} ${paths.holdOf(role)} ${paths.STARTED_WITH}
systemctl daemon-reload
systemctl reset-failed ${paths.serviceOf(role)}.service 2>/dev/null

for folder in ${quote(dataDir)} /var/lib/kubelet /var/log/pods /var/log/containers /run/k3s /run/flannel; do
  erase "$(realpath -m "$folder")"
  # A link to another disk must still lead somewhere.
  [ ! -L "$folder" ] || mkdir -p "$(realpath -m "$folder")"
done
for alias in kubectl crictl ctr; do
  [ "$(readlink "/usr/local/bin/$alias")" != k3s ] || rm "/usr/local/bin/$alias"
done
rm -f ${paths.BINARY} /etc/cni/net.d/05-cilium.conflist
# Last, since the notes in it say whose the host is, should this be cut off.
erase "$(realpath -m /etc/rancher/k3s)"
rm -f ${paths.KILLALL} ${paths.uninstallerOf(role)}
`;
}

/**
 * Uses fresh copies of the two scripts, since the host's may be edited, missing or another installer's. Nothing is
 * printed until the end, so a lost connection cannot cut it short. Its output is the mounts that were left alone.
 */
export function wipeScript(role: Role, dataDir: string, vip: string | undefined): string {
  const scratch = '/run/homelab-k8s-wipe';
  return sh`trap '' HUP
exec 9>${scratch}.lock
flock 9
printf %s ${renderKillall(role, dataDir, vip)} >${scratch}.killall
printf %s ${renderUninstaller(role, dataDir, `${scratch}.killall`)} >${scratch}.uninstall
sh ${scratch}.uninstall >${scratch}.log 2>&1 </dev/null
rm -rf /etc/rancher/node
rmdir /etc/rancher /var/lib/rancher 2>/dev/null || true
sed -n 's/^Left alone, as it is mounted: //p' ${scratch}.log
rm -f ${scratch}.*`;
}

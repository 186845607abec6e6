#!/bin/bash
# boot.sh HOST-FOLDER BASE-ROOT HOLDER NSPAWN-OPTION…
# Runs in new network and mount namespaces, and lives as long as the host is on.
set -euo pipefail
folder=$1 base=$2 holder=$3
name=${folder##*/}
root=$folder/root
running=$folder/../..
umask 022

join_cgroups() {
  local cgroup
  while read -r cgroup; do echo $$ >"$cgroup/cgroup.procs"; done <"$folder/cgroups"
}

connect_network() {
  local suffix=$((10 + ${name#h}))
  ip link set lo up
  ip link add eth0 address "02:77:00:00:00:$(printf %02x "$suffix")" type veth peer name "$name" netns "$holder"
  nsenter --target "$holder" --net ip link set "$name" master br0 up
  ip address add "10.77.0.$suffix/24" broadcast + dev eth0
  ip link set eth0 up
  ip route add default via 10.77.0.1
  if [[ -d /proc/sys/net/ipv6 ]]; then
    ip address add "fd77::$suffix/64" dev eth0 nodad
    ip -6 route add default via fd77::1
  fi
}

make_host_keys() {
  rm -f "$root"/etc/ssh/ssh_host_*
  ssh-keygen -q -N '' -C "root@$1" -t ed25519 -f "$root/etc/ssh/ssh_host_ed25519_key"
  ssh-keygen -q -N '' -C "root@$1" -t ecdsa -f "$root/etc/ssh/ssh_host_ecdsa_key"
  ssh-keygen -q -N '' -C "root@$1" -t rsa -b 2048 -f "$root/etc/ssh/ssh_host_rsa_key"
}

# Does what the operating system's installer would. The machine ID is written last, and marks the installation as done.
install_identity() {
  local user home
  # containerd's overlays cannot live on an overlay, so /var/lib is a plain folder.
  cp -aT "$base/var/lib" "$folder/var-lib"
  echo "$name" >"$root/etc/hostname"
  printf '127.0.0.1 localhost\n::1 localhost\n127.0.1.1 %s\n' "$name" >"$root/etc/hosts"
  make_host_keys "$name"
  for user in root ubuntu careful guest; do
    home=/home/$user
    [[ $user != root ]] || home=/root
    install -D -m 600 "$running/key.pub" "$root$home/.ssh/authorized_keys"
    chown -R --reference="$root$home" "$root$home/.ssh"
  done
  echo "careful:$(<"$running/sudo-password")" | chroot "$root" chpasswd --crypt-method SHA512
  tr -d - </proc/sys/kernel/random/uuid >"$root/etc/machine-id"
}

prepare_disk() {
  [[ -s $root/etc/machine-id ]] || install_identity
}

# These services take a third of a boot's processor time. D-Bus still starts logind when a program asks for it.
skip_idle_services() {
  touch "$root/etc/.updated" "$root/var/.updated"
  rm -f "$root/usr/lib/systemd/system/multi-user.target.wants/systemd-logind.service"
}

# Without iSCSI in the kernel, iscsid may die before systemd has seen it, which would delay the boot by 90 s.
shorten_iscsid_timeout() {
  local drop_ins=$root/etc/systemd/system/iscsid.service.d
  mkdir -p "$drop_ins"
  printf '[Service]\nTimeoutStartSec=5\n' >"$drop_ins/lab.conf"
}

# A VM overrides connect_network and prepare_disk.
# shellcheck source=/dev/null
[[ ! -f $folder/vm.sh ]] || . "$folder/vm.sh"

join_cgroups
connect_network
mkdir -p "$folder"/{upper,work,root}
mount -t tmpfs -o mode=755 tmpfs /run
mount -t overlay overlay -o "lowerdir=$base,upperdir=$folder/upper,workdir=$folder/work" "$root"
prepare_disk
skip_idle_services
shorten_iscsid_timeout

# Only /proc/sys/net may be writable, or the kubelet changes the real machine's panic and overcommit settings.
export SYSTEMD_NSPAWN_API_VFS_WRITABLE=network
[[ -e /sys/fs/cgroup/cgroup.controllers ]] || export SYSTEMD_NSPAWN_UNIFIED_HIERARCHY=0

reboot_requested=133
while true; do
  status=0
  systemd-nspawn --boot --directory="$root" --machine="$name" --register=no --keep-unit --console=read-only \
    --resolv-conf=off --timezone=off --link-journal=no \
    --capability=CAP_NET_ADMIN,CAP_IPC_LOCK,CAP_BPF,CAP_PERFMON --drop-capability=CAP_SYS_RESOURCE \
    --system-call-filter='@keyring bpf' --bind="$folder/var-lib:/var/lib" "${@:4}" || status=$?
  ((status == reboot_requested)) || exit "$status"
done

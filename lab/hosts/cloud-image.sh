# shellcheck shell=bash disable=SC2154
# How a VM boots from a cloud image. boot.sh reads this after the variables that vm.ts wrote.

connect_network() {
  ip link set lo up
  [[ -n $mac ]] || return 0
  ip link add eth0 address "$mac" type veth peer name "$name" netns "$holder"
  [[ -z $bridge ]] || nsenter --target "$holder" --net ip link set "$name" master "$bridge"
  nsenter --target "$holder" --net ip link set "$name" up
  # Announces the new MAC address, because the neighbours' ARP caches outlast a boot on the lab.
  echo 1 >/proc/sys/net/ipv4/conf/eth0/arp_notify
  [[ -z $ip ]] || ip address add "$ip" broadcast + dev eth0
  ip link set eth0 up
  [[ -z $ip6 ]] || ip address add "$ip6" dev eth0 nodad
  # A gateway that cannot be reached does not keep a machine from booting.
  [[ -z $gw ]] || ip route add default via "$gw" || true
  [[ -z $gw6 ]] || ip -6 route add default via "$gw6" || true
}

# A cloud image has no users, keys or host name. The machine ID is written last, and marks the image as unpacked.
unpack_image() {
  cp -aT "$base/var/lib" "$folder/var-lib"
  chroot "$root" sh -ec 'userdel ubuntu; userdel careful; userdel guest; rm -r /home/* /etc/sudoers.d/ubuntu'
  echo localhost >"$root/etc/hostname"
  tr -d - <<<"${uuid:-$(</proc/sys/kernel/random/uuid)}" >"$root/etc/machine-id"
}

# add_user NAME SHELL SUDO-RULES KEYS. As with cloud-init, the keys of an earlier instance stay.
add_user() {
  local home=/home/$1 line
  [[ $1 != root ]] || home=/root
  chroot "$root" id -- "$1" &>/dev/null || chroot "$root" useradd --create-home --shell "$2" --password '*' -- "$1"
  while read -r line; do [[ -z $line ]] || echo "$1 $line" >>"$root/etc/sudoers.d/90-cloud-init-users"; done <<<"$3"
  install -d -m 700 "$root$home/.ssh"
  while read -r line; do [[ -z $line ]] || echo "$line"; done <<<"$4" >>"$root$home/.ssh/authorized_keys"
  chroot "$root" chown -R "$1:" "$home/.ssh"
}

set_up_instance() {
  local first
  echo "$host_name" >"$root/etc/hostname"
  printf '127.0.1.1 %s\n127.0.0.1 localhost\n::1 localhost\n' "${fqdn:+$fqdn }$host_name" >"$root/etc/hosts"
  make_host_keys "$host_name"
  for ((first = 0; first < ${#users[@]}; first += 4)); do add_user "${users[@]:first:4}"; done
  echo "$instance_id" >"$folder/instance-id"
}

prepare_disk() {
  [[ -s $root/etc/machine-id ]] || unpack_image
  [[ -z $instance_id ]] || grep -qsx "$instance_id" "$folder/instance-id" || set_up_instance
}

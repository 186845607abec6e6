#!/bin/bash
# hold.sh MIRROR RUNNING COMMAND…
# Runs in new network and mount namespaces, sets them up, and becomes the process that keeps them alive.
set -euo pipefail
mirror=$1 running=$2

# Sockets under /run, such as a resolver's or Docker's, would let traffic leave the lab.
mount -t tmpfs -o mode=755 tmpfs /run
mount --bind -o ro "$mirror" "$running/mirror"

ip link set lo up
# Without a MAC address of its own, the bridge takes that of a port, and ports come and go.
ip link add br0 address 02:77:00:00:00:01 type bridge mcast_snooping 0
ip address add 10.77.0.1/24 dev br0
if [[ -d /proc/sys/net/ipv6 ]]; then
  echo 0 | tee /proc/sys/net/ipv6/conf/{br0/accept_dad,br0/disable_ipv6} >/dev/null
  ip address add fd77::1/64 dev br0 nodad
fi
# A connection to a host that is off fails after three ARP requests, which by default takes three seconds.
echo 200 >/proc/sys/net/ipv4/neigh/br0/retrans_time_ms
ip link set br0 up
echo 0 | tee /proc/sys/net/bridge/bridge-nf-call-ip*tables >/dev/null

exec "${@:3}"

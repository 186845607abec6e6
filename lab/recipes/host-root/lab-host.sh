#!/bin/sh
# Runs at each boot of a host, and gives the kubelet what it expects of a machine.
set -eu

for controller in /sys/fs/cgroup/*; do
  if [ ! -L "$controller" ] && [ -e "$controller/tasks" ]; then mount -o remount,bind,rw "$controller"; fi
done
ln -sf /dev/null /dev/kmsg

# These settings belong to the real machine and stay read-only; the kubelet sees the values that it wants.
mkdir -p /run/lab
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  name=${setting%=*}
  echo "${setting#*=}" >"/run/lab/${name##*/}"
  mount --bind "/run/lab/${name##*/}" "/proc/sys/$name"
done
mount --make-rshared /

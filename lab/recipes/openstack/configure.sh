#!/bin/bash
# configure.sh PACKAGES FOLDER
# Leaves in FOLDER/layer what makes a cloud of the system in PACKAGES. Runs in namespaces of its own.
set -euo pipefail
folder=$2
root=$folder/root
umask 022

ip link set lo up
mkdir "$folder"/{layer,work,root}
mount -t overlay overlay -o "lowerdir=$1,upperdir=$folder/layer,workdir=$folder/work" "$root"
mount -t proc proc "$root/proc"
mount -t tmpfs tmpfs "$root/run"
mount --rbind /dev "$root/dev"
mkdir -p "$root/opt"
cp -rT "$(dirname "$0")/system" "$root/opt/lab"
hostname lab
exec env -i "$(command -v chroot)" "$root" /opt/lab/set-up.sh

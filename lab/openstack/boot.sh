#!/bin/bash
# boot.sh FOLDER LOWER-LAYERS [volumes]
# Runs in new mount, UTS, IPC and PID namespaces. What the cloud writes stays in memory, except for its logs.
set -euo pipefail
folder=$1
system=$folder/system
root=$system/root
umask 022

mkdir "$system" "$folder/logs"
mount -t tmpfs tmpfs "$system"
mkdir "$system"/{upper,work,root}
mount -t overlay overlay -o "lowerdir=$2,upperdir=$system/upper,workdir=$system/work" "$root"
mount -t proc proc "$root/proc"
mount -t tmpfs tmpfs "$root/run"
mount --rbind /dev "$root/dev"
mount --bind "$folder/logs" "$root/var/log/lab"
# So that the client can be given the scenario's files.
mkdir -p "$root$HOME"
mount --bind "$HOME" "$root$HOME"
hostname lab
exec env -i "$(command -v chroot)" "$root" /opt/lab/run.sh "${@:3}"

#!/bin/bash
# host-packages.sh HOST-ROOT FOLDER PACKAGE…
# Makes FOLDER/debian a flat apt repository of what a fresh host lacks to install the packages.
set -euo pipefail
base=$1 folder=$2 work=$2/work
export LC_ALL=C PATH=/usr/sbin:/usr/bin:/sbin:/bin
unset TMPDIR
umask 022

mkdir -p "$work"/{upper,work,root} "$folder/debian"
mount -t overlay overlay -o "lowerdir=$base,upperdir=$work/upper,workdir=$work/work" "$work/root"
cp /etc/hosts /etc/resolv.conf "$work/root/etc"
chroot "$work/root" apt-get update -qq --error-on=any
chroot "$work/root" apt-get install -qq --download-only --no-install-recommends "${@:3}"

cd "$folder/debian"
for package in "$work"/root/var/cache/apt/archives/*.deb; do
  # apt writes the colon of an epoch as %3a, which a URL would turn back.
  name=$(basename "${package//%3a/.}")
  cp "$package" "$name"
  dpkg-deb --field "$name"
  printf 'Filename: %s\nSize: %s\nSHA256: %.64s\n\n' "$name" "$(stat -c %s "$name")" "$(sha256sum "$name")"
done >Packages
printf 'Date: %s\nSHA256:\n %.64s %s Packages\n' "$(date -Ru)" "$(sha256sum Packages)" "$(stat -c %s Packages)" >Release

umount "$work/root"
rm -rf "$work"

#!/bin/bash
# install.sh HOST-ROOT FOLDER
# Makes FOLDER a Debian system that has OpenStack's packages, unconfigured.
set -euo pipefail
root=$2
export LC_ALL=C PATH=/usr/sbin:/usr/bin:/sbin:/bin
unset TMPDIR
umask 022

# Links, not copies: unpacking replaces files and never writes into one. What apt and the lab write to is copied.
cp -al "$1/usr" "$root"
find "$1" -mindepth 1 -maxdepth 1 ! -name usr ! -name opt -exec cp -a -t "$root" {} +
chmod 755 "$root"
cp /etc/hosts /etc/resolv.conf "$root/etc"

# The packages are only unpacked. Their scripts take minutes to make users, units and settings that the lab has no use for.
chroot "$root" bash -euo pipefail <<'INSIDE'
apt-get update -qq --error-on=any
apt-get install -qq --download-only --no-install-recommends \
  keystone glance-api placement-api nova-api nova-conductor nova-scheduler neutron-api \
  cinder-api cinder-scheduler cinder-volume \
  mariadb-server rabbitmq-server python3-pymysql python3-openstackclient
find /var/cache/apt/archives -name '*.deb' -print0 | xargs -0 -n 1 -P "$(nproc)" bash -o pipefail -c \
  'dpkg-deb --fsys-tarfile "$0" | tar -x -C / --keep-directory-symlink --exclude=./usr/share/{doc,man,locale} --exclude="*/dist-packages/*/tests/unit"'
ldconfig /usr/lib/x86_64-linux-gnu/{blas,lapack}
rm -rf /var/cache/apt/archives/*.deb /var/lib/apt/lists/*
INSIDE
: >"$root/etc/resolv.conf"

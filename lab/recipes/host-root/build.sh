#!/bin/bash
# Builds a bare Debian system in the folder given.
set -euo pipefail
root=$1
here=$(dirname "$0")
export LC_ALL=C PATH=/usr/sbin:/usr/bin:/sbin:/bin
unset TMPDIR
umask 022
chmod 755 "$root"

packages=systemd,systemd-sysv,dbus,openssh-server,sudo,curl,ca-certificates,openssl,iproute2,procps
packages+=,iputils-ping,iputils-arping,iptables,nftables,libseccomp2
debootstrap --variant=minbase --include="$packages" trixie "$root"

# What k3s carries inside itself is unpacked out of the way, where an installer does not find it.
cp /etc/hosts "$root/etc/hosts"
chroot "$root" bash -euo pipefail <<'INSIDE'
mkdir -p /tmp/packages /opt/lab/runtime/{bin,cni}
cd /tmp/packages
apt-get update -qq
apt-get download -qq etcd-server etcd-client containerd runc containernetworking-plugins busybox-static
for package in *.deb; do dpkg-deb --extract "$package" .; done
mv usr/bin/{etcd,etcdctl,containerd,containerd-shim-runc-v2,ctr,busybox} usr/sbin/runc /opt/lab/runtime/bin
mv usr/lib/cni/{bridge,host-local,loopback,portmap} /opt/lab/runtime/cni

for user in ubuntu careful guest; do useradd --create-home --shell /bin/bash --password '*' "$user"; done
echo 'ubuntu ALL=(ALL) NOPASSWD:ALL' >/etc/sudoers.d/ubuntu
chmod 440 /etc/sudoers.d/ubuntu
usermod --append --groups sudo careful

systemctl mask apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer fstrim.timer console-getty.service
rm -rf /tmp/packages /var/cache/apt/archives/*.deb /var/lib/apt/lists/* /etc/ssh/ssh_host_* /var/lib/dbus/machine-id
INSIDE

: >"$root/etc/machine-id"
: >"$root/etc/resolv.conf"
printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
# sshd would shut out the runner's one address after a few scenarios about wrong keys.
echo 'PerSourcePenalties no' >"$root/etc/ssh/sshd_config.d/lab.conf"
install "$here/lab-host.sh" "$root/opt/lab/lab-host.sh"
install -m 644 "$here/lab-host.service" "$root/usr/lib/systemd/system/lab-host.service"
ln -s ../lab-host.service "$root/usr/lib/systemd/system/sysinit.target.wants/lab-host.service"

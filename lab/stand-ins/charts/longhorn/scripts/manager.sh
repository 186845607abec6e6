# shellcheck shell=busybox
if ! PATH=/usr/sbin:/usr/bin:/bin chroot /host iscsiadm --version; then
  echo 'the host has no iscsiadm: install open-iscsi' >&2
  exit 1
fi
touch /tmp/started
exec sleep 2147483647

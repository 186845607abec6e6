// What Longhorn needs on every host. A missing kernel module is only a warning, since a host may be a container.
import type { HostNeed } from '../cluster/spec.ts';

const MODULES = '/etc/modules-load.d/homelab-k8s-longhorn.conf';
const MULTIPATH = '/etc/multipath/conf.d/homelab-k8s-longhorn.conf';

// apt-get can wait for dpkg's lock, but not for the lock on its package lists. dnf waits for its lock by default.
const INSTALL = `if command -v apt-get >/dev/null; then
  until said=$(apt-get update 2>&1); do
    case $said in *'Could not get lock'*) sleep 2 ;; *) echo "$said" >&2 && break ;; esac
  done
  DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=-1 install --yes --no-install-recommends \\
    open-iscsi nfs-common cryptsetup dmsetup >&2
else
  dnf install --assumeyes iscsi-initiator-utils nfs-utils cryptsetup device-mapper >&2
fi`;

export const LONGHORN_NEEDS: readonly HostNeed[] = [
  {
    what: "install Longhorn's packages",
    met: 'command -v iscsiadm && command -v mount.nfs && command -v cryptsetup && command -v dmsetup',
    script: INSTALL,
  },
  {
    what: 'enable iSCSI',
    met: `grep -qx iscsi_tcp ${MODULES} && [ "$(systemctl is-enabled iscsid.service)" = enabled ]`,
    script: `mkdir -p /etc/modules-load.d
echo iscsi_tcp >${MODULES}
modprobe iscsi_tcp || true
systemctl enable --quiet iscsid.service
# Where the kernel lacks iSCSI it may die unnoticed, and systemd would wait 90 s for it.
timeout 10 systemctl start iscsid.service || true`,
    works: 'test -d /sys/module/iscsi_tcp && systemctl is-active --quiet iscsid.service iscsid.socket',
    otherwise:
      'iscsid is not running, or its kernel lacks the module iscsi_tcp, so Longhorn cannot attach volumes here.',
  },
  {
    // multipathd would otherwise claim Longhorn's devices, even if it is installed later.
    what: "keep multipathd off Longhorn's devices",
    met: `test -s ${MULTIPATH}`,
    script: `mkdir -p /etc/multipath/conf.d
printf 'blacklist {\\n  devnode "^sd[a-z0-9]+"\\n}\\n' >${MULTIPATH}
! systemctl is-active --quiet multipathd.service || systemctl reload multipathd.service`,
  },
];

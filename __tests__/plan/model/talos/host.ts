// A machine with Talos. Its `files` are its active configuration, and without any it is in maintenance mode.
import { Host, type Files } from '../host.ts';

export const TALOS = 'v1.13.0';

export class TalosHost extends Host {
  system = TALOS;
  /** Until then it runs from an ISO. */
  installed = false;
  /** The configuration of its next boot. */
  staged?: Files;

  // Faults, for a test to set.
  /** Its pods take long to end, and etcd serves on meanwhile. */
  lingers = false;
  /** The release that does not boot on it, so that it falls back to the one before. */
  rejects?: string;
  /** The configurations with which its boot stops after the API has started, and before etcd and the kubelet. */
  failsToBoot: (files: Files) => boolean = () => false;
  /** Such a boot is under way. Only another boot ends it. */
  isStuck = false;
  /** The address that DHCP gives it, where its own comes from its configuration. */
  lease?: string;

  /** A boot. */
  override start() {
    if (this.staged) this.activate(this.staged);
    if (!this.service) this.isStuck = this.files !== undefined && this.failsToBoot(this.files);
    super.start();
  }

  /** Neither etcd nor the kubelet can be stopped. The nearest thing is a reboot. */
  override stop() {
    this.service = undefined;
    if (this.powered) this.start();
  }

  override uninstall() {
    super.uninstall();
    Object.assign(this, { staged: undefined, isStuck: false, address: this.lease ?? this.address });
  }

  /** etcd reads its arguments only as it starts, and the kubelet restarts when its own change. */
  activate(files: Files) {
    const { service, files: old } = this;
    Object.assign(this, { files, staged: undefined, binary: files.version, restore: files.restore, enabled: true });
    if (!service) return;
    service.files = { ...files, forcesNewCluster: service.files.forcesNewCluster };
    if (kubeletOf(old) !== kubeletOf(files)) service.registered = false;
  }
}

function kubeletOf(files?: Files) {
  return JSON.stringify([files?.version, files?.drift.filter(({ effect }) => effect === 'restart')]);
}

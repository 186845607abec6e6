// Checks that a host can run k3s. A check that fails returns what is wrong and how to fix it.
import semver from 'semver';
import { isDefined } from '../../system/collections.ts';
import { andList, formatSeconds } from '../../system/text.ts';
import { needsSelinuxPolicy } from './host-setup.ts';
import type { Inspection } from './inspection.ts';
import { CONFIG, HEADER, JOIN } from './paths.ts';
import { architectureOf } from './release.ts';

const MIN_FREE_GIB = 2;
const MAX_CLOCK_SKEW_SECONDS = 30;
const PORTS = { 'control-plane': [2379, 2380, 6443, 6444, 10250], worker: [6444, 10250] };
const FIRST_VERSION_WITHOUT_CGROUP_V1 = '1.35.0';

type Check = (inspection: Inspection, version: string) => string | undefined;

const architecture: Check = ({ readings }) =>
  architectureOf(readings.machine.trim())
    ? undefined
    : `its architecture is ${readings.machine.trim()}, and only amd64 and arm64 are supported. Install a 64-bit system.`;

const systemd: Check = ({ readings }) =>
  readings.systemd ? undefined : 'it does not run systemd. Use Debian, Ubuntu, Raspberry Pi OS or the RHEL family.';

const disk: Check = ({ readings, nodeSettings }) => {
  const freeGib = Number(/\d+/.exec(readings.freeKib)?.[0]) / 1024 ** 2;
  return freeGib < MIN_FREE_GIB
    ? `its disk has ${freeGib.toFixed(1)} GiB free for ${nodeSettings.dataDir}, and k3s needs ${MIN_FREE_GIB}. Make room.`
    : undefined;
};

// The live controllers are checked, not a boot file: an edit there may never have taken effect.
const cgroupControllers: Check = ({ readings: { cgroupsV1, cgroupsV2, piBootFile } }) => {
  const present = (cgroupsV2 || cgroupsV1).split(/\s+/);
  const missing = (cgroupsV2 ? ['cpu', 'cpuset', 'memory'] : ['memory']).filter((name) => !present.includes(name));
  if (missing.length === 0) return undefined;
  const place = piBootFile ? `the line in ${piBootFile.trim()}` : "the kernel's command line";
  const flags = missing.map((name) => `cgroup_enable=${name}`).join(' ');
  return `its cgroups lack ${andList(missing)}. Add "cgroup_memory=1 ${flags}" to ${place}, and reboot.`;
};

const cgroupVersion: Check = ({ readings, nodeSettings }, version) => {
  const allowed = String(nodeSettings.config['kubelet-arg']).includes('fail-cgroupv1=false');
  if (readings.cgroupsV2 || allowed || semver.lt(version, FIRST_VERSION_WITHOUT_CGROUP_V1)) return undefined;
  return (
    `it uses cgroup v1, which k3s ${version} refuses. Boot it with systemd.unified_cgroup_hierarchy=1, ` +
    'or add fail-cgroupv1=false to kubelet-arg.'
  );
};

const kernelModules: Check = ({ readings }) =>
  readings.missingModules
    ? `its kernel lacks ${andList(readings.missingModules.trim().split('\n'))}, which the pod network needs. ` +
      'Install kernel-modules-extra on the RHEL family, or linux-modules-extra-raspi on Ubuntu for the Raspberry Pi.'
    : undefined;

const clock: Check = ({ clockSkewSeconds: skew }) =>
  Math.abs(skew) > MAX_CLOCK_SKEW_SECONDS
    ? `its clock is ${formatSeconds(Math.abs(skew))} ${skew > 0 ? 'ahead of' : 'behind'} the runner's, ` +
      'so certificates may be rejected. Run `timedatectl set-ntp true` on whichever is wrong.'
    : undefined;

const ports: Check = ({ readings, nodeSettings, holds }) => {
  const listeners = readings.listeners.split('\n');
  const taken = (holds === 'nothing' ? PORTS[nodeSettings.node.role] : []).flatMap((port) => {
    const listener = listeners.find((line) => line.split(/\s+/)[3]?.endsWith(`:${port}`));
    return listener ? [`port ${port} is in use by ${/"([^"]+)"/.exec(listener)?.[1] ?? 'another program'}`] : [];
  });
  return taken.length > 0 ? `${andList(taken)}. Stop and disable what listens there.` : undefined;
};

const addresses: Check = ({ network }) => network.problem;

const defaultRoute: Check = ({ readings }) =>
  readings.defaultRoutes
    ? undefined
    : 'it has no default route, which Services need. Add one, even if it leads nowhere.';

const foreignConfig: Check = ({ files, holds }) =>
  holds === 'nothing' && files.get(CONFIG)?.content.startsWith(HEADER) === false
    ? `it has a ${CONFIG} that this tool did not write. Move its keys under "k3s" in the settings, and delete it.`
    : undefined;

const cloudSetup: Check = ({ readings }) =>
  readings.cloudSetup.trim() === 'enabled'
    ? "nm-cloud-setup would break the pods' routes. Run `systemctl disable nm-cloud-setup.service nm-cloud-setup.timer`, and reboot."
    : undefined;

const selinux: Check = (inspection) =>
  needsSelinuxPolicy(inspection) && !inspection.nodeSettings.options.online
    ? 'SELinux is enforcing, and with mirror or air-gap its policy for k3s cannot be fetched. Install k3s-selinux there.'
    : undefined;

const SYSTEM_CHECKS = [architecture, systemd, disk, cgroupControllers, cgroupVersion, kernelModules, clock];
const SETUP_CHECKS = [ports, addresses, defaultRoute, foreignConfig, cloudSetup, selinux];

export function preflight(inspection: Inspection, version: string): string[] {
  return [...SYSTEM_CHECKS, ...SETUP_CHECKS].map((check) => check(inspection, version)).filter(isDefined);
}

/** Warnings about a host that may work all the same. */
export function cautionsOf({ readings }: Inspection): string[] {
  const supported = /^ID(_LIKE)?=.*\b(debian|ubuntu|raspbian|rhel|centos|fedora)\b/m.test(readings.osRelease);
  return supported ? [] : ['its system is none of Debian, Ubuntu, Raspberry Pi OS and the RHEL family.'];
}

export function overridesOf({ readings }: Inspection): string[] {
  const dropIns = readings.dropIns.split('\n').filter((path) => path !== '' && path !== JOIN);
  return dropIns.map((path) => `${path} is not from this tool, and may override the settings.`);
}

// Checks that a host can run k3s. A check that fails returns what is wrong and how to fix it.
import semver from 'semver';
import { andList, formatSeconds } from '../../system/text.ts';
import { needsSelinuxPolicy } from './host-setup.ts';
import type { Inspection } from './inspection.ts';
import { CONFIG, HEADER, JOIN } from './paths.ts';
import { architectureOf } from './release.ts';

const MIN_FREE_GIB = 2;
const MAX_CLOCK_SKEW_SECONDS = 30;
const PORTS = { 'control-plane': [2379, 2380, 6443, 6444, 10250], worker: [6444, 10250] };
const FIRST_VERSION_WITHOUT_CGROUP_V1 = '1.35.0';

/** A check that passes gives something falsy. */
type Result = string | false | undefined;

export function preflight(inspection: Inspection, version: string): string[] {
  const results = [...checkSystem(inspection), ...checkKernel(inspection, version), ...checkNetwork(inspection)];
  return results.filter((result): result is string => Boolean(result));
}

function checkSystem(inspection: Inspection): Result[] {
  const { readings, files, holds, nodeSettings, clockSkewSeconds: skew } = inspection;
  const machine = readings.machine.trim();
  const freeGib = Number(/\d+/.exec(readings.freeKib)?.[0]) / 1024 ** 2;
  const hasForeignConfig = holds === 'nothing' && files.get(CONFIG)?.content.startsWith(HEADER) === false;
  const cannotGetPolicy = needsSelinuxPolicy(inspection) && !nodeSettings.options.online;
  return [
    !architectureOf(machine) &&
      `its architecture is ${machine}, and only amd64 and arm64 are supported. Install a 64-bit system.`,
    !readings.systemd && 'it does not run systemd. Use Debian, Ubuntu, Raspberry Pi OS or the RHEL family.',
    freeGib < MIN_FREE_GIB &&
      `its disk has ${freeGib.toFixed(1)} GiB free for ${nodeSettings.dataDir}, and k3s needs ${MIN_FREE_GIB}. Make room.`,
    Math.abs(skew) > MAX_CLOCK_SKEW_SECONDS &&
      `its clock is ${formatSeconds(Math.abs(skew))} ${skew > 0 ? 'ahead of' : 'behind'} the runner's, ` +
        'so certificates may be rejected. Run `timedatectl set-ntp true` on whichever is wrong.',
    hasForeignConfig &&
      `it has a ${CONFIG} that this tool did not write. Move its keys under "k3s" in the settings, and delete it.`,
    cannotGetPolicy &&
      'SELinux is enforcing, and with mirror or air-gap its policy for k3s cannot be fetched. Install k3s-selinux there.',
  ];
}

function checkKernel({ readings, nodeSettings }: Inspection, version: string): Result[] {
  const { cgroupsV1, cgroupsV2, piBootFile, missingModules } = readings;
  // The live controllers are checked, not a boot file: an edit there may never have taken effect.
  const present = (cgroupsV2 || cgroupsV1).split(/\s+/);
  const missing = (cgroupsV2 ? ['cpu', 'cpuset', 'memory'] : ['memory']).filter((name) => !present.includes(name));
  const place = piBootFile ? `the line in ${piBootFile.trim()}` : "the kernel's command line";
  const flags = missing.map((name) => `cgroup_enable=${name}`).join(' ');
  const allowsV1 = String(nodeSettings.config['kubelet-arg']).includes('fail-cgroupv1=false');
  const refusesCgroups = !cgroupsV2 && !allowsV1 && semver.gte(version, FIRST_VERSION_WITHOUT_CGROUP_V1);
  return [
    missing.length > 0 &&
      `its cgroups lack ${andList(missing)}. Add "cgroup_memory=1 ${flags}" to ${place}, and reboot.`,
    refusesCgroups &&
      `it uses cgroup v1, which k3s ${version} refuses. Boot it with systemd.unified_cgroup_hierarchy=1, ` +
        'or add fail-cgroupv1=false to kubelet-arg.',
    missingModules &&
      `its kernel lacks ${andList(missingModules.trim().split('\n'))}, which the pod network needs. ` +
        'Install kernel-modules-extra on the RHEL family, or linux-modules-extra-raspi on Ubuntu for the Raspberry Pi.',
  ];
}

function checkNetwork({ readings, nodeSettings, holds, network }: Inspection): Result[] {
  const listeners = readings.listeners.split('\n');
  const taken = (holds === 'nothing' ? PORTS[nodeSettings.node.role] : []).flatMap((port) => {
    const listener = listeners.find((line) => line.split(/\s+/)[3]?.endsWith(`:${port}`));
    return listener ? [`port ${port} is in use by ${/"([^"]+)"/.exec(listener)?.[1] ?? 'another program'}`] : [];
  });
  return [
    taken.length > 0 && `${andList(taken)}. Stop and disable what listens there.`,
    network.problem,
    !readings.defaultRoutes && 'it has no default route, which Services need. Add one, even if it leads nowhere.',
    readings.cloudSetup.trim() === 'enabled' &&
      "nm-cloud-setup would break the pods' routes. Run `systemctl disable nm-cloud-setup.service nm-cloud-setup.timer`, and reboot.",
  ];
}

/** Warnings about a host that may work all the same. */
export function systemWarnings({ readings }: Inspection): string[] {
  const supported = /^ID(_LIKE)?=.*\b(debian|ubuntu|raspbian|rhel|centos|fedora)\b/m.test(readings.osRelease);
  return supported ? [] : ['its system is none of Debian, Ubuntu, Raspberry Pi OS and the RHEL family.'];
}

export function overridesOf({ readings }: Inspection): string[] {
  const dropIns = readings.dropIns.split('\n').filter((path) => path !== '' && path !== JOIN);
  return dropIns.map((path) => `${path} is not from this tool, and may override the settings.`);
}

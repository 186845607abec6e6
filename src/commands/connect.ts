// Connects to the nodes, and to the source of their machines.
import type { Distribution } from '../cluster/distribution.ts';
import { MachineManager, type HostAccess } from '../cluster/machines/manager.ts';
import type { DiskImage, MachineSource } from '../cluster/machines/source.ts';
import { REBUILD_ALL } from '../cluster/plan/hints.ts';
import { K3s } from '../distributions/k3s/k3s.ts';
import { Talos } from '../distributions/talos/talos.ts';
import { findCredentials } from '../machines/openstack/credentials.ts';
import { openOpenStack } from '../machines/openstack/openstack.ts';
import { Proxmox } from '../machines/proxmox/proxmox.ts';
import { install, talosctl } from '../system/downloads/tools.ts';
import type { SshPool } from '../system/ssh/pool.ts';
import { publicKeysOf } from '../system/ssh/public-keys.ts';
import { join } from 'node:path';
import semver from 'semver';
import { TALOS_PORT, Talosctl } from '../distributions/talos/talosctl.ts';
import type { Connection } from '../engine/session.ts';
import type { State } from '../engine/state.ts';
import { refuse, warning } from '../system/errors.ts';
import { openPool, type SshAccess } from '../system/ssh/access.ts';
import type { Pins } from '../system/ssh/host-keys.ts';
import type { Configuration } from './configuration.ts';

/** `onPool` is given the SSH connections, to close them when the command ends. */
export async function connect(
  context: Configuration,
  state: State,
  onPool: (pool: SshPool) => void,
): Promise<Connection> {
  const { run, settings } = context;
  const ssh = openPool(sshAccessOf(context, state.hostKeys), {
    sudoPassword: settings['sudo-password'],
    signal: run.signal,
  });
  onPool(ssh);
  const distribution = await distributionOf(context, ssh, state);
  return {
    distribution,
    machineManager: await fleetOf(context, { ssh, distribution, state }),
    hostKeys: ssh.options.hostKeys,
    hasKnownSecrets: (state.secrets?.bundle ?? context.talos?.settings.secrets) !== undefined,
    dial: (target) => ssh.dial(target),
    route: () => ssh.route,
  };
}

export function sshAccessOf({ settings, environment }: Configuration, pins: Pins): SshAccess {
  const { 'ssh-private-key': privateKey, 'ssh-jump': jump } = settings;
  const agent = environment.SSH_AUTH_SOCK;
  if (privateKey === undefined && !agent && settings.distribution !== 'talos') {
    refuse('ssh-private-key', 'is required, since no SSH agent is running.');
  }
  return {
    privateKey,
    passphrase: settings['ssh-key-passphrase'],
    agent,
    knownHosts: settings['ssh-known-hosts'] ?? [],
    pins,
    jump: jump && { ...jump, user: jump.user ?? settings['ssh-user'] },
  };
}

/** Machines without Kubernetes are reached over SSH just as those of k3s are. */
async function distributionOf(context: Configuration, ssh: SshPool, state: State): Promise<Distribution> {
  const { spec, k3s, talos, run, downloads, request } = context;
  const wasTalos = state.secrets?.bundle !== undefined;
  const isEnding = request.command === 'destroy' || request.nodes.includes('all');
  const isAllVms = spec.nodes.every(({ machine }) => machine);
  // Going on would put new secrets in the place of the only way into those nodes.
  if (state.record && wasTalos !== (talos !== undefined) && !(isEnding && isAllVms)) {
    const hint = isAllVms ? REBUILD_ALL : 'Put the setting back. To change it, `destroy` the cluster first.';
    refuse(
      'distribution',
      `differs from what ${spec.name} was made with, which is ${wasTalos ? 'talos' : 'k3s'}. ${hint}`,
    );
  }
  if (!talos) return new K3s(spec, k3s, { run, ssh, downloads });

  const talosctlFor = async (version?: string): Promise<Talosctl> =>
    new Talosctl(run, join(await install(downloads, talosctl(process, version)), 'talosctl'));
  const distribution = new Talos(spec, talos, { run, talosctl: await talosctlFor(), talosctlFor });
  await distribution.unlock(state.secrets);
  return distribution;
}

interface Means {
  readonly ssh: SshPool;
  readonly distribution: Distribution;
  readonly state: State;
}

async function fleetOf(context: Configuration, means: Means): Promise<MachineManager | undefined> {
  const { ssh, state } = means;
  const source = (await openstackOf(context, means)) ?? (await proxmoxOf(context, means));
  const { hostKeys } = ssh.options;
  const hostAccess: HostAccess = {
    pinOf: hostKeys.pinOf.bind(hostKeys),
    setPin: hostKeys.setPin.bind(hostKeys),
    probePort: ssh.probePort.bind(ssh),
    follow: (route) => (ssh.route = route),
    systemPort: context.talos && TALOS_PORT,
  };
  return source && new MachineManager(source, hostAccess, state.machines);
}

async function runnerKeysOf({ talos }: Configuration, ssh: SshPool): Promise<string[]> {
  return talos ? [] : publicKeysOf(ssh.options.identity);
}

async function proxmoxOf(context: Configuration, { ssh, distribution }: Means): Promise<MachineSource | undefined> {
  const { run, spec, proxmox, settings } = context;
  if (!proxmox) return undefined;
  const diskImageFor = async (key: string): Promise<DiskImage | undefined> => {
    const node = spec.nodes.find(({ machine }) => machine === key);
    return node && distribution.diskImageFor?.(node);
  };
  return new Proxmox(run, {
    ...{ ...proxmox, cluster: spec.name, mirror: settings.mirror, runnerKeys: await runnerKeysOf(context, ssh) },
    ...(distribution.diskImageFor && { diskImageFor }),
  });
}

async function openstackOf(
  context: Configuration,
  { ssh, distribution, state }: Means,
): Promise<MachineSource | undefined> {
  const { run, spec, openstack, downloads, environment, request, folder, talos } = context;
  const record = state.infrastructure;
  if (!openstack) {
    const hint = 'Give the section again. To leave OpenStack, `destroy` the cluster with it first.';
    return record && refuse('openstack', `is absent, but ${spec.name} is in ${record.realm}. ${hint}`);
  }
  const runnerKeys = await runnerKeysOf(context, ssh);
  if (!talos && runnerKeys.length === 0) refuse('ssh-private-key', 'is required, since the SSH agent has no key.');
  const credentials = findCredentials({
    cloud: openstack.settings.cloud,
    environment,
    folders: [request.folder, folder],
  });
  if (!credentials.tls.rejectUnauthorized || credentials.authUrl.startsWith('http:')) {
    context.emit({
      type: 'findings',
      findings: [warning('openstack', `by ${credentials.source}, the secret is sent without a check of who gets it.`)],
    });
  }
  return openOpenStack(run, openstack, {
    ...{ ssh, downloads, record, runnerKeys, credentials },
    kubernetesVersion: semver.clean(spec.version ?? distribution.pinnedVersion) ?? '',
  });
}

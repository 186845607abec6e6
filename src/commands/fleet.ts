// Where the machines come from.
import semver from 'semver';
import type { Distribution } from '../cluster/distribution.ts';
import { MachineManager, type HostAccess } from '../cluster/machines/manager.ts';
import type { DiskImage, MachineSource } from '../cluster/machines/source.ts';
import { TALOS_PORT } from '../distributions/talos/talosctl.ts';
import { findCredentials } from '../machines/openstack/credentials.ts';
import { openOpenStack } from '../machines/openstack/openstack.ts';
import { Proxmox } from '../machines/proxmox/proxmox.ts';
import type { StoredState } from '../pulumi/state.ts';
import { refuse, warning } from '../system/errors.ts';
import { publicKeysOf } from '../system/ssh/public-keys.ts';
import type { SshPool } from '../system/ssh/pool.ts';
import type { Context } from './context.ts';

interface Means {
  readonly ssh: SshPool;
  readonly distribution: Distribution;
  readonly state: StoredState;
}

export async function fleetOf(context: Context, means: Means): Promise<MachineManager | undefined> {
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

async function runnerKeysOf({ talos }: Context, ssh: SshPool): Promise<string[]> {
  return talos ? [] : publicKeysOf(ssh.options.identity);
}

async function proxmoxOf(context: Context, { ssh, distribution }: Means): Promise<MachineSource | undefined> {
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

async function openstackOf(context: Context, { ssh, distribution, state }: Means): Promise<MachineSource | undefined> {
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
    context.outcome.findings.push(
      warning('openstack', `by ${credentials.source}, the secret is sent without a check of who gets it.`),
    );
  }
  return openOpenStack(run, openstack, {
    ...{ ssh, downloads, record, runnerKeys, credentials },
    kubernetesVersion: semver.clean(spec.version ?? distribution.pinnedVersion) ?? '',
  });
}

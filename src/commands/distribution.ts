// Which distribution runs the nodes.
import { join } from 'node:path';
import type { Distribution } from '../cluster/distribution.ts';
import { REBUILD_ALL } from '../cluster/plan/hints.ts';
import { K3s } from '../distributions/k3s/k3s.ts';
import { Talos } from '../distributions/talos/talos.ts';
import { Talosctl } from '../distributions/talos/talosctl.ts';
import type { StoredState } from '../pulumi/state.ts';
import { install, talosctl } from '../system/downloads/tools.ts';
import { refuse } from '../system/errors.ts';
import type { SshPool } from '../system/ssh/pool.ts';
import type { Context } from './context.ts';

/** Machines without Kubernetes are reached over SSH just as those of k3s are. */
export async function distributionOf(context: Context, ssh: SshPool, state: StoredState): Promise<Distribution> {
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

import { isDeepStrictEqual } from 'node:util';
import type { Assessment } from '../../cluster/converge.ts';
import { formatKubeconfig } from '../../cluster/kubeconfig.ts';
import { recordOf } from '../../cluster/surveyed.ts';
import type { Bootstrapped } from '../../pulumi/bootstrap.ts';
import type { StoredState } from '../../pulumi/state.ts';
import { carryOut, type Site } from '../site.ts';
import { hasWork } from './decide.ts';

interface Keeping {
  /** By default, the state's are kept until there is a cluster to hand them to. */
  readonly preservedSecrets?: StoredState['preservedSecrets'];
  /** The work ends the cluster, so that once it has succeeded, state must not know one. */
  readonly ends?: boolean;
  /** Even so. */
  readonly keepsSecrets?: boolean | undefined;
}

/** Runs `work` as the bootstrap stack's Cluster. Whatever it throws is thrown once the state is saved. */
export async function inBootstrapStack(
  site: Site,
  assessment: Assessment,
  work: () => Promise<void>,
  { preservedSecrets = site.state.record ? [] : site.state.preservedSecrets, ends = false, keepsSecrets }: Keeping = {},
): Promise<void> {
  const { run, spec, outcome } = site.context;
  let finished = Promise.resolve();

  const settle = async (): Promise<Bootstrapped> => {
    const [{ status }] = await Promise.allSettled([(finished = work())]);
    const { live, nodes, stepResults, adminHost } = outcome;
    const ofMachines = { nodes, 'admin-host': adminHost };
    if (ends && status === 'fulfilled' && stepResults.failures.length === 0) {
      return { record: null, outputs: {}, failures: [] };
    }
    // Talos has no SSH, so after a failed run these credentials are the only way to look at a node.
    const system = (outcome.system ??= await site.cluster.distribution.credentials?.().catch(() => undefined));
    const ofSystem = system && { talosconfig: system.talosconfig, 'talos-secrets': system.secrets };
    if (!live) {
      return {
        failures: stepResults.failures,
        outputs: spec.bare ? ofMachines : { ...site.state.outputs, ...ofSystem },
      };
    }
    const { access, record } = live;
    const outputs = {
      kubeconfig: formatKubeconfig(access),
      endpoint: access.endpoint,
      'cluster-id': record.clusterId,
      ...ofMachines,
      ...ofSystem,
    };
    return { record, outputs, failures: stepResults.failures };
  };

  // Pulumi's SDK takes half a second to load, which no other command should pay.
  const { runBootstrap } = await import('../../pulumi/bootstrap.ts');
  await runBootstrap({
    run,
    workspace: site.workspace,
    name: spec.name,
    state: site.state,
    // A cluster that is made afresh must not let the old one's nodes in.
    secrets: ends && !keepsSecrets ? {} : assessment.survey.secrets,
    preservedSecrets,
    machines: () => site.cluster.machineManager?.records ?? site.state.machines,
    infrastructure: () => site.cluster.machineManager?.infrastructureRecord,
    pins: site.ssh.options.hostKeys.pins,
    outdated: ends || hasWork(assessment) || !isDeepStrictEqual(recordOf(assessment.survey), site.state.record),
    work: settle,
  });
  await finished;
}

/** Carries out a plan that ends the cluster. The state then knows none, and holds only host keys and `keepsakes`. */
export async function wipeInStack(
  site: Site,
  assessment: Assessment,
  preservedSecrets: StoredState['preservedSecrets'],
): Promise<void> {
  const { progress } = site.context.run;
  const keepsSecrets = site.cluster.distribution.needsSecretsToConnect && hasWork(assessment);
  const wipe = async (): Promise<void> => {
    progress.enter('Wipe');
    await carryOut(site, assessment);
  };
  progress.enter('Lock the state');
  await inBootstrapStack(site, assessment, wipe, { ends: true, preservedSecrets, keepsSecrets });
}

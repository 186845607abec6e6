import { isDeepStrictEqual } from 'node:util';
import type { Situation } from '../../cluster/converge.ts';
import { formatKubeconfig } from '../../cluster/kubeconfig.ts';
import { recordOf } from '../../cluster/surveyed.ts';
import type { Bootstrapped } from '../../stacks/bootstrap.ts';
import type { Site } from '../site.ts';
import { hasWork } from './decide.ts';

/** Runs `work` as the bootstrap stack's Cluster. Whatever it throws is thrown once the state is saved. */
export async function inBootstrapStack(site: Site, situation: Situation, work: () => Promise<void>): Promise<void> {
  const { run, spec, outcome } = site.context;
  let finished = Promise.resolve();

  const settle = async (): Promise<Bootstrapped> => {
    await (finished = work()).catch(() => undefined);
    const { live, nodes, ledger } = outcome;
    if (!live) return { failures: ledger.failures };
    const { access, record } = live;
    const outputs = {
      kubeconfig: formatKubeconfig(access),
      endpoint: access.endpoint,
      'cluster-id': record.clusterId,
      nodes,
    };
    return { record, outputs, failures: ledger.failures };
  };

  // Pulumi's SDK takes half a second to load, which no other command should pay.
  const { runBootstrap } = await import('../../stacks/bootstrap.ts');
  await runBootstrap({
    run,
    workspace: site.workspace,
    name: spec.name,
    state: site.state,
    secrets: situation.survey.secrets,
    pins: site.ssh.options.hostKeys.pins,
    outdated: hasWork(situation) || !isDeepStrictEqual(recordOf(situation.survey), site.state.record),
    work: settle,
  });
  await finished;
}

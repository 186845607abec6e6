// Decides what a run saves in the state, before and after it changes the nodes.
import { formatKubeconfig } from '../cluster/kubeconfig.ts';
import { didEveryStepSucceed, type RunResult } from './phases.ts';
import { hasSteps } from './plan.ts';
import { secretsToPreserve } from './preserved-secrets.ts';
import { nodeReports } from './reports.ts';
import type { Cluster } from './session.ts';
import type { ClusterState, CredentialState, Transaction } from './state.ts';

export async function saveCredentials(transaction: Transaction, cluster: Cluster): Promise<void> {
  if (!isEmptyDestroy(cluster)) await transaction.saveCredentials(await credentialsToSave(cluster));
}

export async function saveCluster(transaction: Transaction, result: RunResult): Promise<void> {
  if (isEmptyDestroy(result.cluster)) return;
  result.cluster.run.progress.enter('Save the state');
  await transaction.saveCluster(clusterToSave(result));
}

/** A `destroy` without steps saves nothing. The stored secrets may be the only way into nodes that it cannot reach. */
function isEmptyDestroy(cluster: Cluster): boolean {
  return cluster.operation.goal.kind === 'destroy' && !hasSteps(cluster);
}

export async function credentialsToSave(cluster: Cluster): Promise<CredentialState> {
  const { operation, distribution, survey, hostKeys } = cluster;
  // A new cluster must not have the old secrets, or an old node could join it. They stay while a wipe needs them.
  const keepsSecrets = !operation.endsCluster || (distribution.needsSecretsToConnect === true && hasSteps(cluster));
  const preservedSecrets = await secretsToPreserve(cluster);
  return { secrets: keepsSecrets ? survey.secrets : {}, hostKeys: hostKeys.pins, preservedSecrets };
}

export function clusterToSave(result: RunResult): ClusterState {
  const { operation, state, machineManager } = result.cluster;
  const isGone = operation.endsCluster && didEveryStepSucceed(result);
  return {
    record: isGone ? undefined : (result.live?.record ?? state.record),
    machines: machineManager?.records ?? state.machines,
    infrastructure: machineManager?.source.infrastructure?.record,
    outputs: isGone ? {} : outputsOf(result),
  };
}

function outputsOf({ cluster: { spec, state, survey, route }, live, system }: RunResult): ClusterState['outputs'] {
  const ofMachines = { nodes: nodeReports(survey, live?.registrations), 'admin-host': route()?.gateway?.address };
  const ofSystem = system && { talosconfig: system.talosconfig, 'talos-secrets': system.secrets };
  if (!live) return spec.bare ? ofMachines : { ...state.outputs, ...ofSystem };
  return {
    kubeconfig: formatKubeconfig(live.access),
    endpoint: live.access.endpoint,
    'cluster-id': live.record.clusterId,
    ...ofMachines,
    ...ofSystem,
  };
}

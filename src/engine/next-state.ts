// Decides what a run saves in the state.
import type { KubeObject } from '../cluster/api/objects.ts';
import type { Assessment } from '../cluster/converge.ts';
import { formatKubeconfig } from '../cluster/kubeconfig.ts';
import type { Operation } from './operation.ts';
import { hasSteps } from './plan.ts';
import { nodeReports } from './reports.ts';
import { didEveryStepSucceed, type RunResult } from './result.ts';
import type { ClusterSession } from './session.ts';
import type { ClusterState, CredentialState } from './state.ts';

export function credentialsToSave(
  { goal, endsCluster }: Operation,
  { state, distribution, hostKeys }: ClusterSession,
  assessment: Assessment,
  preservedSecrets: readonly KubeObject[],
): CredentialState {
  // The nodes that `destroy` could not reach may come back, and these secrets may be the only way into them.
  if (goal.kind === 'destroy' && !hasSteps(assessment)) return state;
  // A new cluster must not have the old secrets, or an old node could join it. They stay while a wipe needs them.
  const keepsSecrets = !endsCluster || (distribution.needsSecretsToConnect === true && hasSteps(assessment));
  return { secrets: keepsSecrets ? assessment.survey.secrets : {}, hostKeys: hostKeys.pins, preservedSecrets };
}

export function clusterToSave(
  { goal, endsCluster }: Operation,
  cluster: ClusterSession,
  result: RunResult,
): ClusterState {
  const { state, machineManager } = cluster;
  if (goal.kind === 'destroy' && !hasSteps(result.assessment) && result.stepResults.steps.length === 0) return state;
  const machines = {
    machines: machineManager?.records ?? state.machines,
    infrastructure: machineManager?.infrastructureRecord,
  };
  if (endsCluster && didEveryStepSucceed(result)) return { ...machines, record: undefined, outputs: {} };
  return { ...machines, record: result.live?.record ?? state.record, outputs: outputsOf(cluster, result) };
}

function outputsOf(
  { spec, state, route }: ClusterSession,
  { assessment, live, system }: RunResult,
): ClusterState['outputs'] {
  const ofMachines = {
    nodes: nodeReports(assessment.survey, live?.registrations),
    'admin-host': route()?.gateway?.address,
  };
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

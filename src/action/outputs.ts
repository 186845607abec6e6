import * as core from '@actions/core';

export const OUTPUTS = {
  kubeconfig: 'The kubeconfig as one line of JSON, masked.',
  'kubeconfig-path': 'A file that holds it, also exported as KUBECONFIG, and removed when the job ends.',
  endpoint: "The API's URL.",
  'cluster-id': 'The UID of the kube-system namespace, which changes only when the cluster is made anew.',
  nodes: 'A JSON list with the name, role, address, version, machineId and ready of each node.',
  changed: 'true if the run changed a node or the cluster, else false.',
  'report-path': 'A file that holds the report as JSON.',
};

export function setOutput(name: keyof typeof OUTPUTS, value: string): void {
  core.setOutput(name, value);
}

import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as core from '@actions/core';
import type { Report } from '../report/report.ts';

export const OUTPUTS = {
  kubeconfig: 'The kubeconfig as one line of JSON, masked.',
  'kubeconfig-path': 'A file that holds the kubeconfig, also exported as KUBECONFIG, and removed when the job ends.',
  talosconfig: "On Talos: talosctl's configuration as one line of JSON, masked.",
  'talosconfig-path': 'A file that holds the talosconfig, also exported as TALOSCONFIG, and removed when the job ends.',
  endpoint: "The API's URL.",
  'cluster-id': 'The UID of the kube-system namespace, which changes only when the cluster is made anew.',
  nodes:
    'A JSON list with the name, role, address, version, machineId and ready of each node, and its vm if it is one.',
  'admin-host': "On OpenStack: the admin host's floating IP.",
  changed: 'true if the run changed a node or the cluster, else false.',
  drift:
    'true if drift found some, false if it found none. Empty if the check could not be made, and for other commands.',
  repairable: 'true if up repairs some of that drift without consent, else false. Empty whenever drift is.',
  'report-path': 'A file that holds the report as JSON.',
};

export function setOutput(name: keyof typeof OUTPUTS, value: string): void {
  core.setOutput(name, value);
}

export function newTemporaryFolder(): Promise<string> {
  return mkdtemp(join(process.env.RUNNER_TEMP ?? tmpdir(), 'homelab-k8s-'));
}

export async function setReportOutputs(report: Report): Promise<void> {
  const path = join(await newTemporaryFolder(), 'report.json');
  await writeFile(path, `${JSON.stringify(report, null, 2)}\n`);
  const { drift, repairable } = driftOutputs(report);
  setOutput('report-path', path);
  setOutput('changed', String(report.changed));
  setOutput('drift', drift);
  setOutput('repairable', repairable);
  setOutput('nodes', JSON.stringify(report.nodes));
  setOutput('endpoint', report.endpoint ?? '');
  setOutput('cluster-id', report.clusterId ?? '');
  setOutput('admin-host', report.adminHost ?? '');
}

/** Both are empty if the check could not be made, which must not read as "false". */
export function driftOutputs({ drift, findings }: Report): { drift: string; repairable: string } {
  if (drift === undefined) return { drift: '', repairable: '' };
  return { drift: String(drift), repairable: String(findings.some(({ repair }) => repair === 'up')) };
}

// Prints how many seconds it takes to read the settings of N nodes, and to plan creating them, leaving them as they
// are, and upgrading them. Usage: time-plan.ts N
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { CLUSTER_LABEL, type Registration } from '../src/cluster/api/nodes.ts';
import { EMPTY_HOST, type Facts } from '../src/cluster/distribution.ts';
import { identify, type ObservedHost } from '../src/cluster/identify-nodes.ts';
import { makePlan } from '../src/cluster/plan/plan.ts';
import type { ClusterSpec, NodeSpec } from '../src/cluster/spec.ts';
import type { Survey } from '../src/cluster/survey.ts';
import { derive } from '../src/settings/derive.ts';
import { collectSettings } from '../src/settings/collect.ts';
import { loadSettings } from '../src/settings/load.ts';
import { countUp } from '../src/system/address.ts';
import { Redactor } from '../src/system/redaction.ts';

const [OLD, NEW] = ['v1.32.3+k3s1', 'v1.33.4+k3s1'];

function writeSettings(folder: string, size: number): void {
  const nodes = Array.from({ length: size }, (_, index) => ({
    name: `node-${index}`,
    address: countUp('198.18.0.1', index),
    labels: { rack: `r${index % 10}` },
  }));
  writeFileSync(
    join(folder, 'cluster.yaml'),
    stringify({ 'control-planes': nodes.slice(0, 3), workers: nodes.slice(3), 'pod-cidr': '10.48.0.0/14' }),
  );
}

function readSpec(folder: string): ClusterSpec {
  const redactor = new Redactor();
  const inputs = [{ name: 'command', text: 'validate', label: 'command' }];
  const collected = collectSettings({ inputs, problems: [], environment: {}, folder }, redactor);
  return derive(loadSettings(collected, new Map(), redactor)).spec;
}

function observationOf(cluster: string, spec: NodeSpec, hasJoined: boolean): ObservedHost {
  const { name = '', address, role } = spec;
  const empty: Facts = { ...EMPTY_HOST, hostName: name, machineId: name, nodeIp: address, subnets: ['198.18.0.0/16'] };
  if (!hasJoined) return { spec, facts: empty };
  const joined = {
    holds: 'data',
    installedAs: role,
    marker: { cluster, name },
    authority: 'one',
    running: true,
  } as const;
  const health = { voting: true, serving: true, memberId: name, etcdClusterId: 'one' };
  return { spec, facts: { ...empty, ...joined, version: OLD }, ...(role === 'control-plane' && { health }) };
}

function registrationOf(cluster: string, { name = '', role, address, port, user, ...node }: NodeSpec): Registration {
  const labels = { ...node.labels, [CLUSTER_LABEL]: cluster };
  return {
    name,
    role,
    labels,
    taints: [],
    nodeIps: [address],
    version: OLD,
    machineId: name,
    silent: false,
    cordoned: false,
    resourceVersion: '1',
    managed: { format: 1, address, port, user, labels: Object.keys(labels).sort(), taints: [] },
  };
}

function surveyOf(spec: ClusterSpec, hasJoined: boolean, version: string): Survey {
  const members = spec.nodes
    .filter(({ role }) => role === 'control-plane')
    .map(({ name = '', address }) => ({ id: name, node: name, address, learner: false }));
  const view = hasJoined
    ? {
        members,
        live: {
          clusterId: 'one',
          registrations: spec.nodes.map((node) => registrationOf(spec.name, node)),
          localData: [],
        },
      }
    : {};
  const nodes = identify(
    spec.nodes.map((node) => observationOf(spec.name, node, hasJoined)),
    view,
  );
  return { ...view, nodes, unlistedNodes: [], version, pinnedVersion: version, secrets: {}, fixed: {} };
}

function readAndPlan(folder: string): void {
  const spec = readSpec(folder);
  for (const survey of [surveyOf(spec, false, OLD), surveyOf(spec, true, OLD), surveyOf(spec, true, NEW)]) {
    const { refusals, errors } = makePlan({ kind: 'up' }, { ...spec, version: survey.version }, survey);
    if (refusals.length + errors.length > 0) throw new Error(JSON.stringify([...refusals, ...errors][0]));
  }
}

const folder = mkdtempSync(join(tmpdir(), 'time-plan-'));
try {
  writeSettings(folder, Number(process.argv[2]));
  // The first rounds mostly measure the JIT compiler, so the fastest round counts.
  const seconds = Array.from({ length: 6 }, () => {
    const began = performance.now();
    readAndPlan(folder);
    return (performance.now() - began) / 1000;
  });
  console.log(Math.min(...seconds));
} finally {
  rmSync(folder, { recursive: true });
}

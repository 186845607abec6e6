// What the members of one etcd cluster share.
import type { Secrets } from '../../../src/cluster/distribution.ts';
import type { Role } from '../../../src/cluster/spec.ts';

export interface Member {
  id: string;
  node: string;
  address: string;
  learner: boolean;
}

export interface Pod {
  name: string;
  node: string;
  /** The disruption budget that keeps it from being evicted. */
  budget?: string;
}

export function nodeObject(name: string, address: string, role: Role, version: string, cluster?: string) {
  const labels: Record<string, string> = {
    ...(cluster && { 'homelab-k8s/cluster': cluster }),
    ...(role === 'control-plane' && { 'node-role.kubernetes.io/control-plane': 'true' }),
  };
  return {
    metadata: { name, resourceVersion: '1', labels, annotations: {} as Record<string, string> },
    spec: {} as { unschedulable?: boolean },
    status: {
      addresses: [{ type: 'InternalIP', address }],
      conditions: [{ type: 'Ready', status: 'True' }],
      nodeInfo: { kubeletVersion: version, machineID: `id-${name}` },
    },
  };
}

/** All that a snapshot holds. */
export interface Contents {
  clusterId: string;
  authority: string;
  secrets: Secrets;
  nodes: Record<string, ReturnType<typeof nodeObject>>;
  passwords: Record<string, string>;
  heartbeats: Record<string, number>;
  pods: Pod[];
  volumes: { claim: string; node: string }[];
  /** What users have written. */
  notes: string[];
  /** The releases that Talos's own workloads are from. */
  builtIns?: string;
}

export interface Datastore {
  etcdClusterId: string;
  members: Member[];
  contents: Contents;
  /** It is one server's SQLite, and not etcd yet. */
  lone?: boolean;
  lease?: object;
}

export function emptyContents(serial: number, secrets: Secrets): Contents {
  const identity = { clusterId: `cluster-${serial}`, authority: `ca-${serial}`, secrets };
  return { ...identity, nodes: {}, passwords: {}, heartbeats: {}, pods: [], volumes: [], notes: [] };
}

export const copyOf = <T>(value: T): T => JSON.parse(JSON.stringify(value));

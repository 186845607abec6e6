// What the members of one etcd cluster share.
import type { KubeObject } from '../../../src/cluster/api/objects.ts';
import type { Secrets } from '../../../src/cluster/distribution.ts';
import type { Role } from '../../../src/cluster/spec.ts';
import { isRecord } from '../../../src/system/collections.ts';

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
  foundedAt: string;
  authority: string;
  secrets: Secrets;
  nodes: Record<string, ReturnType<typeof nodeObject>>;
  passwords: Record<string, string>;
  heartbeats: Record<string, number>;
  pods: Pod[];
  volumes: { claim: string; node: string }[];
  /** Every other Kubernetes object, by its path in the API. */
  objects: Record<string, KubeObject>;
  /** The kinds of those objects, which the API goes on knowing after they are deleted. */
  kinds: { apiVersion: string; kind: string }[];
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
  alarms?: { memberId: string; alarm: string }[];
}

export function emptyContents(serial: number, secrets: Secrets): Contents {
  const identity = { clusterId: `cluster-${serial}`, authority: `ca-${serial}`, secrets };
  const foundedAt = new Date().toISOString();
  return {
    ...identity,
    foundedAt,
    nodes: {},
    passwords: {},
    heartbeats: {},
    pods: [],
    volumes: [],
    objects: {},
    kinds: [],
    notes: [],
  };
}

export const copyOf = <T>(value: T): T => JSON.parse(JSON.stringify(value));

/** Applies a JSON merge patch. */
export function merge(target: object, change: object) {
  for (const [key, value] of Object.entries(change)) {
    if (value === null) Reflect.deleteProperty(target, key);
    else if (isRecord(value)) merge(((target as Record<string, object>)[key] ??= {}), value);
    else Object.assign(target, { [key]: value });
  }
}

// The fields of Kubernetes objects that the stand-in reads.
import type { KubernetesNode as BasicNode } from '../../shared/kubernetes.ts';

interface Conditions {
  status: { conditions?: { type: string; status: string }[] };
}

export interface Taint {
  key: string;
  value?: string;
  effect: string;
}

export type KubernetesNode = BasicNode & Conditions & { spec: { unschedulable?: boolean; taints?: Taint[] } };

export type Pod = Conditions & {
  metadata: { name: string; namespace: string; uid: string; ownerReferences?: { kind: string }[] };
  status: { hostIP?: string };
};

export const isReady = ({ status }: Conditions): boolean =>
  status.conditions?.some((condition) => condition.type === 'Ready' && condition.status === 'True') ?? false;

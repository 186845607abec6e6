// Pieces of the manifests that add-ons without a chart are made of.
import type { KubeObject } from '../cluster/api/objects.ts';

const NAMESPACE = 'kube-system';

export function rule(group: string, resources: string, verbs: string): object {
  return { apiGroups: [group], resources: resources.split(' '), verbs: verbs.split(' ') };
}

/** A ServiceAccount that may do what `rules` allow, in every namespace. */
export function account(name: string, rules: readonly object[]): KubeObject[] {
  const apiVersion = 'rbac.authorization.k8s.io/v1';
  const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name };
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace: NAMESPACE } },
    { apiVersion, kind: 'ClusterRole', metadata: { name }, rules },
    {
      apiVersion,
      kind: 'ClusterRoleBinding',
      metadata: { name },
      roleRef,
      subjects: [{ kind: 'ServiceAccount', name, namespace: NAMESPACE }],
    },
  ];
}

export function workload(kind: 'DaemonSet' | 'Deployment', name: string, container: object, pod: object): KubeObject {
  const labels = { 'app.kubernetes.io/name': name };
  const containers = [{ name, imagePullPolicy: 'IfNotPresent', ...container }];
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name, namespace: NAMESPACE, labels },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { ...pod, containers } } },
  };
}

import { expect, test } from '@jest/globals';
import type { KubeObject } from '../../src/cluster/api/objects.ts';
import { desiredObject } from '../../src/distributions/talos/built-ins.ts';

const writtenBy = (object: KubeObject, manager: string, fieldsV1: object): KubeObject => ({
  ...object,
  metadata: { ...object.metadata, managedFields: [{ manager, fieldsV1 }] },
});
const configMap = (data: object) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'mine' }, data });
const workload = (name: string, container: object) => ({
  apiVersion: 'apps/v1',
  kind: 'DaemonSet',
  metadata: { name, namespace: 'kube-system' },
  spec: { template: { spec: { containers: [{ name: 'main', ...container }] } } },
});
const ofContainer = (fields: object) => ({
  'f:spec': { 'f:template': { 'f:spec': { 'f:containers': { 'k:{"name":"main"}': fields } } } },
});

test.each(['talos', 'talosctl', 'homelab-k8s'])(
  'fields that %s wrote are updated or removed as the manifest says',
  (manager) => {
    const live = writtenBy(configMap({ a: 'old', b: 'old' }), manager, { 'f:data': { 'f:a': {}, 'f:b': {} } });
    expect(desiredObject(configMap({ a: 'new' }), live)?.data).toEqual({ a: 'new' });
  },
);

test('fields that were edited or added by hand stay', () => {
  const live = writtenBy(configMap({ a: 'old', b: 'hand', c: 'hand' }), 'kubectl-edit', {
    'f:data': { 'f:b': {}, 'f:c': {} },
  });
  expect(desiredObject(configMap({ a: 'new', b: 'new' }), live)?.data).toEqual({ a: 'new', b: 'hand', c: 'hand' });
});

test.each(['helm', 'kustomize-controller', 'argocd-controller'])(
  'an object that %s has taken over is left alone',
  (manager) => {
    const live = writtenBy(workload('cilium', { image: 'newer' }), manager, ofContainer({ 'f:image': {} }));
    expect(desiredObject(workload('cilium', { image: 'bootstrap' }), live)).toBeUndefined();
  },
);

test("kube-proxy's image follows the control planes whoever set it, and a variable that was added by hand stays", () => {
  const env = [{ name: 'A', value: 'b' }];
  const owned = ofContainer({
    'f:image': {},
    'f:env': { '.': {}, 'k:{"name":"A"}': { '.': {}, 'f:name': {}, 'f:value': {} } },
  });
  const live = writtenBy(workload('kube-proxy', { image: 'old', env }), 'kubectl-client-side-apply', owned);
  expect(desiredObject(workload('kube-proxy', { image: 'new' }), live)?.spec).toEqual(
    workload('kube-proxy', { image: 'new', env }).spec,
  );
});

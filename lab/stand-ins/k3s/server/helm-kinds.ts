// The CRDs of k3s's Helm controller.
import { hasStatus } from '../../shared/https.ts';
import type { Kubernetes } from '../../shared/kubernetes.ts';
import type { Server } from './server.ts';

export const group = 'helm.cattle.io';

export type FailurePolicy = 'abort' | 'reinstall' | 'retry';

/** The lab's newest release has k3s's current Helm controller. The older releases have the previous one. */
export const hasRetryPolicy = ({ version }: Server): boolean => Number(version.split('.')[1]) >= 34;

export async function defineHelmKinds(server: Server, api: Kubernetes): Promise<void> {
  const text = { type: 'string' };
  const policies: FailurePolicy[] = hasRetryPolicy(server) ? ['abort', 'reinstall', 'retry'] : ['abort', 'reinstall'];
  const common = { valuesContent: text, failurePolicy: { ...text, enum: policies, default: 'reinstall' } };
  const path = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

  for (const [kind, properties] of Object.entries({ HelmChart: { ...common, chart: text }, HelmChartConfig: common })) {
    const plural = `${kind.toLowerCase()}s`;
    const name = `${plural}.${group}`;
    const schema = { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', properties } } } };
    const versions = [{ name: 'v1', served: true, storage: true, schema }];
    const spec = { group, names: { kind, plural }, scope: 'Namespaced', versions };
    await api.send('POST', path, { metadata: { name }, spec }).catch((error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
      return api.send('PATCH', `${path}/${name}`, { spec });
    });
  }
  // Fails until the kind is served.
  await api.get(`/apis/${group}/v1/helmcharts`);
}

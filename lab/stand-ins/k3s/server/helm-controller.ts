// Installs the packaged HelmCharts with the values of their HelmChartConfigs. k3s runs Helm in a Job; this runs it here.
import { createHash } from 'node:crypto';
import { write } from '../../shared/files.ts';
import { hasStatus } from '../../shared/https.ts';
import type { Kubernetes } from '../../shared/kubernetes.ts';
import { log, notImplemented } from '../../shared/log.ts';
import { run } from '../../shared/programs.ts';
import type { Server } from './server.ts';

interface Resource {
  metadata: { name: string; namespace: string; deletionTimestamp?: string; annotations?: Record<string, string> };
  spec?: { chart?: string; valuesContent?: string };
}

const group = 'helm.cattle.io';
const finalizer = 'wrangler.cattle.io/on-helm-chart-remove';
const installedKey = 'homelab-k8s.lab/installed';
const retryPause = 15_000;

const fieldsOfKinds = {
  HelmChart: ['chart', 'valuesContent'],
  HelmChartConfig: ['failurePolicy', 'valuesContent'],
};

export async function defineHelmKinds(api: Kubernetes): Promise<void> {
  for (const [kind, fields] of Object.entries(fieldsOfKinds)) {
    const plural = `${kind.toLowerCase()}s`;
    const spec = { type: 'object', properties: Object.fromEntries(fields.map((field) => [field, { type: 'string' }])) };
    const schema = { openAPIV3Schema: { type: 'object', properties: { spec } } };
    const versions = [{ name: 'v1', served: true, storage: true, schema }];
    await api
      .send('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
        metadata: { name: `${plural}.${group}` },
        spec: { group, names: { kind, plural }, scope: 'Namespaced', versions },
      })
      .catch((error: unknown) => {
        if (!hasStatus(error, 409)) throw error;
      });
  }
  // Fails until the kind is served.
  await api.get(`/apis/${group}/v1/helmcharts`);
}

function helm({ folder }: Server, { metadata }: Resource, command: string, ...args: string[]): Promise<string> {
  const target = [`--kubeconfig=${folder}/cred/supervisor.kubeconfig`, `--namespace=${metadata.namespace}`];
  return run(['env', 'HOME=/run/k3s/helm', '/opt/lab/helm', command, metadata.name, ...args, ...target]);
}

async function install(server: Server, chart: Resource, values: string[]): Promise<void> {
  const archive = /^https:\/\/%\{KUBERNETES_API\}%\/static\/charts\/([^/]+)$/.exec(chart.spec?.chart ?? '')?.[1];
  if (!archive) throw notImplemented('a HelmChart that k3s does not package');
  const flags = values.map((content, index) => {
    write(`/run/k3s/helm/values-${index}.yaml`, content);
    return `--values=/run/k3s/helm/values-${index}.yaml`;
  });
  const upgrade = (): Promise<string> =>
    helm(server, chart, 'upgrade', `/opt/lab/charts/${archive}`, '--install', ...flags);
  await upgrade().catch(async (error: unknown) => {
    // As k3s does by default, a release that is stuck or has failed is installed afresh.
    if (!/^STATUS: (pending|failed|uninstalling)/m.test(await helm(server, chart, 'status').catch(() => ''))) {
      throw error;
    }
    await helm(server, chart, 'uninstall');
    await upgrade();
  });
  log('info', `Installed HelmChart ${chart.metadata.namespace}/${chart.metadata.name}`);
}

/** Returns one round of the controller. */
export function helmController(server: Server, api: Kubernetes): () => Promise<void> {
  const list = async (plural: string): Promise<Resource[]> =>
    (await api.get<{ items: Resource[] }>(`/apis/${group}/v1/${plural}`)).items;
  const retryAt = new Map<string, number>();

  async function reconcile(chart: Resource, configs: Resource[]): Promise<void> {
    const { name, namespace, deletionTimestamp, annotations } = chart.metadata;
    const path = `/apis/${group}/v1/namespaces/${namespace}/helmcharts/${name}`;
    if (deletionTimestamp) {
      await helm(server, chart, 'uninstall', '--ignore-not-found');
      await api.send('PATCH', path, { metadata: { finalizers: null } });
      return;
    }
    const config = configs.find(({ metadata }) => metadata.name === name && metadata.namespace === namespace);
    const values = [chart, config].map((resource) => resource?.spec?.valuesContent ?? '');
    const wanted = createHash('sha256')
      .update(JSON.stringify([path, chart.spec?.chart, values]))
      .digest('hex');
    if (annotations?.[installedKey] === wanted || Date.now() < (retryAt.get(wanted) ?? 0)) return;
    retryAt.set(wanted, Date.now() + retryPause);
    await api.send('PATCH', path, { metadata: { finalizers: [finalizer], annotations: { [installedKey]: null } } });
    await install(server, chart, values);
    await api.send('PATCH', path, { metadata: { annotations: { [installedKey]: wanted } } });
    retryAt.delete(wanted);
  }

  return async () => {
    const [charts, configs] = await Promise.all([list('helmcharts'), list('helmchartconfigs')]);
    for (const chart of charts) await reconcile(chart, configs);
  };
}

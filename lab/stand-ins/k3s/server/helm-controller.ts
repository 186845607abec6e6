// Installs the packaged HelmCharts with the values of their HelmChartConfigs, and reports progress in a Job, as k3s does.
import { createHash } from 'node:crypto';
import { hasStatus } from '../../shared/https.ts';
import type { Kubernetes } from '../../shared/kubernetes.ts';
import { log, messageOf } from '../../shared/log.ts';
import { install, uninstall, type Installation } from './helm-job.ts';
import { group, type FailurePolicy } from './helm-kinds.ts';
import type { Server } from './server.ts';

interface Metadata {
  name: string;
  namespace: string;
  uid: string;
  creationTimestamp: string;
  deletionTimestamp?: string;
}

interface Resource {
  metadata: Metadata;
  spec?: { chart?: string; valuesContent?: string; failurePolicy: FailurePolicy };
}

interface Job {
  metadata: Metadata;
  spec: { template: { metadata: { annotations: Record<string, string> } } };
  status: { active?: number; succeeded?: number };
}

const finalizer = 'wrangler.cattle.io/on-helm-chart-remove';
const chartLabel = 'helmcharts.helm.cattle.io/chart';
const hashKey = 'helmcharts.helm.cattle.io/configHash';
const retryPause = 10_000;
const container = { name: 'helm', image: 'localhost/busybox:lab' };

const chartPath = ({ namespace, name }: Metadata): string =>
  `/apis/${group}/v1/namespaces/${namespace}/helmcharts/${name}`;
const jobsPath = (namespace: string): string => `/apis/batch/v1/namespaces/${namespace}/jobs`;

async function replace(api: Kubernetes, path: string, name: string, metadata: object, body: object): Promise<string> {
  await api.send('DELETE', `${path}/${name}?propagationPolicy=Background`).catch((error: unknown) => {
    if (!hasStatus(error, 404)) throw error;
  });
  return api.send('POST', path, { metadata: { name, ...metadata }, ...body });
}

/** Kubernetes starts no pod for a Job that names another controller. */
async function createJob(api: Kubernetes, { metadata }: Resource, values: string[], hash: string): Promise<Job> {
  const { name, namespace, uid } = metadata;
  await api.send('PATCH', chartPath(metadata), { metadata: { finalizers: [finalizer] } });
  const owned = { ownerReferences: [{ apiVersion: `${group}/v1`, kind: 'HelmChart', name, uid }] };
  const [own, configured] = values.map((content) => (content === '' ? undefined : content));
  await replace(api, `/api/v1/namespaces/${namespace}/secrets`, `chart-values-${name}`, owned, {
    type: 'helmcharts.helm.cattle.io/values',
    stringData: { HelmChartValuesContent: own, HelmChartConfigValuesContent: configured },
  });
  const template = {
    metadata: { annotations: { [hashKey]: hash } },
    spec: { restartPolicy: 'OnFailure', containers: [container] },
  };
  const labelled = { ...owned, labels: { [chartLabel]: name } };
  const spec = { managedBy: 'homelab-k8s.lab/helm-controller', template };
  return JSON.parse(await replace(api, jobsPath(namespace), `helm-install-${name}`, labelled, { spec })) as Job;
}

async function setStatus(api: Kubernetes, { metadata }: Job, status: object): Promise<void> {
  await api.send('PATCH', `${jobsPath(metadata.namespace)}/${metadata.name}/status`, {
    status: { startTime: metadata.creationTimestamp, ...status },
  });
}

/** The first failure gets a pod, whose log has Helm's error. */
async function noteFailure(api: Kubernetes, job: Job, message: string): Promise<void> {
  const { name, namespace, uid } = job.metadata;
  log('error', `Job ${namespace}/${name} failed: ${message}`);
  if (job.status.active) return;
  const ownerReferences = [{ apiVersion: 'batch/v1', kind: 'Job', name, uid }];
  const command = ['sh', '-c', 'echo + helm; echo "$0"; echo + exit; exit 1', message];
  await api.send('POST', `/api/v1/namespaces/${namespace}/pods`, {
    metadata: { generateName: `${name}-`, labels: { 'job-name': name }, ownerReferences },
    spec: { restartPolicy: 'Never', containers: [{ ...container, command }] },
  });
  await setStatus(api, job, { active: 1 });
}

/** The real controller runs Helm in a pod, which needs a Ready node. */
async function canRunPods(api: Kubernetes): Promise<boolean> {
  const { items } = await api.get<{ items: { status: { conditions?: { type: string; status: string }[] } }[] }>(
    '/api/v1/nodes',
  );
  return items.some(({ status }) => status.conditions?.some((one) => one.type === 'Ready' && one.status === 'True'));
}

async function runJob(server: Server, api: Kubernetes, job: Job, installation: Installation): Promise<void> {
  try {
    await install(server, api, installation);
  } catch (error) {
    return noteFailure(api, job, messageOf(error));
  }
  const conditions = ['SuccessCriteriaMet', 'Complete'].map((type) => ({ type, status: 'True' }));
  await setStatus(api, job, { active: 0, succeeded: 1, completionTime: new Date().toISOString(), conditions });
}

/** Returns a function that reconciles every HelmChart once. */
export function helmController(server: Server, api: Kubernetes): () => Promise<void> {
  const list = async <T>(path: string): Promise<T[]> => (await api.get<{ items: T[] }>(path)).items;
  const retryAt = new Map<string, number>();

  async function reconcile(chart: Resource, configs: Resource[], jobs: Job[]): Promise<void> {
    const { name, namespace, deletionTimestamp } = chart.metadata;
    if (deletionTimestamp) {
      await uninstall(server, chart.metadata);
      await api.send('PATCH', chartPath(chart.metadata), { metadata: { finalizers: null } });
      return;
    }
    const named = <T extends { metadata: Metadata }>(items: T[], wanted: string): T | undefined =>
      items.find(({ metadata }) => metadata.name === wanted && metadata.namespace === namespace);
    const config = named(configs, name);
    const values = [chart, config].map((resource) => resource?.spec?.valuesContent ?? '');
    const failurePolicy = config?.spec?.failurePolicy ?? chart.spec?.failurePolicy ?? 'reinstall';
    const installation = { name, namespace, chart: chart.spec?.chart ?? '', values, failurePolicy };
    const hash = createHash('sha256').update(JSON.stringify(installation)).digest('hex');

    const found = named(jobs, `helm-install-${name}`);
    const isCurrent = found?.spec.template.metadata.annotations[hashKey] === hash;
    const job = found && isCurrent ? found : await createJob(api, chart, values, hash);
    if (job.status.succeeded || Date.now() < (retryAt.get(job.metadata.uid) ?? 0) || !(await canRunPods(api))) return;
    retryAt.set(job.metadata.uid, Date.now() + retryPause);
    await runJob(server, api, job, installation);
  }

  return async () => {
    const [charts, configs, jobs] = await Promise.all([
      list<Resource>(`/apis/${group}/v1/helmcharts`),
      list<Resource>(`/apis/${group}/v1/helmchartconfigs`),
      list<Job>(`/apis/batch/v1/jobs?labelSelector=${chartLabel}`),
    ]);
    for (const chart of charts) await reconcile(chart, configs, jobs);
  };
}

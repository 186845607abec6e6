// k3s installs Traefik with a Job of its Helm controller, which takes more values from a HelmChartConfig.
import type { KubernetesApi } from '../cluster/api/kubernetes.ts';
import { idOf, type KubeObject, type Metadata } from '../cluster/api/objects.ts';
import { descriptionOf, listReleases, ownerOf, releaseReference } from '../cluster/api/releases.ts';

export const TRAEFIK = { name: 'traefik', namespace: 'kube-system' };
const JOB = 'helm-install-traefik';
const CORE = `/api/v1/namespaces/${TRAEFIK.namespace}`;
const LONGEST_ERROR = 1000;

interface ConfigDefinition {
  spec: {
    versions: {
      schema?: {
        openAPIV3Schema: { properties?: { spec?: { properties?: { failurePolicy?: { enum?: string[] } } } } };
      };
    }[];
  };
}

export function isOfPackagedRelease(name: string, metadata: Metadata): boolean {
  const owner = ownerOf(metadata);
  return owner?.namespace === TRAEFIK.namespace && owner.name === name;
}

/**
 * Without a failure policy the CRD fills in `reinstall`, which overrides the `retry` of k3s's own HelmChart. The Job
 * would then uninstall Traefik after an upgrade that fails.
 */
export function helmChartConfig(valuesContent: string, { retry }: { retry: boolean }): KubeObject {
  const spec = { valuesContent, ...(retry && { failurePolicy: 'retry' }) };
  return { apiVersion: 'helm.cattle.io/v1', kind: 'HelmChartConfig', metadata: TRAEFIK, spec };
}

/** Older releases of k3s refuse that policy, or take it for `abort`. */
export async function supportsRetry(api: KubernetesApi): Promise<boolean> {
  const definition = await api.find<ConfigDefinition>(
    '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/helmchartconfigs.helm.cattle.io',
  );
  return (definition?.spec.versions ?? []).some(({ schema }) =>
    schema?.openAPIV3Schema.properties?.spec?.properties?.failurePolicy?.enum?.includes('retry'),
  );
}

/** Helm's error can quote values, so it goes below the message's first line. `drift` publishes only the first line. */
export async function assertValuesApplied(api: KubernetesApi, valuesContent: string): Promise<void> {
  // The controller writes this Secret and then replaces the Job, so they are read in that order. Its keys vary by release.
  const secret = await api.find<{ data?: Record<string, string> }>(`${CORE}/secrets/chart-values-${TRAEFIK.name}`);
  if (!Object.values(secret?.data ?? {}).includes(Buffer.from(valuesContent).toString('base64'))) {
    throw new Error("k3s's Helm controller has not read the HelmChartConfig kube-system/traefik");
  }
  const job = await api.find<{ status: { succeeded?: number } }>(
    `/apis/batch/v1/namespaces/${TRAEFIK.namespace}/jobs/${JOB}`,
  );
  const release = (await listReleases(api)).get(idOf(releaseReference(TRAEFIK)));
  // Under `retry` the Job can succeed although Helm has failed.
  if (job?.status.succeeded && release?.status === 'deployed') return;

  const cause = (await errorInJobLog(api)) ?? (release?.status === 'failed' && (await descriptionOf(api, release)));
  const summary = `the Job kube-system/${JOB} has not applied Traefik's values`;
  throw new Error(cause ? `${summary}\n${cause.slice(0, LONGEST_ERROR)}` : summary);
}

async function errorInJobLog(api: KubernetesApi): Promise<string | undefined> {
  const [pod] = await api.listMetadata(`${CORE}/pods?labelSelector=job-name%3D${JOB}`);
  // A pod that has not started has no log.
  const log = pod && (await api.getText(`${CORE}/pods/${pod.name}/log?tailLines=50`).catch(() => ''));
  // The Job's script traces its commands, each after a plus sign.
  return log?.match(/^Error: .*(\n[^+\n].*)*/gm)?.at(-1);
}

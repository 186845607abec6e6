// Traefik. A built-in Traefik is configured through its Helm values, because a patch on its Service would be lost at
// the next install. Without a built-in one, Traefik is installed as an ordinary chart.
import type { KubernetesApi } from '../cluster/api/kubernetes.ts';
import { idOf, type KubeObject } from '../cluster/api/objects.ts';
import { descriptionOf, listReleases, releaseReference } from '../cluster/api/releases.ts';
import type { AddOn } from '../cluster/platform/add-on.ts';
import { parseIp } from '../cluster/value-parsers.ts';
import type { AddOnDefinition } from '../definitions/add-on.ts';
import type { SettingsOf } from '../definitions/entry.ts';
import { issue, options, orOff, parsed } from '../system/fields.ts';
import { formatKubeYaml } from '../system/kube-yaml.ts';
import type { LoadBalancerSettings, Service } from './load-balancer.ts';
import { chartKeys, mergeValues, objects, release } from './parts.ts';
import { CRDS, isOfPackagedRelease, objectsLostWithTraefik } from './traefik-crds.ts';

const CHART = { repository: 'https://traefik.github.io/charts', name: 'traefik', version: '40.1.0' };
const ANNOTATION = 'kube-vip.io/loadbalancerIPs';
const NAME = 'ingress';
const TRAEFIK = { name: 'traefik', namespace: 'kube-system' };
// k3s installs Traefik with this Job of its Helm controller, which takes more values from a HelmChartConfig.
const JOB = 'helm-install-traefik';
const CORE = `/api/v1/namespaces/${TRAEFIK.namespace}`;
const LONGEST_ERROR = 1000;

const keys = {
  inputs: {
    'ingress-vip': orOff(
      parsed(parseIp),
      "Traefik's own address, which no other Service can take. Turns k3s's ServiceLB off.",
    ),
  },
  file: {
    traefik: orOff(
      options(chartKeys(CHART)),
      "The ingress controller: k3s's own, unless false. On Talos a chart, installed if true or with ingress-vip.",
    ),
  },
};

/**
 * An admission policy that refuses the address to any other Service. It also refuses any other address to Traefik,
 * which the cloud provider might assign from the pool before Traefik's values are applied.
 */
function reservation(address: string): KubeObject[] {
  const [apiVersion, name] = ['admissionregistration.k8s.io/v1', 'homelab-k8s-ingress-vip'];
  const annotated = (service: string): string => `${service}.metadata.?annotations['${ANNOTATION}'].orValue('')`;
  const holdsAddress = (list: string): string => `(${list}).split(',').exists(one, one.trim() == '${address}')`;
  const asked = `${annotated('object')} + ',' + object.spec.?loadBalancerIP.orValue('')`;
  const isAsBefore = `${annotated('object')} == (oldObject == null ? '' : ${annotated('oldObject')})`;
  const isTraefik = `object.metadata.namespace == '${TRAEFIK.namespace}' && object.metadata.name == '${TRAEFIK.name}'`;
  const spec = {
    matchConstraints: {
      resourceRules: [
        { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources: ['services'] },
      ],
    },
    validations: [
      {
        expression: `${isTraefik} || !${holdsAddress(asked)}`,
        message: `${address} is ingress-vip, which only Traefik may have`,
      },
      {
        expression: `!(${isTraefik}) || ${isAsBefore} || ${annotated('object')} == '' || ${holdsAddress(annotated('object'))}`,
        message: `Traefik's address is ingress-vip, ${address}`,
      },
    ],
  };
  return [
    { apiVersion, kind: 'ValidatingAdmissionPolicy', metadata: { name }, spec },
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata: { name },
      spec: { policyName: name, validationActions: ['Deny'] },
    },
  ];
}

async function assertServedAt(api: KubernetesApi, address: string): Promise<void> {
  const service = await api.find<Service>(`${CORE}/services/${TRAEFIK.name}`);
  if (!service) throw new Error('the Service kube-system/traefik is not there');
  if (!service.status.loadBalancer?.ingress?.some(({ ip }) => ip === address)) {
    throw new Error(
      `the Service kube-system/traefik does not have ${address}, which it gets once a Traefik pod is ready`,
    );
  }
}

interface ConfigDefinition {
  spec: {
    versions: {
      schema?: {
        openAPIV3Schema: { properties?: { spec?: { properties?: { failurePolicy?: { enum?: string[] } } } } };
      };
    }[];
  };
}

/**
 * Without a failure policy the CRD fills in `reinstall`, which overrides the `retry` of k3s's own HelmChart. The Job
 * would then uninstall Traefik after an upgrade that fails.
 */
function helmChartConfig(valuesContent: string, retry: boolean): KubeObject {
  const spec = { valuesContent, ...(retry && { failurePolicy: 'retry' }) };
  return { apiVersion: 'helm.cattle.io/v1', kind: 'HelmChartConfig', metadata: TRAEFIK, spec };
}

/** Older releases of k3s refuse the failure policy `retry`, or treat it as `abort`. */
async function supportsRetry(api: KubernetesApi): Promise<boolean> {
  const definition = await api.find<ConfigDefinition>(`${CRDS}/helmchartconfigs.helm.cattle.io`);
  return (definition?.spec.versions ?? []).some(({ schema }) =>
    schema?.openAPIV3Schema.properties?.spec?.properties?.failurePolicy?.enum?.includes('retry'),
  );
}

/** Helm's error can quote values, so it goes below the message's first line. `drift` publishes only the first line. */
async function assertValuesApplied(api: KubernetesApi, valuesContent: string): Promise<void> {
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

export type IngressSettings = SettingsOf<typeof keys> & LoadBalancerSettings;

export const ingress: AddOnDefinition<typeof keys, IngressSettings> = {
  keys,
  reservedNames: [NAME],

  *issues({ 'ingress-vip': address, 'load-balancer-pool': pool = [], traefik }, { vip, addresses, distribution }) {
    const { hasBuiltInIngress, title } = distribution;
    if (address && [vip?.address, ...addresses].includes(address)) {
      yield issue(['ingress-vip'], `${address} is api-vip or a node's address; expected one of its own`);
    }
    if (address && traefik === null) yield issue(['ingress-vip'], "is Traefik's address, but traefik is false");
    if (hasBuiltInIngress && (traefik?.version ?? traefik?.repository)) {
      yield issue(['traefik'], `comes with ${title}, so it takes only values`);
    }
    if (!hasBuiltInIngress && traefik && !address && pool.length === 0 && !traefik.values.service) {
      const advice = 'set ingress-vip, load-balancer-pool or its values.service';
      yield issue(['traefik'], `would wait for an address, which nothing on ${title} gives; ${advice}`);
    }
  },

  define({ 'ingress-vip': address, traefik }, { distribution: { hasBuiltInIngress } }) {
    const values = mergeValues(
      address ? { service: { annotations: { [ANNOTATION]: address } } } : {},
      traefik?.values ?? {},
    );
    if (hasBuiltInIngress ? Object.keys(values).length === 0 : !traefik && !address) return [];
    const common = { name: NAME, keys: ['traefik', 'ingress-vip'] };
    const policy = address ? objects(...reservation(address)) : [];
    if (!hasBuiltInIngress) {
      const stages = [policy, [release(TRAEFIK, CHART, { ...traefik, values }, {})]];
      return [{ ...common, stages, assertWorking: address ? (api) => assertServedAt(api, address) : undefined }];
    }

    const valuesContent = formatKubeYaml(values);
    const stagesWith = (retry: boolean): AddOn['stages'] => [policy, objects(helmChartConfig(valuesContent, retry))];
    return [
      {
        ...common,
        stages: stagesWith(true),
        stagesIn: async (api) => stagesWith(await supportsRetry(api)),
        hasWorkload: (metadata) => isOfPackagedRelease(TRAEFIK.name, metadata),
        async assertWorking(api): Promise<void> {
          await assertValuesApplied(api, valuesContent);
          if (address) await assertServedAt(api, address);
        },
      },
    ];
  },

  disabledComponents: ({ traefik }, { distribution }) =>
    distribution.hasBuiltInIngress && traefik === null
      ? [{ name: NAME, component: 'traefik', losses: objectsLostWithTraefik }]
      : [],
};

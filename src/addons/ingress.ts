// Traefik. A built-in Traefik is configured through its Helm values, because a patch on its Service would be lost at
// the next install. Without a built-in one, Traefik is installed as an ordinary chart.
import type { KubernetesApi } from '../cluster/api/kubernetes.ts';
import type { KubeObject } from '../cluster/api/objects.ts';
import type { AddOn } from '../cluster/platform/add-on.ts';
import { parseIp } from '../cluster/values.ts';
import type { AddOnDefinition } from '../definitions/add-on.ts';
import type { SettingsOf } from '../definitions/entry.ts';
import { issue, options, orOff, parsed } from '../system/fields.ts';
import { formatKubeYaml } from '../system/kube-yaml.ts';
import type { LoadBalancerSettings } from './load-balancer.ts';
import { chartKeys, mergeValues, objects, release } from './parts.ts';
import {
  assertValuesApplied,
  helmChartConfig,
  isOfPackagedRelease,
  supportsRetry,
  TRAEFIK,
} from './packaged-traefik.ts';
import { objectsLostWithTraefik } from './traefik-crds.ts';

const CHART = { repository: 'https://traefik.github.io/charts', name: 'traefik', version: '40.1.0' };
const ANNOTATION = 'kube-vip.io/loadbalancerIPs';
const NAME = 'ingress';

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
  const service = await api.find<{ status: { loadBalancer: { ingress?: { ip: string }[] } } }>(
    `/api/v1/namespaces/${TRAEFIK.namespace}/services/${TRAEFIK.name}`,
  );
  if (!service) throw new Error('the Service kube-system/traefik is not there');
  if (!service.status.loadBalancer.ingress?.some(({ ip }) => ip === address)) {
    throw new Error(
      `the Service kube-system/traefik does not have ${address}, which it gets once a Traefik pod is ready`,
    );
  }
}

export type IngressSettings = SettingsOf<typeof keys> & LoadBalancerSettings;

export const ingress: AddOnDefinition<typeof keys, IngressSettings> = {
  keys,
  reservedNames: [NAME],

  issues({ 'ingress-vip': address, 'load-balancer-pool': pool = [], traefik }, { vip, addresses, distribution }) {
    const { hasBuiltInIngress, title } = distribution;
    const isTaken = [vip?.address, ...addresses].includes(address ?? '');
    return [
      ...issue(['ingress-vip'], isTaken, `${address ?? ''} is api-vip or a node's address; expected one of its own`),
      ...issue(['ingress-vip'], address && traefik === null, "is Traefik's address, but traefik is false"),
      ...issue(
        ['traefik'],
        hasBuiltInIngress && (traefik?.version ?? traefik?.repository),
        `comes with ${title}, so it takes only values`,
      ),
      ...issue(
        ['traefik'],
        !hasBuiltInIngress && traefik && !address && pool.length === 0 && !traefik.values.service,
        `would wait for an address, which nothing on ${title} gives; set ingress-vip, load-balancer-pool or its values.service`,
      ),
    ];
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
    const stagesWith = (retry: boolean): AddOn['stages'] => [
      policy,
      objects(helmChartConfig(valuesContent, { retry })),
    ];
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

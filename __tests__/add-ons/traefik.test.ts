import { gzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import { healthProblemsOf } from '../../src/cluster/platform/health.ts';
import { backupBefore, planPlatform } from '../../src/cluster/platform/plan.ts';
import { surveyPlatform } from '../../src/cluster/platform/survey.ts';
import { apiWith, ofRelease } from './fake-api.ts';
import { derived } from './platform.ts';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const SYSTEM = '/api/v1/namespaces/kube-system';
const CRD_CHART = '/apis/helm.cattle.io/v1/namespaces/kube-system/helmcharts/traefik-crd';
const fromManifest = (name: string) => ({ metadata: { annotations: { 'objectset.rio.cattle.io/owner-name': name } } });

async function planOn(content: Record<string, unknown>, settings: object, confirm: string[] = []) {
  const { spec, platform } = derived(settings, confirm);
  const plan = planPlatform(platform, await surveyPlatform(apiWith(content), platform));
  const refusals = plan.refusals.map(({ subject, message }) => `${subject}: ${message}`).join('\n');
  return { ...plan, refusals, backup: backupBefore(spec, plan.removals) };
}

describe("turning k3s's Traefik off", () => {
  function definition(kind: string, group: string, annotations: object, objects: object[]) {
    const plural = `${kind.toLowerCase()}s`;
    const versions = [
      { name: 'v0', served: false },
      { name: 'v1', served: true },
    ];
    const content = {
      [`${CRDS}/${plural}.${group}`]: { spec: { group, names: { kind, plural }, versions } },
      [`/apis/${group}/v1/${plural}`]: { items: objects.map((metadata) => ({ metadata })) },
    };
    return { metadata: { name: `${plural}.${group}`, annotations }, content };
  }
  function cluster(manifest: string, ...definitions: ReturnType<typeof definition>[]) {
    const chart = { [CRD_CHART]: fromManifest(manifest), [CRDS]: { items: definitions } };
    return Object.assign(chart, ...definitions.map(({ content }) => content));
  }
  const packaged = ofRelease('traefik-crd');
  const shop = [{ namespace: 'web', name: 'shop' }];
  const routes = definition('IngressRoute', 'traefik.io', packaged, shop);

  test("lists the user's objects that go with its CRDs, and needs consent and a backup", async () => {
    const content = cluster(
      'traefik',
      routes,
      definition('HTTPRoute', 'gateway.networking.k8s.io', packaged, shop),
      definition('GRPCRoute', 'gateway.networking.k8s.io', { ...packaged, 'helm.sh/resource-policy': 'keep' }, shop),
      definition('Certificate', 'cert-manager.io', ofRelease('cert-manager'), shop),
    );
    expect((await planOn(content, { traefik: false })).refusals).toMatch(
      /^ingress: this would be lost:\nIngressRoute web\/shop\nHTTPRoute web\/shop\nconfirm: .*confirm: ingress$/,
    );
    expect(await planOn(content, { traefik: false }, ['ingress'])).toMatchObject({
      refusals: '',
      backup: [{ verb: 'backup', trigger: 'before-removal' }],
    });
  });

  const dashboard = { namespace: 'kube-system', name: 'traefik-dashboard', annotations: ofRelease('traefik') };
  test.each([
    ["only Traefik's own objects", cluster('traefik', definition('IngressRoute', 'traefik.io', packaged, [dashboard]))],
    ["CRDs from the user's own HelmChart of the same name", cluster('my-traefik', routes)],
    ['Traefik off already', {}],
  ])('needs neither with %s', async (_title, content) => {
    expect(await planOn(content, { traefik: false })).toMatchObject({ refusals: '', removals: [], backup: [] });
  });
});

describe("values for k3s's Traefik", () => {
  const settings = { traefik: { values: { replicas: 2 } } };

  test.each([
    [['abort', 'reinstall', 'retry'], 'retry'],
    [['abort', 'reinstall'], undefined],
    [undefined, undefined],
  ])('where the CRD allows %j, the failure policy is %s', async (allowed, policy) => {
    const openAPIV3Schema = { properties: { spec: { properties: { failurePolicy: { enum: allowed } } } } };
    const definition = { spec: { versions: [{ schema: { openAPIV3Schema } }] } };
    const { addOns } = await planOn({ [`${CRDS}/helmchartconfigs.helm.cattle.io`]: definition }, settings);
    expect(addOns[0]?.parts.map(({ part }) => part.type === 'object' && part.object.spec)).toEqual([
      { valuesContent: 'replicas: 2\n', failurePolicy: policy },
    ]);
  });

  async function problem({ read = 'replicas: 2\n', succeeded = 1, status = 'deployed', log = '', readyReplicas = 1 }) {
    const record = { info: { status, description: 'Upgrade "traefik" failed: cannot patch' } };
    const labels = { name: 'traefik', version: '2', status };
    const deployment = {
      metadata: { name: 'traefik', namespace: 'kube-system', generation: 1, annotations: ofRelease('traefik') },
      spec: { replicas: 1, selector: { matchLabels: { app: 'traefik' } } },
      status: { observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas },
    };
    const api = apiWith({
      [`${SYSTEM}/secrets/chart-values-traefik`]: { data: { HelmChartConfigValuesContent: btoa(read) } },
      '/apis/batch/v1/namespaces/kube-system/jobs/helm-install-traefik': { status: { succeeded } },
      '/api/v1/secrets?labelSelector=owner%3Dhelm': { items: [{ metadata: { namespace: 'kube-system', labels } }] },
      [`${SYSTEM}/secrets/sh.helm.release.v1.traefik.v2`]: {
        data: { release: btoa(gzipSync(JSON.stringify(record)).toString('base64')) },
      },
      [`${SYSTEM}/pods?labelSelector=job-name%3Dhelm-install-traefik`]: { items: [{ metadata: { name: 'job' } }] },
      [`${SYSTEM}/pods/job/log?tailLines=50`]: log,
      '/apis/apps/v1/deployments': { items: [deployment] },
    });
    return (await healthProblemsOf(api, derived(settings).platform.addOns)).get('ingress');
  }

  test('are healthy once its Job has applied them', async () => {
    expect(await problem({})).toBeUndefined();
  });

  test.each([
    ['the Job that has succeeded had the old values', { read: 'replicas: 1\n' }, /has not read the HelmChartConfig/],
    ['the Job is still running', { succeeded: 0 }, /has not applied Traefik's values$/],
    [
      'the chart refuses them',
      { succeeded: 0, log: '+ helm upgrade\nError: UPGRADE FAILED: schema:\n- replicas is not allowed\n\n+ exit\n' },
      /values\nError: UPGRADE FAILED: schema:\n- replicas is not allowed$/,
    ],
    ['the Job has succeeded over a failed release', { status: 'failed' }, /values\nUpgrade "traefik" failed/],
    ["Traefik's pod is not ready", { readyReplicas: 0 }, /kube-system\/traefik/],
  ])('are unhealthy while %s', async (_title, state, message) => {
    expect(await problem(state)).toMatch(message);
  });
});

describe("the user's charts, manifests and hooks", () => {
  const own = {
    charts: [{ name: 'app', chart: 'oci://example.org/app', version: '1.0.0' }],
    manifests: ['a.yaml'],
    hooks: { 'after-up': [{ run: 'true' }] },
  };
  const files = { 'a.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n' };
  const talos = { distribution: 'talos' };
  const prerequisites = (settings: object) =>
    derived({ ...own, ...settings }, [], files).platform.addOns.flatMap(({ name, prerequisite }) =>
      prerequisite ? [{ ...prerequisite, name }] : [],
    );

  test.each([
    [{}, ['app', 'manifests', 'after-up']],
    [{ traefik: false }, []],
    [talos, []],
    [{ ...talos, 'ingress-vip': '192.0.2.49' }, ['app', 'manifests', 'after-up']],
  ])("with %j, those that wait for Traefik's CRDs are %j", (settings, names) => {
    expect(prerequisites(settings).map(({ name }) => name)).toEqual(names);
  });

  test('wait on k3s only while it has yet to install those CRDs', async () => {
    const check = (content: Record<string, unknown>) => prerequisites({})[0]?.check(apiWith(content));
    const partly = { '/apis/traefik.io/v1alpha1': { resources: [{ kind: 'IngressRoute' }] } };
    await expect(check({ ...partly, [CRD_CHART]: fromManifest('traefik') })).rejects.toThrow('Middleware');
    await expect(check({})).resolves.toBeUndefined();
  });
});

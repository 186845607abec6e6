import { expect, test } from '@jest/globals';
import type { KubernetesApi } from '../../src/cluster/api/kubernetes.ts';
import { leastEtcdFor } from '../../src/distributions/k3s/release.ts';
import { derive } from '../../src/settings/derive.ts';
import { ONE_NODE, settingsOf } from '../support/settings.ts';

test('k3s 1.37 needs etcd 3.6.11 first', () => {
  expect(['v1.36.5+k3s1', 'v1.37.1+k3s1'].map(leastEtcdFor)).toEqual([undefined, '3.6.11']);
});

const routes = { name: 'httproutes.gateway.networking.k8s.io' };
const ofRelease = (release: string) => ({
  ...routes,
  labels: { 'app.kubernetes.io/managed-by': 'Helm' },
  annotations: { 'meta.helm.sh/release-name': release, 'meta.helm.sh/release-namespace': 'kube-system' },
});

async function lossesOf(settings: string, kubeletVersion: string, definition: object) {
  const api = {
    get: async () => ({ items: [{ metadata: { name: 'cp1' }, status: { nodeInfo: { kubeletVersion } } }] }),
    listMetadata: async () => [{ name: 'certificates.cert-manager.io' }, definition],
  } as unknown as KubernetesApi;
  const { disabledComponents } = derive(settingsOf({ file: ONE_NODE + settings })).platform;
  return (await Promise.all(disabledComponents.map(({ losses }) => losses(api)))).flat().join('\n');
}

test.each([routes, ofRelease('envoy')])(
  "the upgrade needs consent to overwrite the user's Gateway API",
  async (crd) => {
    expect(await lossesOf('k3s-version: 1.37.1', 'v1.36.5+k3s1', crd)).toMatch(
      /httproutes[^]*add gateway-api-crd to disable/,
    );
  },
);

test.each([
  ["they came with k3s's Traefik", 'k3s-version: 1.37.1', 'v1.36.5+k3s1', ofRelease('traefik-crd')],
  ["k3s's chart is disabled", 'k3s-version: 1.37.1\nk3s: {config: {disable: gateway-api-crd}}', 'v1.36.5+k3s1', routes],
  ['the cluster runs 1.37 already', 'k3s-version: 1.37.1', 'v1.37.0+k3s1', routes],
  ['the cluster stays on 1.36', 'k3s-version: 1.36.5', 'v1.36.4+k3s1', routes],
])("the Gateway API's CRDs need no consent when %s", async (_case, settings, running, crd) => {
  expect(await lossesOf(settings, running, crd)).toBe('');
});

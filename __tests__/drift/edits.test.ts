import { expect, test } from '@jest/globals';
import { ApiError, type KubernetesApi } from '../../src/cluster/api/kubernetes.ts';
import type { KubeObject } from '../../src/cluster/api/objects.ts';
import { findEdits } from '../../src/cluster/platform/edits.ts';

const PORTS = ['TCP', 'UDP'].map((protocol) => ({ containerPort: 53, protocol }));
const dns = (container: object, pod = {}, apiVersion = 'apps/v1') => ({
  apiVersion,
  kind: 'Deployment',
  metadata: { name: 'dns' },
  spec: { template: { spec: { ...pod, containers: [{ name: 'dns', ports: PORTS, ...container }] } } },
});

async function compare(wanted: KubeObject, live: KubeObject, answer = () => Promise.resolve(live)) {
  const patches: object[] = [];
  const listing = { resources: [{ name: 'deployments', kind: 'Deployment', namespaced: true }] };
  const api = {
    find: (path: string) => Promise.resolve(path.endsWith('/dns') ? live : listing),
    overlay(_path: string, patch: object) {
      patches.push(patch);
      return answer();
    },
  } as unknown as KubernetesApi;
  const found = await findEdits(api, [{ type: 'object', object: wanted }], new Map());
  return { patches, edits: [...found.values()].flat() };
}

test('ports that share a number stay out of a patch while they are right, since the API would merge them', async () => {
  const wanted = dns({ resources: { limits: { cpu: 0.5, memory: '1Gi' } } }, { hostNetwork: false });
  const { patches, edits } = await compare(wanted, dns({ resources: { limits: { cpu: '500m', memory: '1Gi' } } }));
  const containers = [{ name: 'dns', resources: { limits: { cpu: 0.5 } } }];
  expect(patches).toEqual([{ spec: { template: { spec: { hostNetwork: false, containers } } } }]);
  expect(edits).toEqual([]);
});

test("a custom resource's list is sent whole, since a patch replaces it", async () => {
  const [wanted, live] = ['a', 'b'].map((image) => dns({ image }, {}, 'example.com/v1'));
  expect((await compare(wanted, live)).patches).toEqual([{ spec: wanted.spec }]);
});

test.each([400, 403, 422, 500])('what the API says with a %i is not repeated, as it quotes values', async (status) => {
  const refusal = () => Promise.reject(new ApiError(status, '{"message": "denied: hunter2"}'));
  const { edits } = await compare(dns({ image: 'a' }), dns({ image: 'b' }), refusal);
  expect(edits.map(({ uncertain = false }) => uncertain)).toEqual([status !== 422]);
  expect(JSON.stringify(edits)).not.toContain('hunter2');
});

import { expect, test } from '@jest/globals';
import { derived } from './platform.ts';

const ISSUED = { annotations: { 'cert-manager.io/certificate-name': 'site', 'cert-manager.io/issuer-name': 'prod' } };

function secret(namespace: string, name: string, metadata = {}) {
  const content = { type: 'kubernetes.io/tls', data: { 'tls.key': btoa(name) } };
  return { apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name, ...metadata }, ...content };
}

function secretsToPreserve(listed: ReturnType<typeof secret>[], present = listed) {
  const api = {
    listMetadata: async () => listed.map(({ metadata }) => metadata),
    find: async (path: string) =>
      present.find(({ metadata: { namespace, name } }) => path === `/api/v1/namespaces/${namespace}/secrets/${name}`),
  };
  const { addOns } = derived({ 'letsencrypt-email': 'me@example.org' }).platform;
  return addOns.find(({ name }) => name === 'cert-manager')?.preservedSecrets?.(api as never);
}

test('issued certificates and the ACME accounts are kept, and no other Secret', async () => {
  const kept = [
    secret('web', 'site-tls', { ...ISSUED, labels: { app: 'site' } }),
    secret('cert-manager', 'letsencrypt-prod-account'),
    secret('cert-manager', 'letsencrypt-staging-account'),
  ];
  const others = [secret('web', 'letsencrypt-prod-account'), secret('cert-manager', 'cert-manager-webhook-ca')];
  expect(await secretsToPreserve([...others, ...kept])).toEqual(kept);
});

test('the UID, resource version and owners of a Secret are not kept', async () => {
  const ties = { uid: '1', resourceVersion: '2', ownerReferences: [{ kind: 'Certificate', uid: '3' }] };
  expect(await secretsToPreserve([secret('web', 'tls', { ...ISSUED, ...ties })])).toEqual([
    secret('web', 'tls', ISSUED),
  ]);
});

test('a Secret that is deleted during the listing does not stop the others from being kept', async () => {
  const [gone, there] = [secret('web', 'gone', ISSUED), secret('web', 'there', ISSUED)];
  expect(await secretsToPreserve([gone, there], [there])).toEqual([there]);
});

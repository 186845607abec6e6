// The cluster that the add-on scenarios share. A test changes `settings` for all that follow it.
import { mkdtempSync } from 'node:fs';
import { expect } from '@jest/globals';
import { addressOf, eventually, execute, VIP } from '../support/lab.ts';
import { helm } from '../support/product.ts';
import { story } from '../support/story.ts';

export const chapter = story();

export const MANIFESTS = mkdtempSync(`${process.env.HOME}/manifests-`);

/** Every value is a secret. */
export const env = {
  CLOUDFLARE: 'cloudflare-token-4711',
  GIT: 'git-token-4711',
  AGE: 'age-key-4711',
  S3: 's3-key-4711',
  WORD: 'chart-secret-4711',
};

export const hello = {
  name: 'hello',
  chart: 'oci://registry.example.org/charts/hello',
  version: '1.1.0',
  namespace: 'web',
  values: { message: 'one', service: { type: 'LoadBalancer', annotations: { password: { env: 'WORD' } } } },
};

/** The same chart, from a Helm repository. */
export const chartNamed = (name: string) => ({
  name,
  chart: 'hello',
  repository: 'https://charts.example.org',
  version: '1.0.0',
});

/** The settings that stay when the other add-ons are removed. */
export const base = {
  'control-planes': [addressOf('h1')],
  'api-vip': VIP,
  cni: 'cilium',
  cilium: { hubble: true, 'replace-kube-proxy': true },
  'tun-device': true,
  timeout: '4m',
};

export const settings = {
  ...base,
  longhorn: { backups: { to: 's3://backups/longhorn' } },
  backups: { s3: { endpoint: 'nas.home.example:9000', 'access-key': { env: 'S3' }, 'secret-key': { env: 'S3' } } },
  nfs: [{ name: 'nas', server: 'nas.home.example', path: '/mnt/tank/k8s' }],
  'cert-manager': { 'recursive-nameservers': ['10.77.0.1'] },
  'letsencrypt-email': 'me@example.org',
  'cloudflare-api-token': { env: 'CLOUDFLARE' },
  'load-balancer-pool': '10.77.0.50-10.77.0.59',
  'ingress-vip': '10.77.0.49',
  flux: { url: 'https://example.org/me/apps.git', path: 'clusters/home', token: { env: 'GIT' } },
  secrets: [{ name: 'sops-age', namespace: 'flux-system', data: { 'age.agekey': { env: 'AGE' } } }],
  charts: [hello] as object[],
  manifests: [MANIFESTS],
};

export const httpGet = (address: string) =>
  eventually(() => execute('curl', ['--silent', '--fail', '--max-time', '2', `http://${address}`]));

/** Each release's revision and status, by its name. */
export async function revisions() {
  const releases = JSON.parse(await helm('list --all --all-namespaces --output json'));
  return Object.fromEntries(
    releases.map(({ name, revision, status }: Record<string, string>) => [name, `${revision} ${status}`]),
  );
}

export const nextRevision = (revision: string) => `${parseInt(revision) + 1} deployed`;

export const listOf = (...items: object[]) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });

export function expectNoSecretIn(text: string) {
  expect(Object.values(env).filter((secret) => text.includes(secret) || text.includes(btoa(secret)))).toEqual([]);
}

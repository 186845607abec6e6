import type { KubernetesApi } from '../cluster/api/kubernetes.ts';
import type { KubeObject, Metadata } from '../cluster/api/objects.ts';
import { assertReady, type Reconciled } from '../cluster/platform/conditions.ts';
import type { AddOnDefinition } from '../definitions/add-on.ts';
import { issue, listOf, matching, options, orOff, parsed, secret } from '../system/fields.ts';
import { daysUntil, expiryIn } from '../system/text.ts';
import { chartKeys, objects, release, secretObject } from './parts.ts';

const CHART = { repository: 'oci://quay.io/jetstack/charts', name: 'cert-manager', version: 'v1.21.1' };
const NAMESPACE = 'cert-manager';
const TOKEN = { name: 'cloudflare-api-token', key: 'api-token' };
const ISSUERS = {
  'letsencrypt-prod': 'https://acme-v02.api.letsencrypt.org/directory',
  'letsencrypt-staging': 'https://acme-staging-v02.api.letsencrypt.org/directory',
};

function parseResolver(text: string): string {
  const resolver = matching(/^[^\s,]+$/, 'a name server such as 1.1.1.1:53')(text);
  return /^[\w.-]+$/.test(resolver) ? `${resolver}:53` : resolver;
}

const keys = {
  inputs: {
    'cert-manager': orOff(
      options({
        'recursive-nameservers': listOf(parsed(parseResolver), 10)
          .prefault([])
          .describe('The only servers to ask about DNS-01 records, for split DNS.'),
        ...chartKeys(CHART),
      }),
      'true installs cert-manager. letsencrypt-email does so too.',
    ),
    'letsencrypt-email': orOff(
      parsed(matching(/^[^\s@]+@(?=[^\s@]+$)(?!.*,$).+\../, 'an email address')),
      'Gives the ClusterIssuers letsencrypt-prod and letsencrypt-staging.',
    ),
    'cloudflare-api-token': orOff(
      secret,
      "Has Let's Encrypt's challenges answered through Cloudflare's DNS, and not over HTTP.",
    ),
  },
};

const accountOf = (issuerName: string): string => `${issuerName}-account`;

function issuer(name: string, server: string, email: string, solver: object): KubeObject {
  const acme = { server, email, privateKeySecretRef: { name: accountOf(name) }, solvers: [solver] };
  return { apiVersion: 'cert-manager.io/v1', kind: 'ClusterIssuer', metadata: { name }, spec: { acme } };
}

/** Let's Encrypt issues the same certificate only five times a week, and cert-manager reuses a Secret that it finds. */
async function preservedSecrets(api: KubernetesApi): Promise<KubeObject[]> {
  const accounts = Object.keys(ISSUERS).map(accountOf);
  const wanted = (await api.listMetadata('/api/v1/secrets')).filter(
    ({ namespace, name, annotations = {} }) =>
      'cert-manager.io/certificate-name' in annotations || (namespace === NAMESPACE && accounts.includes(name)),
  );
  const secrets = await Promise.all(
    wanted.map(async ({ namespace = '', name, labels, annotations }) => {
      // A Secret that was deleted since the listing is skipped, so that the others are still preserved.
      const found = await api.find<KubeObject>(`/api/v1/namespaces/${namespace}/secrets/${name}`);
      if (!found) return [];
      const { type, data } = found;
      return [{ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name, labels, annotations }, type, data }];
    }),
  );
  return secrets.flat();
}

/** An issuer is ready once its account is registered with Let's Encrypt. */
async function assertIssuersReady(api: KubernetesApi): Promise<void> {
  for (const name of Object.keys(ISSUERS)) {
    assertReady(`ClusterIssuer ${name}`, await api.find<Reconciled>(`/apis/cert-manager.io/v1/clusterissuers/${name}`));
  }
}

/** Issuing and renewing take minutes, so a Certificate that is a day late keeps failing. */
async function overdue(api: KubernetesApi): Promise<string[]> {
  const list = await api.find<{
    items: {
      metadata: Metadata & { creationTimestamp: string };
      status?: { notAfter?: string; renewalTime?: string };
    }[];
  }>('/apis/cert-manager.io/v1/certificates');
  return (list?.items ?? []).flatMap(({ metadata, status: { notAfter, renewalTime } = {} }) => {
    const title = `the Certificate ${metadata.namespace ?? ''}/${metadata.name}`;
    if (!notAfter) return daysUntil(metadata.creationTimestamp) < -1 ? [`${title} has not been issued`] : [];
    return daysUntil(notAfter) < 0 || daysUntil(renewalTime ?? notAfter) < -1
      ? [`${title} ${expiryIn(daysUntil(notAfter))}, and has not been renewed`]
      : [];
  });
}

export const certManager: AddOnDefinition<typeof keys> = {
  keys,
  switches: ['cloudflare-api-token'],

  *issues({ 'cert-manager': given, 'letsencrypt-email': email, 'cloudflare-api-token': token }) {
    if (token && !email) yield issue(['cloudflare-api-token'], 'is of no use without letsencrypt-email');
    if (email && given === null) yield issue(['letsencrypt-email'], 'needs cert-manager, which is false');
  },

  define({ 'cert-manager': given, 'letsencrypt-email': email, 'cloudflare-api-token': token }) {
    if (!given && !email) return [];
    const resolvers = given?.['recursive-nameservers'] ?? [];
    const values = {
      // Deleting the CRDs would delete every Certificate and Issuer.
      crds: { enabled: true, keep: true },
      ...(resolvers.length > 0 && { dns01RecursiveNameservers: resolvers.join(), dns01RecursiveNameserversOnly: true }),
    };
    const solver = token
      ? { dns01: { cloudflare: { apiTokenSecretRef: TOKEN } } }
      : { http01: { ingress: { ingressClassName: 'traefik' } } };
    const stages = [
      [
        release({ name: 'cert-manager', namespace: NAMESPACE }, CHART, given ?? {}, values),
        ...(token ? objects(secretObject(NAMESPACE, TOKEN.name, { [TOKEN.key]: token.trim() })) : []),
      ],
      email ? objects(...Object.entries(ISSUERS).map(([name, server]) => issuer(name, server, email, solver))) : [],
    ];
    const assertWorking = email ? assertIssuersReady : undefined;
    return [{ name: 'cert-manager', keys: Object.keys(keys.inputs), stages, preservedSecrets, overdue, assertWorking }];
  },
};

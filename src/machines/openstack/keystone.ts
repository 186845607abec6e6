// Logs in to Keystone, which gives a token, its project and the services' URLs.
import { z } from 'zod';
import { unique } from '../../system/collections.ts';
import { refuse } from '../../system/errors.ts';
import { orList } from '../../system/text.ts';
import type { Credentials } from './credentials.ts';
import { errorIn, type Transport } from './transport.ts';

/** For each service: the types that a catalog may list it under, and the version that its URL may lack. */
const SERVICES = {
  Nova: { types: ['compute'], version: '' },
  Neutron: { types: ['network'], version: '/v2.0' },
  Glance: { types: ['image'], version: '/v2' },
  Cinder: { types: ['block-storage', 'volumev3'], version: '' },
};

export type Service = keyof typeof SERVICES;

const endpoint = z.object({ interface: z.string(), region_id: z.string().nullish(), url: z.string() });

const issued = z.object({
  token: z.object({
    issued_at: z.string(),
    expires_at: z.string(),
    project: z.object({ id: z.string() }),
    catalog: z.array(z.object({ type: z.string(), endpoints: z.array(endpoint) })),
  }),
});

type Catalog = z.infer<typeof issued>['token']['catalog'];

export interface Session {
  readonly token: string;
  /** A time on the runner's clock, which may differ from Keystone's. */
  readonly renewAt: number;
  readonly project: string;
  readonly region: string;
  readonly urlOf: (service: Service) => string | undefined;
}

/** A token is renewed after this share of its lifetime. */
const RENEWAL_SHARE = 0.8;

export async function logIn(transport: Transport, credentials: Credentials): Promise<Session> {
  const { authUrl, auth, source } = credentials;
  const askedAt = Date.now();
  const reply = await transport.send(`${authUrl}/auth/tokens`, { method: 'POST', body: { auth }, repeatable: true });
  if (reply.status === 401) {
    refuse(
      'openstack',
      `Keystone does not accept ${source}. Check the secret, the user, the project and their domains.`,
    );
  }
  const [token, details] = [reply.headers['x-subject-token'], issued.safeParse(reply.body).data?.token];
  if (typeof token !== 'string' || !details) {
    refuse('openstack', `${authUrl} gave no token for a project (${errorIn(reply)}). Check auth_url in ${source}.`);
  }

  const region = regionIn(details.catalog, credentials);
  const lifetime = Date.parse(details.expires_at) - Date.parse(details.issued_at);
  return {
    token,
    region,
    project: details.project.id,
    renewAt: askedAt + lifetime * RENEWAL_SHARE,
    urlOf(service) {
      const { version } = SERVICES[service];
      const url = endpointsOf(details.catalog, service, credentials)
        .find(({ region_id }) => (region_id ?? '') === region)
        ?.url.replace(/\/+$/, '');
      return url === undefined || url.endsWith(version) ? url : url + version;
    },
  };
}

function endpointsOf(catalog: Catalog, service: Service, credentials: Credentials): z.infer<typeof endpoint>[] {
  return catalog
    .filter(({ type }) => SERVICES[service].types.includes(type))
    .flatMap(({ endpoints }) => endpoints.filter((one) => one.interface === credentials.interface));
}

/** Refuses to choose among several regions, because their order may change. */
function regionIn(catalog: Catalog, credentials: Credentials): string {
  const regions = unique(endpointsOf(catalog, 'Nova', credentials).map(({ region_id }) => region_id ?? ''));
  const [region, ...others] = regions.filter((one) => (credentials.region ?? one) === one);
  if (region !== undefined && others.length === 0) return region;
  return refuse(
    'openstack',
    regions.length === 0
      ? `the catalog has no compute service on the interface ${credentials.interface}. Check ${credentials.source}.`
      : `expected ${orList(regions)} as region_name in ${credentials.source}.`,
  );
}

// A user in a project. It calls the internal endpoints, so its calls are not recorded and meet no injected faults.
import { internalUrl, region, type Service } from './services.ts';

export interface Login {
  username: string;
  password: string;
  project: string;
}

// The newest microversions that these releases have.
const microversions: Partial<Record<Service, string>> = { compute: '2.100', volume: '3.71', placement: '1.39' };

type Body = Record<string, unknown>;

async function send(method: string, url: string, headers: Record<string, string>, body: unknown): Promise<Response> {
  const json = body === undefined ? undefined : JSON.stringify(body);
  const response = await fetch(url, {
    method,
    headers: { 'content-type': 'application/json', ...headers },
    body: json,
  });
  if (!response.ok) throw new Error(`${method} ${url}: ${response.status} ${await response.text()}`);
  return response;
}

const parsed = async (response: Response): Promise<Body> => JSON.parse((await response.text()) || '{}') as Body;

/** The key of a page's list, and the link to the next page. Glance has `next`, and the others `<list>_links`. */
function continuation(page: Body): { list: string; next: string } | undefined {
  if (typeof page.next === 'string') return { list: 'images', next: page.next };
  const key = Object.keys(page).find((name) => name.endsWith('_links'));
  const next = key && (page[key] as { rel: string; href: string }[]).find(({ rel }) => rel === 'next')?.href;
  return key && next ? { list: key.replace(/_links$/, ''), next } : undefined;
}

export function variablesOf({ username, password, project }: Login, authUrl: string): Record<string, string> {
  return {
    OS_AUTH_URL: authUrl,
    OS_IDENTITY_API_VERSION: '3',
    OS_REGION_NAME: region,
    OS_USERNAME: username,
    OS_PASSWORD: password,
    OS_PROJECT_NAME: project,
    OS_USER_DOMAIN_NAME: 'Default',
    OS_PROJECT_DOMAIN_NAME: 'Default',
  };
}

export class Account {
  readonly login: Login;
  private token = { value: '', renewAt: 0 };

  constructor(login: Login) {
    this.login = login;
  }

  /** `path` is relative to the service's version, as in `servers/detail`. It reads every page of a list. */
  async call<T>(service: Service, method: string, path: string, body?: unknown): Promise<T> {
    const version = microversions[service];
    const headers = {
      'x-auth-token': await this.authenticate(),
      ...(version ? { 'openstack-api-version': `${service} ${version}` } : {}),
      ...(service === 'image' && method === 'PATCH'
        ? { 'content-type': 'application/openstack-images-v2.1-json-patch' }
        : {}),
    };
    const url = `${internalUrl(service)}/${path.replace(/^\//, '')}`;
    const whole = await parsed(await send(method, url, headers, body));
    for (let more = continuation(whole); more;) {
      const page = await parsed(await send('GET', new URL(more.next, url).href, headers, undefined));
      whole[more.list] = [whole[more.list], page[more.list]].flat();
      more = continuation(page);
    }
    return whole as T;
  }

  private async authenticate(): Promise<string> {
    if (Date.now() < this.token.renewAt) return this.token.value;
    const { username: name, password, project } = this.login;
    const domain = { id: 'default' };
    const identity = { methods: ['password'], password: { user: { name, password, domain } } };
    const auth = { identity, scope: { project: { name: project, domain } } };
    const { headers } = await send('POST', `${internalUrl('identity')}/auth/tokens?nocatalog`, {}, { auth });
    this.token = { value: headers.get('x-subject-token') ?? '', renewAt: Date.now() + 1_800_000 };
    return this.token.value;
  }
}

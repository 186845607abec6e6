// The client for a project's services. It logs in, renews the token, and reads paged lists.
import { isRecord } from '../../system/collections.ts';
import { refuse } from '../../system/errors.ts';
import { HttpError, ignoreStatus } from '../../system/http.ts';
import type { Run } from '../../system/run.ts';
import type { Credentials } from './credentials.ts';
import { logIn, type Service, type Session } from './keystone.ts';
import type { NeutronCollection } from './resources.ts';
import { errorIn, Transport, type Reply, type Request } from './transport.ts';

// Nova needs this microversion to tag a new server, and Cinder to grow a volume that is in use. Both date from 2017.
const MICROVERSIONS: Partial<Record<Service, string>> = { Nova: 'compute 2.52', Cinder: 'volume 3.42' };

export interface Call extends Pick<Request, 'method' | 'body' | 'mayBeBusy'> {
  readonly service: Service;
  readonly path: string;
}

type CallBuilder = (method: Call['method'], path: string, body?: object) => Call;

export const nova: CallBuilder = (method, path, body) => ({ service: 'Nova', method, path, body });
export const neutron: CallBuilder = (method, path, body) => ({ service: 'Neutron', method, path, body });
export const pathOf = (collection: NeutronCollection): string => `/${collection.replace('_', '-')}`;

export class OpenStackApi {
  private readonly transport: Transport;
  private latest: Promise<Session> | undefined;

  constructor(
    private readonly run: Run,
    private readonly credentials: Credentials,
  ) {
    this.transport = new Transport(run, credentials.tls);
    run.redactor.add(credentials.secret);
  }

  /** `refused` is a session whose token a service has rejected. */
  async session(refused?: Session): Promise<Session> {
    const known = this.latest;
    const session = await known;
    if (session && session !== refused && Date.now() < session.renewAt) return session;
    if (this.latest === undefined || this.latest === known) this.latest = this.logIn();
    return this.latest;
  }

  /** A DELETE that gets 404 counts as a success. */
  async call<T>(call: Call): Promise<T> {
    const session = await this.session();
    let reply = await this.send(session, call);
    if (reply.status === 401) reply = await this.send(await this.session(session), call);
    if (reply.status < 300 || (reply.status === 404 && call.method === 'DELETE')) return reply.body as T;
    const request = `${call.method} ${call.path.replace(/\?.*/, '')}`;
    throw new HttpError(reply.status, `${call.service} answered ${request} with ${errorIn(reply)}`);
  }

  get<T>(service: Service, path: string): Promise<T> {
    return this.call({ service, method: 'GET', path });
  }

  find<T>(service: Service, path: string, absentIf = [404]): Promise<T | undefined> {
    return this.get<T>(service, path).catch(ignoreStatus(...absentIf));
  }

  /** Reads every page. It uses only the query of the next page's link, whose host is often wrong behind a proxy. */
  async list<T>(service: Service, path: string, key: string, filter: Record<string, string> = {}): Promise<T[]> {
    const items: T[] = [];
    for (let query: string | undefined = String(new URLSearchParams(filter)); query !== undefined;) {
      const page: Reply['body'] = await this.get(service, query ? `${path}?${query}` : path);
      const found: unknown = page[key];
      // Treating this as an empty list would make existing resources seem missing.
      if (!Array.isArray(found)) throw new Error(`${service} answered GET ${path} without ${key}`);
      items.push(...(found as T[]));
      const next = nextLinkIn(page, key)?.split('?')[1];
      if (next === query) throw new Error(`${service} repeats a page of ${path}`);
      query = found.length > 0 ? next : undefined;
    }
    return items;
  }

  private async logIn(): Promise<Session> {
    try {
      const session = await logIn(this.transport, this.credentials);
      this.run.redactor.add(session.token);
      return session;
    } catch (error) {
      this.latest = undefined;
      throw error;
    }
  }

  private send({ token, urlOf, region }: Session, { service, path, ...request }: Call): Promise<Reply> {
    const base = urlOf(service) ?? refuse('openstack', `the catalog has no ${service} in the region ${region}.`);
    const version = MICROVERSIONS[service];
    const headers = { 'x-auth-token': token, ...(version && { 'openstack-api-version': version }) };
    return this.transport.send(base + path, { ...request, headers });
  }
}

/** Glance gives the next page in `next`. The other services give it in a list of links. */
function nextLinkIn(page: Reply['body'], key: string): string | undefined {
  const links: unknown = page[`${key}_links`];
  const next = Array.isArray(links) ? links.filter(isRecord).find(({ rel }) => rel === 'next')?.href : page.next;
  return typeof next === 'string' ? next : undefined;
}

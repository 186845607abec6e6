import { createServer } from 'node:https';
import { describe, expect, jest, test } from '@jest/globals';
import { issueCertificates } from '../../lab/stand-ins/proxmox/certificates.ts';
import { OpenStackApi } from '../../src/machines/openstack/api.ts';
import { listen } from '../support/loopback.ts';
import { recordedRun } from '../support/run.ts';
import { afterThisTest } from '../support/scratch.ts';
import { cloud, credentialsFor, inTurn, type Answer } from './keystone.ts';

const MAKE = { service: 'Nova', method: 'POST', path: '/servers', body: {} } as const;

describe('logging in', () => {
  test("a service is asked in the user's region, on the user's interface", async () => {
    const { api, seen } = await cloud(inTurn([200]), { region: 'south', interface: 'internal' });
    await api.get('Neutron', '/ports');
    expect(seen.calls).toEqual(['GET /south/internal/network/v2.0/ports']);
  });

  test.each([undefined, 'west'])('with several regions and %s given, none is guessed', async (region) => {
    const { api } = await cloud(inTurn([200]), { region });
    await expect(api.session()).rejects.toThrow('expected south or north as region_name');
  });

  test("one token serves until most of its life is over, whatever Keystone's clock says", async () => {
    const { api, seen, run } = await cloud(inTurn([200]));
    await Promise.all([api.get('Nova', '/a'), api.get('Nova', '/b')]);
    await api.get('Nova', '/c');
    expect(seen.logins).toBe(1);
    const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 55 * 60_000);
    afterThisTest(() => clock.mockRestore());
    await api.get('Nova', '/d');
    expect(seen.logins).toBe(2);
    expect(run.redactor.redact('token-1 token-2 hunter2-hunter2')).not.toMatch(/token-|hunter2/);
  });

  test('a revoked token is replaced once, however many calls are rejected', async () => {
    const { api, seen } = await cloud((_, token) => [token === 'token-1' ? 401 : 200]);
    await Promise.all([api.get('Nova', '/a'), api.get('Nova', '/b'), api.call(MAKE)]);
    expect(seen.logins).toBe(2);
  });

  test('the password goes only to a trusted certificate', async () => {
    const { ca, certified } = await issueCertificates([{ name: 'keystone', address: '127.0.0.1' }]);
    const [{ key, cert }] = certified;
    let requests = 0;
    const server = createServer({ key, cert }, (_, response) => response.writeHead(401).end(String(++requests)));
    const url = `https://127.0.0.1:${(await listen(server)).port}`;
    const logIn = (trust: object) =>
      new OpenStackApi(recordedRun(), credentialsFor(url, { tls: { rejectUnauthorized: true, ...trust } })).session();
    await expect(logIn({})).rejects.toThrow(/not trusted.*OS_CACERT/);
    expect(requests).toBe(0);
    await expect(logIn({ ca })).rejects.toThrow('Keystone does not accept clouds.yaml');
  });
});

describe('a list', () => {
  test.each([
    ["Neutron's", { ports_links: [{ rel: 'next', href: 'http://127.0.0.1:1/inner/ports?marker=a' }] }],
    ["Glance's", { next: '/v2/ports?marker=a' }],
  ])('is read to its end at the host in the catalog, by %s kind of link', async (_, link) => {
    const { api, seen } = await cloud(inTurn([200, { ports: ['a'], ...link }], [200, { ports: ['b'] }]));
    expect(await api.list('Neutron', '/ports', 'ports')).toEqual(['a', 'b']);
    expect(seen.calls[1]).toBe('GET /network/v2.0/ports?marker=a');
  });

  test.each([
    ['without ports', {}],
    ['repeats a page', { ports: ['a'], next: '?marker=a' }],
  ])('fails with "%s" instead of returning a wrong list or looping', async (message, page) => {
    const { api } = await cloud(inTurn([200, page]));
    await expect(api.list('Neutron', '/ports', 'ports')).rejects.toThrow(message);
  });
});

describe('trying again', () => {
  test('a rate limit is retried after the pause in Retry-After', async () => {
    const { api } = await cloud(inTurn([429, {}, { 'retry-after': '1' }], [202]));
    const start = Date.now();
    await api.call(MAKE);
    expect(Date.now() - start).toBeGreaterThan(950);
  });

  test('a conflict is retried only for a call that may find its resource busy', async () => {
    const conflict: Answer = [409, { conflictingRequest: { message: 'Port is in use.' } }];
    const { api } = await cloud(inTurn(conflict, conflict, [202, { made: true }]));
    await expect(api.call(MAKE)).rejects.toThrow('Nova answered POST /servers with 409: Port is in use.');
    expect(await api.call({ ...MAKE, mayBeBusy: true })).toEqual({ made: true });
  });

  test.each([504, 0])('after a lost reply (%i), a GET is repeated and a POST is not', async (status) => {
    const { api, seen } = await cloud(inTurn([status]));
    await expect(api.call(MAKE)).rejects.toThrow();
    await expect(api.get('Nova', '/a')).rejects.toThrow();
    expect(seen.calls).toEqual(['POST /compute/servers', ...Array<string>(3).fill('GET /compute/a')]);
  });
});

// A Keystone on loopback, with services behind it that answer as a test says.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { OpenStackApi } from '../../src/machines/openstack/api.ts';
import type { Credentials } from '../../src/machines/openstack/credentials.ts';
import { listen } from '../support/loopback.ts';
import { recordedRun } from '../support/run.ts';

export type Answer = [status: number, body?: object, headers?: Record<string, string>];

export const credentialsFor = (url: string, more: Partial<Credentials> = {}): Credentials => ({
  source: 'clouds.yaml',
  authUrl: `${url}/v3`,
  auth: {},
  secret: 'hunter2-hunter2',
  region: 'north',
  interface: 'public',
  tls: { rejectUnauthorized: true },
  ...more,
});

/** Each service is under /REGION/INTERFACE/TYPE. Tokens are token-1 and on, and last an hour. */
export async function cloud(
  answer: (call: string, token: unknown, body: string) => Answer,
  more: Partial<Credentials> = {},
) {
  const seen = { logins: 0, calls: [] as string[] };
  const logIn = (): Answer => {
    const catalog = ['compute', 'network', 'image', 'volumev3'].map((type) => ({
      type,
      endpoints: ['south', 'north'].flatMap((region_id) =>
        ['internal', 'public'].map((side) => ({
          region_id,
          interface: side,
          url: `${url}/${region_id}/${side}/${type}/`,
        })),
      ),
    }));
    const times = { issued_at: '2001-01-01T00:00:00.000000Z', expires_at: '2001-01-01T01:00:00.000000Z' };
    return [
      201,
      { token: { ...times, project: { id: 'p1' }, catalog } },
      { 'x-subject-token': `token-${++seen.logins}` },
    ];
  };
  const serve = async (request: IncomingMessage, response: ServerResponse) => {
    const { method = '', url: path = '', headers: given } = request;
    const content = await text(request);
    const [call, isLogin] = [`${method} ${path.replace('/north/public', '')}`, path === '/v3/auth/tokens'];
    if (!isLogin) seen.calls.push(call);
    const [status, body = {}, headers = {}] = isLogin ? logIn() : answer(call, given['x-auth-token'], content);
    if (status === 0) response.destroy();
    else response.writeHead(status, headers).end(JSON.stringify(body));
  };
  const { address, port } = await listen(createServer(serve));
  const url = `http://${address}:${port}`;
  const [run, credentials] = [recordedRun(), credentialsFor(url, more)];
  return { api: new OpenStackApi(run, credentials), run, seen, credentials };
}

/** Gives the answers in order, and then repeats the last. Status 0 drops the connection. */
export function inTurn(...answers: Answer[]): () => Answer {
  let turn = 0;
  return () => answers[Math.min(turn++, answers.length - 1)];
}

// A stand-in for the part of GitHub's REST API that deals with issues and comments.
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { text } from 'node:stream/consumers';
import { ENDPOINTS } from './endpoints.ts';
import { found, HttpError, type Call, type Reply } from './protocol.ts';
import type { Repository } from './repository.ts';

/** `requests` gets a line for each request, such as "POST /repos/owner/cluster/issues 201". */
export function gitHubServer(repository: Repository, requests: string[]): Server {
  return createServer((request, response) => {
    answer(repository, request)
      .catch((error: unknown) => (error instanceof HttpError ? error : new HttpError(500, String(error))).reply)
      .then(({ status, body, headers }) => {
        requests.push(`${request.method ?? ''} ${request.url ?? ''} ${status}`);
        response.writeHead(status, { 'content-type': 'application/json; charset=utf-8', ...headers });
        response.end(JSON.stringify(body));
      })
      .catch(() => response.destroy());
  });
}

async function answer(repository: Repository, request: IncomingMessage): Promise<Reply> {
  const { method = '', headers } = request;
  const url = new URL(request.url ?? '', `http://${headers.host ?? ''}`);
  const fields = fieldsIn(await text(request));
  if (!headers['user-agent']) throw new HttpError(403, 'Request forbidden by administrative rules.');

  // To those who have not logged in, a private repository does not exist.
  const token = repository.tokens.get(found(headers.authorization).replace(/^(token|bearer) /i, ''));
  if (!token) throw new HttpError(401, 'Bad credentials');

  const path = url.pathname.replace(`/repos/${repository.fullName}/`, '/repos/{repository}/');
  const endpoint = found(ENDPOINTS[`${method} ${path.replace(/\d+/, '{id}')}`]);
  return endpoint({ repository, token, url, fields, id: Number(/\d+/.exec(path)?.[0]) });
}

function fieldsIn(body: string): Call['fields'] {
  try {
    return body === '' ? {} : (JSON.parse(body) as Call['fields']);
  } catch {
    throw new HttpError(400, 'Problems parsing JSON');
  }
}

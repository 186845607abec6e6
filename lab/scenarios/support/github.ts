// The stand-in for GitHub's API, on loopback and in this process. It needs no lab.
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { Repository } from '../../stand-ins/github/repository.ts';
import { gitHubServer } from '../../stand-ins/github/server.ts';

export async function startGitHub() {
  const repository = new Repository();
  const requests: string[] = [];
  const server = gitHubServer(repository, requests);
  // Jest also loads a file whose tests are filtered out, and then runs no afterAll to stop the server.
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url,
    /** Its issues and comments, to read and to add to. `grant` makes other tokens. */
    repository,
    /** The GITHUB_TOKEN of a job that may write to issues and pull requests. */
    token: repository.grant({ issues: 'write', 'pull-requests': 'write' }),
    /** What a runner sets. Under act, give each with --env. */
    variables: { GITHUB_API_URL: url, GITHUB_SERVER_URL: url, GITHUB_REPOSITORY: repository.fullName },
    /** Such as "POST /repos/owner/cluster/issues 201". */
    requests,
    writes: () => requests.filter((request) => !request.startsWith('GET ')),
    async stop() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}

export type GitHub = Awaited<ReturnType<typeof startGitHub>>;

// Asks the projects whose versions are pinned what they have released.
import { parse } from 'yaml';
import { z } from 'zod';
import { anonymousLogin } from '../../src/system/downloads/charts.ts';
import { locate, Unauthorized } from '../../src/system/downloads/source.ts';
import type { Headers } from '../../src/system/http.ts';

const TIMEOUT_MS = 60_000;
const MOST_PAGES = 100;

const releases = z.array(z.object({ tag_name: z.string(), draft: z.boolean(), prerelease: z.boolean() }));
const channels = z.object({ data: z.array(z.object({ id: z.string(), latest: z.string().optional() })) });
const index = z.object({ entries: z.record(z.string(), z.array(z.object({ version: z.string() }))) });
const tags = z.object({ tags: z.array(z.string()) });
const commit = z.object({ sha: z.string().regex(/^[0-9a-f]{40}$/) });

export class Upstream {
  private readonly mirror: string | undefined;
  private readonly gitHubLogin: Headers;

  /** A mirror is a base URL that holds everything under HOST/PATH. It is not given the token. */
  constructor(mirror?: string, gitHubToken?: string) {
    this.mirror = mirror;
    this.gitHubLogin = gitHubToken && !mirror ? { authorization: `Bearer ${gitHubToken}` } : {};
  }

  readonly read = async (url: string, headers: Headers = {}): Promise<string> =>
    successful(await this.get(url, headers), url).text();

  /** Looks at the newest 100 releases only. */
  async releasesOf(repository: string): Promise<string[]> {
    const listed = releases.parse(await this.askGitHub(`${repository}/releases?per_page=100`));
    return listed.filter(({ draft, prerelease }) => !draft && !prerelease).map((release) => release.tag_name);
  }

  async commitOf(repository: string, tag: string): Promise<string> {
    return commit.parse(await this.askGitHub(`${repository}/commits/tags/${tag}`)).sha;
  }

  /** The stable channel, which may be behind the newest release. */
  async stableK3s(): Promise<string[]> {
    const { data } = channels.parse(JSON.parse(await this.read('https://update.k3s.io/v1-release/channels')));
    return data.flatMap(({ id, latest }) => (id === 'stable' && latest ? [latest] : []));
  }

  async versionsOfChart(repository: string, name: string): Promise<string[]> {
    if (repository.startsWith('oci://')) return this.tagsOf(`${repository.replace('oci://', '')}/${name}`);
    const content: unknown = parse(await this.read(`${repository}/index.yaml`), { schema: 'failsafe' });
    return (index.parse(content).entries[name] ?? []).map(({ version }) => version);
  }

  /** A registry lists tags alphabetically, so every page must be read. */
  async tagsOf(image: string): Promise<string[]> {
    const found: string[] = [];
    let url = `https://${image.replace('/', '/v2/')}/tags/list?n=1000`;
    const { status, headers } = await this.get(url, { accept: 'application/json' });
    const login = status === 401 ? await anonymousLogin(headers.get('www-authenticate') ?? '', this.read) : {};
    for (let page = 0; page < MOST_PAGES; page++) {
      const response = successful(await this.get(url, login), url);
      found.push(...tags.parse(await response.json()).tags);
      const next = /<([^>]+)>; *rel="?next/.exec(response.headers.get('link') ?? '')?.[1];
      if (next === undefined) return found;
      url = new URL(next, url).href;
    }
    throw new Error(`${image} has more than ${MOST_PAGES} pages of tags`);
  }

  private async askGitHub(path: string): Promise<unknown> {
    return JSON.parse(await this.read(`https://api.github.com/repos/${path}`, this.gitHubLogin));
  }

  private get(url: string, headers: Headers): Promise<Response> {
    const location = this.mirror ? locate(url, this.mirror) + new URL(url).search : url;
    return fetch(location, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) });
  }
}

function successful(response: Response, url: string): Response {
  if (response.ok) return response;
  const cause = response.status === 401 && new Unauthorized(response.headers.get('www-authenticate') ?? '');
  throw new Error(`${url} answered ${response.status}`, { cause });
}

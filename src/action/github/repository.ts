// The workflow's repository, through GitHub's REST API.
import type { getOctokit } from '@actions/github';
import { isRecord } from '../../system/collections.ts';
import { messageOf } from '../../system/errors.ts';

type Octokit = ReturnType<typeof getOctokit>;

export interface Repository {
  readonly octokit: Octokit;
  readonly name: { readonly owner: string; readonly repo: string };
}

/** An issue or a comment. */
interface Post {
  readonly user: { readonly login: string; readonly type: string } | null;
}

export async function openRepository(token: string, signal: AbortSignal): Promise<Repository> {
  // The package is large, and most runs post nothing.
  const { context, getOctokit } = await import('@actions/github');
  const octokit = getOctokit(token, { baseUrl: process.env.GITHUB_API_URL ?? context.apiUrl });
  // A signal among a request's options would not reach the further pages of a list.
  octokit.hook.before('request', (options) => {
    options.request = { ...options.request, signal };
  });
  return { octokit, name: context.repo };
}

/**
 * Anyone can copy a marker, so a post must also be by the token's user or by an app. GITHUB_TOKEN belongs to an app and
 * may not ask which, but only the repository's administrators can install apps.
 */
export async function ownPosts<T extends Post>({ octokit }: Repository, posts: readonly T[]): Promise<T[]> {
  const isByApp = ({ user }: Post): boolean => user?.type === 'Bot';
  const login = posts.every(isByApp) ? undefined : await loginOf(octokit);
  return posts.filter((post) => isByApp(post) || (login !== undefined && post.user?.login === login));
}

async function loginOf(octokit: Octokit): Promise<string | undefined> {
  try {
    return (await octokit.rest.users.getAuthenticated()).data.login;
  } catch (error) {
    if (lacksPermission(error)) return undefined;
    throw error;
  }
}

export const statusOf = (error: unknown): unknown => (isRecord(error) ? error.status : undefined);

/** A rate limit and a locked conversation are 403 too. A private repository that a token cannot see is 404. */
export function lacksPermission(error: unknown): boolean {
  return statusOf(error) === 404 || (statusOf(error) === 403 && messageOf(error).includes('not accessible by'));
}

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
  // It is large, and most runs have nothing to say to GitHub.
  const { context, getOctokit } = await import('@actions/github');
  const octokit = getOctokit(token, { baseUrl: process.env.GITHUB_API_URL ?? context.apiUrl });
  // A signal among a request's options would not reach the further pages of a list.
  octokit.hook.before('request', (options) => {
    options.request = { ...options.request, signal };
  });
  return { octokit, name: context.repo };
}

/**
 * Anyone can copy a marker, so the author counts too: the token's own user, or an app. GITHUB_TOKEN is an app's, and
 * may not ask which; but only those who run the repository can install one.
 */
export async function oursAmong<T extends Post>({ octokit }: Repository, posts: readonly T[]): Promise<T[]> {
  const isApps = ({ user }: Post): boolean => user?.type === 'Bot';
  const login = posts.every(isApps) ? undefined : await loginOf(octokit);
  return posts.filter((post) => isApps(post) || (login !== undefined && post.user?.login === login));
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

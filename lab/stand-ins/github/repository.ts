// What GitHub keeps of one private repository: its issues, pull requests, comments, and the tokens that open it.
import { randomBytes } from 'node:crypto';

export type Scope = 'issues' | 'pull-requests';
export type Permissions = Readonly<Partial<Record<Scope, 'read' | 'write'>>>;

export interface Token {
  readonly login: string;
  readonly permissions: Permissions;
}

export interface Issue {
  readonly number: number;
  readonly author: string;
  readonly isPullRequest: boolean;
  title: string;
  body: string | null;
  state: 'open' | 'closed';
  stateReason: string | null;
}

export interface Comment {
  readonly id: number;
  readonly issue: number;
  readonly author: string;
  body: string;
}

export const ACTIONS_BOT = 'github-actions[bot]';

/** No person's login can hold brackets. */
export const isBot = (login: string): boolean => login.endsWith('[bot]');

export class Repository {
  readonly fullName = 'owner/cluster';
  readonly tokens = new Map<string, Token>();
  /** Includes pull requests: they are numbered and listed with the issues. */
  readonly issues: Issue[] = [];
  readonly comments: Comment[] = [];
  hasIssues = true;
  private lastCommentId = 1000;

  /** A workflow's GITHUB_TOKEN, or with a person's `login`, a fine-grained personal access token. */
  grant(permissions: Permissions, login = ACTIONS_BOT): string {
    const token = `${isBot(login) ? 'ghs' : 'github_pat'}_${randomBytes(18).toString('hex')}`;
    this.tokens.set(token, { login, permissions });
    return token;
  }

  openIssue(author: string, title: string, body: string | null = null): Issue {
    return this.open({ author, title, body, isPullRequest: false });
  }

  openPullRequest(author: string, title: string, body: string | null = null): Issue {
    return this.open({ author, title, body, isPullRequest: true });
  }

  addComment(issue: number, author: string, body: string): Comment {
    const comment = { id: ++this.lastCommentId, issue, author, body };
    this.comments.push(comment);
    return comment;
  }

  private open(written: Pick<Issue, 'author' | 'title' | 'body' | 'isPullRequest'>): Issue {
    const issue: Issue = { ...written, number: this.issues.length + 1, state: 'open', stateReason: null };
    this.issues.push(issue);
    return issue;
  }
}

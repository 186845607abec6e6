// What all of the REST API's endpoints have in common: errors, permissions, parameters and pages.
import { isBot, type Repository, type Scope, type Token } from './repository.ts';

const LONGEST = { title: 256, body: 65_536 };

export interface Call {
  readonly repository: Repository;
  readonly token: Token;
  readonly url: URL;
  /** The number in the path. */
  readonly id: number;
  readonly fields: Readonly<Record<string, unknown>>;
}

export interface Reply {
  readonly status: number;
  readonly body?: unknown;
  readonly headers?: Readonly<Record<string, string>>;
}

export class HttpError extends Error {
  readonly reply: Reply;

  constructor(status: number, message: string, errors?: readonly object[]) {
    super(message);
    this.reply = { status, body: { message, errors, status: String(status) } };
  }
}

export function found<T>(value: T | undefined): T {
  if (value === undefined) throw new HttpError(404, 'Not Found');
  return value;
}

export function inaccessible({ login }: Token): HttpError {
  return new HttpError(403, `Resource not accessible by ${isBot(login) ? 'integration' : 'personal access token'}`);
}

export function requirePermission({ token }: Call, scope: Scope, level: 'read' | 'write'): void {
  const granted = token.permissions[scope];
  if (granted !== 'write' && granted !== level) throw inaccessible(token);
}

/** GitHub ignores an unknown parameter. The stand-in refuses it, like any that it does not implement. */
export function allowOnly({ url, fields }: Call, ...known: string[]): void {
  const other = [...url.searchParams.keys(), ...Object.keys(fields)].find((name) => !known.includes(name));
  if (other !== undefined) throw new HttpError(501, `${other} is not implemented by the stand-in`);
}

export function choice<T extends string>(field: string, value: unknown, choices: readonly T[]): T {
  const chosen = choices.find((one) => one === value);
  if (chosen === undefined) {
    throw new HttpError(422, 'Validation Failed', [{ resource: 'Issue', field, code: 'invalid' }]);
  }
  return chosen;
}

export function text({ fields }: Call, resource: 'Issue' | 'IssueComment', field: keyof typeof LONGEST): string {
  const value = fields[field];
  if (typeof value !== 'string') throw new HttpError(422, `Invalid request.\n\n"${field}" wasn't supplied.`);
  if (Array.from(value).length <= LONGEST[field]) return value;
  const message = `${field} is too long (maximum is ${LONGEST[field]} characters)`;
  throw new HttpError(422, 'Validation Failed', [{ resource, code: 'custom', field, message }]);
}

/** 30 at a time unless more are asked for, and never more than 100. */
export function page({ url }: Call, items: readonly object[]): Reply {
  const size = Math.min(Number(url.searchParams.get('per_page')) || 30, 100);
  const current = Number(url.searchParams.get('page')) || 1;
  const last = Math.ceil(items.length / size);
  const links = Object.entries({
    ...(current > 1 && { prev: current - 1, first: 1 }),
    ...(current < last && { next: current + 1, last }),
  }).map(([relation, number]) => {
    const target = new URL(url);
    target.searchParams.set('page', String(number));
    return `<${target.href}>; rel="${relation}"`;
  });
  const body = items.slice((current - 1) * size, current * size);
  return { status: 200, body, headers: links.length > 0 ? { link: links.join(', ') } : {} };
}

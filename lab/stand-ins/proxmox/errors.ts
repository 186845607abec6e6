/** A refusal with a status of its own. Any other error becomes a 500, as Perl's `die` does. */
export class ApiError extends Error {
  readonly status: number;
  readonly errors: Record<string, string> | undefined;

  constructor(status: number, message: string, errors?: Record<string, string>) {
    super(message);
    this.status = status;
    this.errors = errors;
  }
}

export const badParameters = (errors: Record<string, string>): ApiError =>
  new ApiError(400, 'Parameter verification failed.', errors);

export const forbidden = (detail?: string): ApiError =>
  new ApiError(403, detail ? `Permission check failed (${detail})` : 'Permission check failed');

export const messageOf = (error: unknown): string => (error as Error).message;

export function fail(message: string): never {
  throw new Error(message);
}

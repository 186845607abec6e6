export function log(level: 'info' | 'warning' | 'error' | 'fatal', message: string): void {
  console.error(`time="${new Date().toISOString().slice(0, 19)}Z" level=${level} msg=${JSON.stringify(message)}`);
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const notImplemented = (what: string): Error => new Error(`${what} is not implemented by the stand-in`);

/** For a promise's `catch`: puts the context before the error's message. */
export const failsAs =
  (context: string) =>
  (error: unknown): never => {
    throw new Error(`${context}: ${messageOf(error)}`);
  };

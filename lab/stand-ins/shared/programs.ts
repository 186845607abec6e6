import { execFile } from 'node:child_process';

export const runtimeFolder = '/opt/lab/runtime';

export const environment = {
  // The lab has more memory than processor time, and many Go programs that compete for it.
  GOGC: '400',
  GOMAXPROCS: '1',
  // Only the main process may notify systemd, and the components must not see the tokens.
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => name !== 'NOTIFY_SOCKET' && !name.startsWith('K3S_')),
  ),
};

/** Returns the standard output; a failure carries the standard error. */
export function run([program, ...args]: [string, ...string[]], input = ''): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { env: environment }, (error, stdout, stderr) => {
      if (error) reject(new Error(stderr.trim() || error.message));
      else resolve(stdout);
    });
    // A program that exits without reading its input reports that through its status.
    child.stdin?.on('error', () => undefined).end(input);
  });
}

/** Turns defaults and `name=value` extras into flags; an extra replaces a default, and `name+=` adds to it. */
export function toFlags(defaults: Record<string, string | number | boolean | undefined>, extras: string[]): string[] {
  const given = extras.map((extra) => {
    const [, name = '', adds, value = 'true'] = /^-*([^=]*?)(?:(\+)?=(.*))?$/s.exec(extra) ?? [];
    return { name, value, replaces: !adds };
  });
  const kept = Object.entries(defaults)
    .filter(([name, value]) => value !== undefined && !given.some((extra) => extra.replaces && extra.name === name))
    .map(([name, value]) => ({ name, value: String(value) }));
  return [...kept, ...given].map(({ name, value }) => `--${name}=${value}`);
}

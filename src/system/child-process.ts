// Starts other programs in such a way that none outlives the run, even if the run is killed with SIGKILL.
import type { ChildProcess } from 'node:child_process';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { makeAtomically } from './files.ts';
import { sha256 } from './text.ts';

// The parent holds the other end of stdin, and the kernel closes that end however the parent dies. A background shell
// waits for this, and then kills the program with its process group. `exec` keeps the PID that the parent knows.
const SUPERVISOR = 'exec 3<&0; { read -r _ <&3; kill -s KILL -- -$$ $$; } >/dev/null 2>&1 & exec "$@" </dev/null 3<&-';

/** The command line that runs `command` until its parent exits. The parent must keep a pipe to its stdin open. */
export function supervised(command: readonly string[]): [string, ...string[]] {
  return ['/bin/sh', '-c', SUPERVISOR, 'sh', ...command];
}

/** Writes a shell script that is named after its content, so that runs can share the folder. Resolves to its path. */
export async function installScript(folder: string, body: string): Promise<string> {
  const path = join(folder, sha256(body));
  if (!existsSync(path)) {
    await makeAtomically(path, (draft) => writeFile(draft, `#!/bin/sh\n${body}\n`, { mode: 0o755 }));
  }
  return path;
}

/** Calls `onStart` with each process of `program` that starts during `work`, also inside a library that hides it. */
export async function watchProcesses<T>(
  program: string,
  onStart: (child: ChildProcess) => void,
  work: () => Promise<T>,
): Promise<T> {
  const onProcess = (message: unknown): void => {
    const { process: child } = message as { process: ChildProcess };
    child.once('spawn', () => {
      if (child.spawnfile === program) onStart(child);
    });
  };
  subscribe('child_process', onProcess);
  try {
    return await work();
  } finally {
    unsubscribe('child_process', onProcess);
  }
}

/** The path of one of the bundle's programs. All files of the bundle are in one folder. */
export function launcherPath(name: string): string {
  return join(dirname(fileURLToPath(import.meta.url)), `${name}.js`);
}

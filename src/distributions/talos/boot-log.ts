// How far a node's boot has got, from the kernel's log. The log of machined has the same lines, among one for each API call.
import type { NodeApi } from './talosctl.ts';

const LINES = 8;
const LINE_LENGTH = 400;

/** What the boot's latest task wrote last, and the lines after it, which hold the error if there is one. */
export async function readBootLog(api: NodeApi): Promise<string> {
  const lines = (await api.text(['dmesg']).catch(() => '')).trim().split('\n');
  const task = lines.findLastIndex((line) => line.includes('[talos] task '));
  return (task < 0 ? lines.slice(-LINES) : lines.slice(task, task + LINES))
    .map((line) => line.slice(0, LINE_LENGTH))
    .join('\n');
}

/** Talos has given this boot up, and waits for a new configuration before it tries again. */
export function hasBootFailed(log: string): boolean {
  return log.includes(' failed, rebooting in ');
}

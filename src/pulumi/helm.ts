import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { helm, install } from '../system/downloads/tools.ts';
import type { Bench } from './bench.ts';

const MOST_OUTPUT_BYTES = 256 * 1024 * 1024;

/** Runs Helm against the cluster, and resolves to what it prints. */
export async function runHelm(
  { context: { run, downloads }, workspace, kubeconfigPath }: Bench,
  words: readonly string[],
  input = '',
): Promise<string> {
  const program = join(await install(downloads, helm(process)), 'helm');
  const running = promisify(execFile)(program, words, {
    env: { HOME: workspace.folder, KUBECONFIG: kubeconfigPath },
    signal: run.signal,
    // Helm's timeout holds for its hooks and for the wait after them, each by itself.
    timeout: 3 * run.timeoutMs,
    maxBuffer: MOST_OUTPUT_BYTES,
  });
  // If Helm exits without reading its input, its exit status says why.
  running.child.stdin?.on('error', () => undefined).end(input);
  return (await running).stdout;
}

// One run of the bundle, with its phases and its memory.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { lastLines } from '../programs.ts';

const SAMPLE_MS = 200;

export interface Sample {
  readonly seconds: number;
  /** A phase may appear twice: an `up` that finds changes surveys again under the lock. */
  readonly phases?: Report['phases'];
  /** Peak memory in MiB: of the product's own process, and of that process with its children. */
  readonly own?: number;
  readonly all?: number;
}

interface Report {
  changed: boolean;
  phases: { name: string; seconds: number }[];
}

/** A process may end while it is being read. */
function orElse<T>(fallback: T, read: () => T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

function mebibytesOf(id: number, field: 'VmHWM' | 'VmRSS'): number {
  const status = orElse('', () => readFileSync(`/proc/${id}/status`, 'utf8'));
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1] ?? 0) / 1024;
}

function processTreeOf(id: number): number[] {
  const children = orElse([], () =>
    readdirSync(`/proc/${id}/task`).flatMap(
      (thread) => readFileSync(`/proc/${id}/task/${thread}/children`, 'utf8').match(/\d+/g) ?? [],
    ),
  );
  return [id, ...children.map(Number).flatMap(processTreeOf)];
}

/** Throws if the command fails, or if the report's `changed` is not `changes`. */
export async function product(command: string, settings: object, changes = false): Promise<Sample> {
  const cwd = mkdtempSync(`${process.env.HOME ?? ''}/run-`);
  writeFileSync(`${cwd}/cluster.yaml`, JSON.stringify(settings));
  const began = performance.now();
  const child = spawn('homelab-k8s', [command, '--json'], { cwd, env: { ...process.env, TOKEN: 'made-up-token' } });
  const id = child.pid ?? 0;
  let [own, all] = [0, 0];
  const sampler = setInterval(() => {
    own = Math.max(own, mebibytesOf(id, 'VmHWM'));
    all = Math.max(
      all,
      processTreeOf(id).reduce((sum, member) => sum + mebibytesOf(member, 'VmRSS'), 0),
    );
  }, SAMPLE_MS);
  const [json, log] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  clearInterval(sampler);
  const seconds = (performance.now() - began) / 1000;
  writeFileSync(`${cwd}/log`, log);

  if (child.exitCode !== 0) throw new Error(`${command} exited with ${String(child.exitCode)}:\n${lastLines(log)}`);
  const { changed, phases } = JSON.parse(json) as Report;
  if (changed !== changes) {
    throw new Error(`${command} changed ${changed ? 'something' : 'nothing'}:\n${lastLines(log)}`);
  }
  return { seconds, own, all, phases };
}

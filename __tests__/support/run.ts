import { setMaxListeners } from 'node:events';
import { logTo } from '../../src/report/log.ts';
import { Progress } from '../../src/system/progress.ts';
import { Redactor } from '../../src/system/redaction.ts';
import type { Run } from '../../src/system/run.ts';

/** A run that keeps its log in `lines`. */
export function recordedRun(overrides: Partial<Run> = {}): Run & { lines: string[] } {
  const lines: string[] = [];
  const redactor = new Redactor();
  const display = { beginPhase: () => undefined, endPhase: () => undefined, line: (text: string) => lines.push(text) };
  const progress = new Progress(logTo(display), redactor);
  const { signal } = new AbortController();
  // Each request in flight listens to the signal. `runCommand` lifts the limit too.
  setMaxListeners(0, signal);
  return { progress, redactor, signal, timeoutMs: 10_000, lines, ...overrides };
}

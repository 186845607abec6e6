import type { Progress } from './progress.ts';
import type { Redactor } from './redaction.ts';

/** What every part of one run shares. */
export interface Run {
  readonly progress: Progress;
  readonly redactor: Redactor;
  readonly signal: AbortSignal;
  /** The longest that any one wait may take. */
  readonly timeoutMs: number;
  /** Replaces the timer behind every pause, so that a test can run in virtual time. */
  readonly sleep?: (ms: number, value: undefined, options: { signal: AbortSignal }) => Promise<void>;
}

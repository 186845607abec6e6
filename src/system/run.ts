import type { Progress } from './progress.ts';
import type { Redactor } from './redaction.ts';

/** What every part of one run shares. */
export interface Run {
  readonly progress: Progress;
  readonly redactor: Redactor;
  readonly signal: AbortSignal;
  /** The longest that any one wait may take. */
  readonly timeoutMs: number;
}

import { stripVTControlCharacters } from 'node:util';
import type { Redactor } from './redaction.ts';

/** Each text is redacted, and one line long. An activity is something that takes a while, such as a wait. */
export type ProgressEvent =
  | { readonly type: 'phase-started'; readonly name: string }
  | { readonly type: 'phase-finished'; readonly name: string; readonly seconds: number }
  | { readonly type: 'log'; readonly subject: string; readonly text: string }
  | { readonly type: 'activity-started'; readonly id: number; readonly subject: string; readonly text: string }
  | { readonly type: 'activity-finished'; readonly id: number };

/** Starts a stopwatch, which returns the seconds that have passed. */
export function stopwatch(): () => number {
  const start = performance.now();
  return () => Math.round(performance.now() - start) / 1000;
}

/** One line, without the control characters that could repaint a terminal. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, ' ');
}

/** Emits the events that report a run's progress. */
export class Progress {
  private phase: { name: string; elapsed: () => number } | undefined;
  private activities = 0;

  constructor(
    private readonly emit: (event: ProgressEvent) => void,
    private readonly redactor: Redactor,
  ) {}

  /** Ends the current phase, and begins the next. */
  enter(name: string): void {
    this.finish();
    this.phase = { name, elapsed: stopwatch() };
    this.emit({ type: 'phase-started', name });
  }

  finish(): void {
    if (this.phase) this.emit({ type: 'phase-finished', name: this.phase.name, seconds: this.phase.elapsed() });
    this.phase = undefined;
  }

  say(subject: string, text: string): void {
    for (const line of this.redactor.redact(text).split(/\r\n?|\n/)) {
      this.emit({ type: 'log', subject: this.clean(subject), text: printable(line) });
    }
  }

  /** Shows what `subject` is doing, for as long as `work` takes. */
  async during<T>(subject: string, doing: string, work: () => Promise<T>): Promise<T> {
    const id = ++this.activities;
    this.emit({ type: 'activity-started', id, subject: this.clean(subject), text: this.clean(doing) });
    try {
      return await work();
    } finally {
      this.emit({ type: 'activity-finished', id });
    }
  }

  private clean(text: string): string {
    return printable(this.redactor.redact(text));
  }
}

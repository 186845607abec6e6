import { stripVTControlCharacters } from 'node:util';
import type { Redactor } from './redaction.ts';
import { formatSeconds } from './text.ts';

export interface Phase {
  readonly name: string;
  readonly seconds: number;
}

export type ProgressEvent =
  | { readonly type: 'phase-started'; readonly name: string }
  | { readonly type: 'phase-finished'; readonly name: string; readonly seconds: number }
  | { readonly type: 'log'; readonly subject: string; readonly text: string }
  | { readonly type: 'activity-started'; readonly id: number; readonly subject: string; readonly text: string }
  | { readonly type: 'activity-finished'; readonly id: number };

/** Where progress is shown. All that it is given is redacted, and one line long. */
export interface Display {
  beginPhase(name: string): void;
  endPhase(phase: Phase): void;
  line(text: string): void;
  /** Replaces the live lines below the log. Only a terminal has them. */
  status?(lines: readonly string[]): void;
}

interface Activity {
  readonly subject: string;
  readonly doing: string;
  readonly elapsed: () => number;
}

const TICK_MS = 250;
const LONGEST_SILENCE_SECONDS = 10;

/** Starts a stopwatch, which tells seconds. */
export function stopwatch(): () => number {
  const start = performance.now();
  return () => Math.round(performance.now() - start) / 1000;
}

/** One line, without the control characters that could repaint a terminal. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, ' ');
}

/** The log of a run: phases, lines led by their node, and a sign of life while nothing else is said. */
export class Progress {
  readonly phases: Phase[] = [];
  private readonly activities = new Set<Activity>();
  private readonly display: Display;
  private readonly redactor: Redactor;
  private current: { name: string; elapsed: () => number; ticker: NodeJS.Timeout } | undefined;
  private silence = stopwatch();

  constructor(display: Display, redactor: Redactor) {
    this.display = display;
    this.redactor = redactor;
  }

  /** Ends the phase under way, and begins the next. */
  enter(name: string): void {
    this.finish();
    const elapsed = stopwatch();
    const ticker = setInterval(() => this.tick({ subject: name, doing: 'working', elapsed }), TICK_MS);
    this.current = { name, elapsed, ticker };
    this.display.beginPhase(name);
    this.silence = stopwatch();
  }

  finish(): void {
    if (!this.current) return;
    const phase = { name: this.current.name, seconds: this.current.elapsed() };
    clearInterval(this.current.ticker);
    this.current = undefined;
    this.phases.push(phase);
    this.display.status?.([]);
    this.display.endPhase(phase);
  }

  say(subject: string, text: string): void {
    for (const line of this.linesOf(subject, text)) this.display.line(line);
    this.silence = stopwatch();
  }

  /** Shows what `subject` is doing, for as long as `work` takes. */
  async during<T>(subject: string, doing: string, work: () => Promise<T>): Promise<T> {
    const activity = { subject, doing, elapsed: stopwatch() };
    this.activities.add(activity);
    try {
      return await work();
    } finally {
      this.activities.delete(activity);
    }
  }

  private tick(fallback: Activity): void {
    const innermost = new Map([...this.activities].map((activity) => [activity.subject, activity]));
    const current = innermost.size > 0 ? [...innermost.values()] : [fallback];
    const describe = ({ doing, elapsed }: Activity): string => `${doing} (${formatSeconds(elapsed())})`;
    if (this.display.status) {
      this.display.status(current.flatMap((activity) => this.linesOf(activity.subject, describe(activity))));
    } else if (this.silence() >= LONGEST_SILENCE_SECONDS) {
      for (const activity of current) this.say(activity.subject, `still ${describe(activity)}`);
    }
  }

  private linesOf(subject: string, text: string): string[] {
    const lines = this.redactor.redact(text).split(/\r\n?|\n/);
    return lines.map((line) => printable(`${this.redactor.redact(subject)}: ${line}`));
  }
}

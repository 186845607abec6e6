// Turns events into the log that a user watches.
import type { Event } from '../engine/events.ts';
import { uniqueBy } from '../system/collections.ts';
import { stopwatch } from '../system/progress.ts';
import { formatSeconds } from '../system/text.ts';
import type { Phase } from './report.ts';

/** Where the log is shown. */
export interface Display {
  beginPhase(name: string): void;
  endPhase(phase: Phase): void;
  line(text: string): void;
  /** Replaces the live lines below the log. Only a terminal has them. */
  status?(lines: readonly string[]): void;
}

interface Activity {
  readonly subject: string;
  readonly text: string;
  readonly elapsed: () => number;
}

const TICK_MS = 250;
const LONGEST_SILENCE_SECONDS = 10;

/** Returns a listener. A display without live lines gets the current activities whenever the log has been silent. */
export function logTo(display: Display): (event: Event) => void {
  const activities = new Map<number, Activity>();
  let ticker: NodeJS.Timeout | undefined;
  let silence = stopwatch();

  const print = (subject: string, text: string): void => {
    display.line(`${subject}: ${text}`);
    silence = stopwatch();
  };
  const tick = (phase: Activity): void => {
    const innermost = uniqueBy([...activities.values()], ({ subject }) => subject);
    const current = innermost.length > 0 ? innermost : [phase];
    const describe = ({ text, elapsed }: Activity): string => `${text} (${formatSeconds(elapsed())})`;
    if (display.status) display.status(current.map((activity) => `${activity.subject}: ${describe(activity)}`));
    else if (silence() >= LONGEST_SILENCE_SECONDS) {
      for (const activity of current) print(activity.subject, `still ${describe(activity)}`);
    }
  };

  return (event) => {
    if (event.type === 'log') print(event.subject, event.text);
    if (event.type === 'activity-started') activities.set(event.id, { ...event, elapsed: stopwatch() });
    if (event.type === 'activity-finished') activities.delete(event.id);
    if (event.type === 'phase-started') {
      ticker = setInterval(tick, TICK_MS, { subject: event.name, text: 'working', elapsed: stopwatch() });
      display.beginPhase(event.name);
      silence = stopwatch();
    }
    if (event.type === 'phase-finished') {
      clearInterval(ticker);
      display.status?.([]);
      display.endPhase(event);
    }
  };
}

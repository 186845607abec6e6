import { clearScreenDown, moveCursor } from 'node:readline';
import type { Display } from '../report/log.ts';
import type { Report } from '../report/report.ts';
import { formatFinding, formatProblem } from '../report/text.ts';
import { formatSeconds } from '../system/text.ts';

const MAX_LIVE_LINES = 12;

type Terminal = NodeJS.WritableStream & { readonly isTTY?: boolean; readonly columns?: number };

/** A plain log; on a terminal, with live lines below it that say what each node is doing. */
export function terminalDisplay(stream: Terminal, environment: NodeJS.ProcessEnv): Display {
  let liveLines = 0;
  const print = (texts: readonly string[]): void => {
    if (liveLines > 0) {
      moveCursor(stream, 0, -liveLines);
      clearScreenDown(stream);
    }
    liveLines = 0;
    stream.write(lines(texts));
  };

  const log: Display = {
    beginPhase: (name) => print([`== ${name}`]),
    endPhase: ({ name, seconds }) => print(seconds >= 5 ? [`== ${name} took ${formatSeconds(seconds)}`] : []),
    line: (text) => print([text]),
  };
  if (!stream.isTTY || environment.TERM === 'dumb') return log;
  return {
    ...log,
    status(activities) {
      const hidden = activities.length - MAX_LIVE_LINES;
      const shown = [...activities.slice(0, MAX_LIVE_LINES), ...(hidden > 0 ? [`and ${hidden} more`] : [])];
      // A line that wraps would throw off the count of lines to erase.
      print(shown.map((line) => `  ${line}`.slice(0, Math.max((stream.columns ?? 0) - 1, 0) || undefined)));
      liveLines = shown.length;
    },
  };
}

export function messagesOf({ findings, errors }: Report): string[] {
  return [
    ...findings.map((finding) => `${finding.repair ? 'drift' : finding.severity}: ${formatFinding(finding)}`),
    ...errors.map((error) => `error: ${formatProblem(error)}`),
  ];
}

export function lines(texts: readonly string[]): string {
  return texts.map((text) => `${text}\n`).join('');
}

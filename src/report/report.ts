// The report of a command, and how it is made from the command's events.
import type { StepResult } from '../cluster/step-results.ts';
import type { AddOnReport, BackupReport, Event, NodeReport, RenderedFile } from '../engine/events.ts';
import { uniqueBy } from '../system/collections.ts';
import type { Finding, Problem } from '../system/errors.ts';

export const EXIT = { done: 0, failed: 1, drift: 2, refused: 3 } as const;

export interface Phase {
  readonly name: string;
  readonly seconds: number;
}

/** The result of a command. It holds no secret. */
export interface Report {
  readonly format: 1;
  readonly command: string;
  readonly cluster?: string;
  readonly exitCode: (typeof EXIT)[keyof typeof EXIT];
  readonly changed: boolean;
  /** Whether the command `drift` found drift. Absent if the check could not be made. */
  readonly drift?: boolean;
  readonly endpoint?: string;
  readonly clusterId?: string;
  /** On OpenStack: the admin host's floating IP. */
  readonly adminHost?: string;
  readonly nodes: readonly NodeReport[];
  readonly addOns: readonly AddOnReport[];
  /** The backups that this run wrote. */
  readonly backups: readonly BackupReport[];
  readonly steps: readonly StepResult[];
  readonly findings: readonly Finding[];
  readonly errors: readonly Problem[];
  readonly phases: readonly Phase[];
  readonly files?: readonly RenderedFile[];
}

/** What the events do not say about a command. */
export interface CommandSummary extends Pick<Report, 'command' | 'cluster'> {
  /** A Refusal stopped the command. */
  readonly wasRefused: boolean;
  readonly failsOnDrift: boolean;
}

export function reportFrom(events: readonly Event[], summary: CommandSummary): Report {
  const all = <Type extends Event['type']>(type: Type): Extract<Event, { type: Type }>[] =>
    events.filter((event): event is Extract<Event, { type: Type }> => event.type === type);
  const steps = all('step').map(({ step }) => step);
  const errors = all('errors').flatMap((event) => event.errors);
  const findings = all('findings').flatMap((event) => event.findings);
  const distinct = uniqueBy(findings, (finding) => JSON.stringify(finding));
  const [cluster, nodes, drift] = [all('cluster').at(-1), all('nodes').at(-1), all('drift').at(-1)?.found];
  const changed = steps.some(({ status }) => status === 'done' || status === 'failed');
  return {
    format: 1,
    command: summary.command,
    cluster: summary.cluster,
    exitCode: exitCodeOf(summary, { changed, errors, drift }),
    changed,
    drift,
    endpoint: cluster?.endpoint,
    clusterId: cluster?.clusterId,
    adminHost: nodes?.adminHost,
    nodes: nodes?.nodes ?? [],
    addOns: all('add-on').map(({ addOn }) => addOn),
    backups: all('backup').map(({ backup }) => backup),
    steps,
    findings: [...distinct.filter(({ repair }) => repair), ...distinct.filter(({ repair }) => !repair)],
    errors,
    phases: all('phase-finished').map(({ name, seconds }) => ({ name, seconds })),
    files: all('files').at(-1)?.files,
  };
}

function exitCodeOf(
  { wasRefused, failsOnDrift }: CommandSummary,
  { changed, errors, drift }: Pick<Report, 'changed' | 'errors' | 'drift'>,
): Report['exitCode'] {
  // The code for a refusal promises that nothing was changed.
  if (wasRefused && !changed) return EXIT.refused;
  if (errors.length > 0) return EXIT.failed;
  return drift && failsOnDrift ? EXIT.drift : EXIT.done;
}

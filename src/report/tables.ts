// The report as rows of plain text, for the terminal and for Markdown alike.
import { formatSeconds } from '../system/text.ts';
import type { Report } from './report.ts';

export interface Table {
  readonly title: string;
  readonly heading: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

export function nodeTable({ nodes }: Report): Table {
  return withoutEmptyColumns({
    title: 'Nodes',
    heading: ['Node', 'Role', 'Address', 'Version', 'State'],
    rows: nodes.map(({ name, role, address, version = '', ready }) => [
      name,
      role,
      address,
      version,
      ready === undefined ? '' : ready ? 'Ready' : 'NotReady',
    ]),
  });
}

export function addOnTable({ addOns }: Report): Table {
  const rows = addOns.map(({ name, version = '', health = '' }) => [name, version, health]);
  return withoutEmptyColumns({ title: 'Add-ons', heading: ['Add-on', 'Version', 'Health'], rows });
}

export function backupTable({ backups }: Report): Table {
  return {
    title: 'Backups',
    heading: ['Backup', 'Location'],
    rows: backups.map(({ name, location }) => [name, location]),
  };
}

export function stepTable({ steps }: Report): Table {
  return withoutEmptyColumns({
    title: steps.every(({ status }) => status === 'planned') ? 'What would change' : 'What changed',
    heading: ['Subject', 'Step', 'Disturbs', 'Result', 'Time', 'Reason', 'Loses'],
    rows: steps.map(({ subject, verb, disturbs, status, seconds, reason, loses = [] }) => [
      subject,
      verb,
      disturbs,
      status === 'planned' ? '' : status,
      seconds === undefined ? '' : formatSeconds(seconds),
      reason,
      loses.join('; '),
    ]),
  });
}

export function phaseTable({ phases }: Report): Table {
  return {
    title: 'Phases',
    heading: ['Phase', 'Time'],
    rows: phases.map(({ name, seconds }) => [name, formatSeconds(seconds)]),
  };
}

function withoutEmptyColumns({ title, heading, rows }: Table): Table {
  const used = heading.map((_name, column) => rows.some((row) => row[column] !== ''));
  const keep = (row: readonly string[]): string[] => row.filter((_cell, column) => used[column]);
  return { title, heading: keep(heading), rows: rows.map(keep) };
}

// The report as rows of plain text, for both the terminal and Markdown.
import { formatSeconds } from '../system/text.ts';
import type { Report } from './report.ts';

export interface Table {
  readonly title: string;
  readonly heading: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

/** `columns` maps each heading to its cell. A column whose cells are all empty is left out. */
export function tableOf<T>(
  title: string,
  items: readonly T[],
  columns: Record<string, (item: T) => string | undefined>,
): Table {
  const used = Object.entries(columns).filter(([, cell]) => items.some(cell));
  return {
    title,
    heading: used.map(([name]) => name),
    rows: items.map((item) => used.map(([, cell]) => cell(item) ?? '')),
  };
}

export function tablesOf({ nodes, addOns, backups, steps }: Report): Table[] {
  return [
    tableOf('Nodes', nodes, {
      Node: ({ name }) => name,
      Role: ({ role }) => role,
      Address: ({ address }) => address,
      Version: ({ version }) => version,
      State: ({ ready }) => (ready === undefined ? '' : ready ? 'Ready' : 'NotReady'),
    }),
    tableOf('Add-ons', addOns, {
      'Add-on': ({ name }) => name,
      Version: ({ version }) => version,
      Health: ({ health }) => health,
    }),
    tableOf('Backups', backups, { Backup: ({ name }) => name, Location: ({ location }) => location }),
    tableOf(steps.every(({ status }) => status === 'planned') ? 'What would change' : 'What changed', steps, {
      Subject: ({ subject }) => subject,
      Step: ({ verb }) => verb,
      Disturbs: ({ disturbs }) => disturbs,
      Result: ({ status }) => (status === 'planned' ? '' : status),
      Time: ({ seconds }) => (seconds === undefined ? '' : formatSeconds(seconds)),
      Reason: ({ reason }) => reason,
      Loses: ({ loses }) => loses?.join('; '),
    }),
  ];
}

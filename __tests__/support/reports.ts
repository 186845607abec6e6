import type { Report } from '../../src/report/report.ts';
import type { Finding } from '../../src/system/errors.ts';

export function reportOf(command: string, parts: Partial<Report> = {}): Report {
  const lists = { nodes: [], addOns: [], backups: [], steps: [], findings: [], errors: [], phases: [] };
  return { format: 1, command, cluster: 'homelab', exitCode: 0, changed: false, ...lists, ...parts };
}

export function drifted(subject: string, message: string, repair: Finding['repair'] = 'up'): Finding {
  return { severity: 'warning', layer: 'hosts', subject, message, repair };
}

export const driftOf = (...findings: Finding[]) => reportOf('drift', { drift: true, exitCode: 2, findings });

export function previewOf(...reasons: string[]): Report {
  const step = { subject: 'w1', verb: 'join', disturbs: 'nothing', status: 'planned' } as const;
  return reportOf('preview', { steps: reasons.map((reason) => ({ ...step, reason })) });
}

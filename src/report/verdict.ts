import type { StepResult } from '../cluster/step-results.ts';
import { plural } from '../system/text.ts';
import { EXIT, type Report } from './report.ts';

/** The outcome in one sentence. */
export function verdictOf({ command, exitCode, changed, steps, errors, findings, nodes }: Report): string {
  const count = (status: StepResult['status']): number => steps.filter((step) => step.status === status).length;
  if (exitCode === EXIT.refused) return `Refused, with ${plural(errors.length, 'problem')}. Nothing was changed.`;
  if (exitCode === EXIT.failed) {
    return `Failed, with ${plural(errors.length, 'error')}. ${changed ? `${plural(count('done'), 'step')} done.` : 'Nothing was changed.'}`;
  }
  switch (command) {
    case 'validate':
    case 'render':
      return 'The settings are valid.';
    case 'preview':
      return steps.length > 0 ? `up would take ${plural(steps.length, 'step')}.` : 'up would change nothing.';
    case 'drift': {
      const drifted = findings.filter(({ repair }) => repair);
      const repairable = drifted.filter(({ repair }) => repair === 'up').length;
      return drifted.length > 0
        ? `Drift: ${plural(drifted.length, 'finding')}, of which up repairs ${repairable}.`
        : 'No drift.';
    }
    case 'backup':
      return 'The backup was written, read back and verified.';
    case 'destroy':
      return changed ? 'The cluster is destroyed.' : 'There was nothing to destroy.';
    case 'unlock':
      return 'No lock is left.';
    default: {
      const ready = nodes.some((node) => node.ready !== undefined)
        ? `${nodes.filter((node) => node.ready).length} of ${plural(nodes.length, 'node')} Ready.`
        : `${plural(nodes.length, 'machine')}, without Kubernetes.`;
      return `${changed ? `Done in ${plural(count('done'), 'step')}.` : 'Nothing was changed.'} ${ready}`;
    }
  }
}

// Nodes that answer but have not finished booting, so that their data cannot be read.
import type { Problem } from '../../system/errors.ts';
import { isBooting, type SeenNode, type Survey } from '../surveyed.ts';
import { step, type Step } from './step.ts';
import { rebuilding } from './hints.ts';

/**
 * A node's configuration may be what holds its boot up, so it gets the one that the settings now ask for. It runs
 * neither etcd nor pods, so the reboot disturbs nothing. A new system image waits until it has booted.
 */
export function recoverySteps({ nodes }: Survey): Step[] {
  return nodes.filter(isBooting).flatMap((node) => {
    const reasons = node.differences
      .filter(({ effect, replacesSystem }) => ['live', 'restart', 'reboot'].includes(effect) && !replacesSystem)
      .map(({ what }) => what);
    const reason = ['it has not finished booting, and is rebooted', ...reasons].join('; ');
    return reasons.length > 0 ? [{ ...step(node, 'recover', reason), version: node.version }] : [];
  });
}

/** The log goes below the first line, which keeps it out of comments and issues. */
export function stillBooting({ name, facts }: SeenNode, consequence: string): Problem {
  const message =
    `answers, but has not finished booting. ${consequence} If its configuration is at fault, correct the settings ` +
    `and run again. To erase it: ${rebuilding([name])}.\n` +
    `The end of its boot log:\n${(facts.bootLog ?? '').replace(/^/gm, '  ')}`;
  return { subject: name, message };
}

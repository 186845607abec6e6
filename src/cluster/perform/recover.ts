import { awaitHealthy, awaitOnNode } from './service.ts';
import type { Task } from './task.ts';

/**
 * Reboots a node that is stuck while booting into its new configuration. The next plan would restart a node that is
 * still coming up, so this waits for it as far as the cluster allows.
 */
export async function recover(task: Task): Promise<void> {
  await task.handle.recover?.(task.assignment);
  if (task.survey.live && task.goal.kind !== 'restore') await awaitHealthy(task);
  else await awaitOnNode(task, 'its service to come up', () => Promise.resolve());
}

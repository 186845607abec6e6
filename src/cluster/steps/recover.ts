import { awaitHealthy, awaitOnNode } from './service.ts';
import type { NodeContext } from './context.ts';

/**
 * Reboots a node that is stuck while booting into its new configuration. The next plan would restart a node that is
 * still coming up, so this waits for it as far as the cluster allows.
 */
export async function recover(nodeContext: NodeContext): Promise<void> {
  await nodeContext.handle.recover?.(nodeContext.assignment);
  if (nodeContext.survey.live && nodeContext.goal.kind !== 'restore') await awaitHealthy(nodeContext);
  else await awaitOnNode(nodeContext, 'its service to come up', () => Promise.resolve());
}

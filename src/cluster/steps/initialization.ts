// After the add-ons: has the cloud controller initialised every Node?
import { messageOf, type Problem } from '../../system/errors.ts';
import type { Run } from '../../system/run.ts';
import { waitFor } from '../../system/wait.ts';
import { findNode } from '../api/nodes.ts';
import { awaitsCloudProvider, UNINITIALIZED_TAINT } from '../cloud-provider.ts';
import type { ControlPlane } from '../control-plane.ts';
import type { SeenNode } from '../surveyed.ts';
import { withJournal } from './service.ts';

export async function awaitInitialized(
  run: Run,
  controlPlane: ControlPlane,
  nodes: readonly SeenNode[],
): Promise<Problem[]> {
  const awaitOne = async (node: SeenNode): Promise<Problem[]> => {
    const handle = controlPlane.handleOf(node);
    try {
      await waitFor(run, node.name, 'the cloud controller to initialise its Node', async () => {
        if (awaitsCloudProvider(await findNode((await controlPlane.serving()).api, node.name))) {
          throw new Error(
            `it still has the taint ${UNINITIALIZED_TAINT}. The controller's log in kube-system says why.`,
          );
        }
        // k3s restarts itself while it waits, so past restarts are no reason to give up here.
        await handle.assertRunning().catch((error: unknown) => Promise.reject(new Error(messageOf(error))));
      });
      return [];
    } catch (error) {
      run.signal.throwIfAborted();
      return [{ subject: node.name, message: await withJournal(handle, messageOf(error)) }];
    }
  };
  return (await Promise.all(nodes.map(awaitOne))).flat();
}

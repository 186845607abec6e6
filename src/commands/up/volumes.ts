import type { Assessment } from '../../cluster/converge.ts';
import { isUnmade } from '../../cluster/machines/source.ts';
import type { SeenNode } from '../../cluster/surveyed.ts';
import { messageOf, type Problem } from '../../system/errors.ts';
import { withShortTimeout, waitFor } from '../../system/wait.ts';
import type { Site } from '../site.ts';
import { prospects } from './conclude.ts';

const ADVICE =
  'No add-on was installed or updated, since what it stored there would land on the system disk. ' +
  'Check the disk, or correct the volume in the settings, and run `up` again.';

/** Resolves to whether every volume that the nodes declare is mounted. Each node that lacks one gets an error. */
export async function awaitVolumes(site: Site, assessment: Assessment): Promise<boolean> {
  const { run, outcome } = site.context;
  const awaitOn = async (node: SeenNode): Promise<Problem[]> => {
    const handle = assessment.controlPlane.handleOf(node);
    try {
      await waitFor(withShortTimeout(run), node.name, 'its volumes', async () => handle.assertVolumesMounted?.());
      return [];
    } catch (error) {
      run.signal.throwIfAborted();
      return [{ subject: node.name, message: `${messageOf(error)}. ${ADVICE}` }];
    }
  };
  const nodes = prospects(site, assessment).expected.filter(({ machine }) => !isUnmade(machine));
  const problems = (await Promise.all(nodes.map(awaitOn))).flat();
  outcome.errors.push(...problems);
  return problems.length === 0;
}

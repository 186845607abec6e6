import { controlPlanesOf, namesOf } from '../../cluster/survey-queries.ts';
import { andList } from '../../system/text.ts';
import { logFolder, observeAgain, type NodeContext } from './context.ts';
import { awaitHealthy, awaitOnNode } from './service.ts';

/** Makes the node the one member of the restored cluster, and starts it. */
export async function restore(stopped: NodeContext): Promise<void> {
  const { survey, node, distribution, controlPlane } = stopped;
  const { goal } = stopped.operation;
  const backup = goal.kind === 'restore' ? goal.source.backup : undefined;
  await assertOthersEmpty(stopped);
  if (!backup) logFolder(stopped, 'a copy of its data is', await stopped.handle.copyAside?.('data'));
  const assignment = { ...stopped.assignment, authority: backup?.record.authority ?? node.facts.authority };
  await stopped.handle.reset(assignment, backup?.snapshot);

  const context = { ...stopped, handle: (await observeAgain(stopped)).handle };
  await context.handle.configure(assignment);
  const since = await context.handle.restart();
  // Control planes that the restore did not stop may still serve the old cluster.
  controlPlane.useOnly(node);
  // The restored data has the node passwords of the machines at that time, which may have been replaced since.
  await awaitOnNode(context, 'it to serve the API', async () => {
    const api = await controlPlane.api();
    await Promise.all(namesOf(survey.nodes).map((name) => Promise.resolve(distribution.forget?.(api, name))));
  });
  await awaitHealthy(context, since);
}

/** A control plane that was cleared early may have joined those still shutting down, and so keep the old cluster alive. */
async function assertOthersEmpty({ survey, node, distribution }: NodeContext): Promise<void> {
  const others = controlPlanesOf(survey).filter((other) => other !== node && other.facts?.joinsAutomatically);
  const checks = others.map(async ({ name, spec }) => {
    const observation = await distribution.observe(spec);
    return 'facts' in observation && observation.facts.holds === 'data' ? [name] : [];
  });
  const rejoined = (await Promise.all(checks)).flat();
  if (rejoined.length > 0) {
    throw new Error(`${andList(rejoined)} joined the old cluster again before all of it was down.`);
  }
}

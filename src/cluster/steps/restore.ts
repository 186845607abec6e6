import { andList } from '../../system/text.ts';
import { controlPlanesOf, namesOf } from '../surveyed.ts';
import { awaitHealthy, awaitOnNode } from './service.ts';
import { observeAgain, tellFolder, type NodeContext } from './context.ts';

/** Makes the node the one member of the restored cluster, and starts it. */
export async function restore(stopped: NodeContext): Promise<void> {
  const { goal, survey, node, distribution, controlPlane } = stopped;
  const backup = goal.kind === 'restore' ? goal.source.backup : undefined;
  await assertOthersEmpty(stopped);
  if (!backup) tellFolder(stopped, 'a copy of its data is', await stopped.handle.copyAside('data'));
  const assignment = { ...stopped.assignment, authority: backup?.record.authority ?? node.facts.authority };
  await stopped.handle.reset(assignment, backup?.snapshot);

  const nodeContext = { ...stopped, handle: (await observeAgain(stopped)).handle };
  await nodeContext.handle.configure(assignment);
  const since = await nodeContext.handle.restart();
  // Control planes that were given up may still serve the old cluster.
  controlPlane.admitAlone(node);
  // The data knows each name by the password of the machine that had it then.
  await awaitOnNode(nodeContext, 'it to serve the API', async () => {
    const { api } = await controlPlane.serving();
    await Promise.all(namesOf(survey.nodes).map((name) => Promise.resolve(distribution.forget?.(api, name))));
  });
  await awaitHealthy(nodeContext, since);
}

/** One that was cleared early may have joined those that were still going down, and would carry the old cluster on. */
async function assertOthersEmpty({ survey, node, distribution }: NodeContext): Promise<void> {
  const others = controlPlanesOf(survey).filter((other) => other !== node && other.facts?.joinsUnasked);
  const observations = await Promise.all(others.map(({ spec }) => distribution.observe(spec)));
  const rejoined = others.filter((_other, index) => {
    const observation = observations[index];
    return observation && 'facts' in observation && observation.facts.holds === 'data';
  });
  if (rejoined.length > 0) {
    throw new Error(`${andList(namesOf(rejoined))} joined the old cluster again before all of it was down.`);
  }
}

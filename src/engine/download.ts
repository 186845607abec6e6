import type { Assessment } from '../cluster/converge.ts';
import { isUnmade } from '../cluster/machines/source.ts';
import type { Plan } from '../cluster/plan/step.ts';
import { isSeen, type SeenNode } from '../cluster/surveyed.ts';
import type { Operation } from './operation.ts';
import type { AddOnPlan } from './platform/plan.ts';
import type { ClusterSession } from './session.ts';

/** Comes before the first change, so that a version or a chart that cannot be had leaves the nodes untouched. */
export async function download(
  operation: Operation,
  { run, platformRunner }: ClusterSession,
  { survey, plan, controlPlane }: Assessment,
  addOns: AddOnPlan,
): Promise<void> {
  const forNodes = survey.nodes
    .filter(isSeen)
    .flatMap((node) => versionsFor(node, operation, plan, survey.version).map((version) => ({ node, version })));
  const needsCharts = addOns.addOns.length > 0 && !addOns.isUpToDate;
  if (forNodes.length === 0 && !needsCharts) return;

  run.progress.enter('Download');
  await Promise.all([
    ...forNodes.map(({ node, version }) => controlPlane.handleOf(node).download(version)),
    needsCharts && platformRunner.download(addOns),
  ]);
}

function versionsFor(node: SeenNode, { downloadsFor }: Operation, plan: Plan, clusterVersion: string): string[] {
  if (downloadsFor === 'no node') return [];
  if (downloadsFor === 'all nodes') return isUnmade(node.machine) ? [] : [clusterVersion];
  return plan.stages
    .flat()
    .filter(({ subject, verb }) => subject === node.name && (verb === 'install' || verb === 'upgrade'))
    .map(({ version = clusterVersion }) => version);
}

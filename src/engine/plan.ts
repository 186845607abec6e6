// The phases before a run's first change: the survey and its plan, the consent, and the downloads.
import { isToRebuild } from '../cluster/goal.ts';
import { isUncreated } from '../cluster/machines/source.ts';
import { isRefusedOutright } from '../cluster/plan/consent.ts';
import { machineWork } from '../cluster/plan/machines.ts';
import type { PlatformPlan } from '../cluster/platform/plan.ts';
import { isSeen } from '../cluster/survey-queries.ts';
import type { SeenNode } from '../cluster/survey.ts';
import { hostPort } from '../system/address.ts';
import { Refusal } from '../system/errors.ts';
import { retryWhileRefused, TemporaryRefusal } from '../system/wait.ts';
import { wakeMachines } from './machine-boot.ts';
import { logSurvey } from './reports.ts';
import type { Cluster, ConnectedSession } from './session.ts';
import { surveyCluster } from './survey.ts';

/** Surveys until there is a plan, or a refusal that waiting cannot lift. The plan may still lack consent. */
export async function surveyAndPlan(session: ConnectedSession): Promise<Cluster> {
  const { run, machineManager, lease, emit } = session;
  run.progress.enter('Survey');
  expectNewHostKeys(session);
  if (machineManager) await wakeMachines(session, machineManager);

  let cluster: Cluster | undefined;
  try {
    return await retryWhileRefused(run, async () => {
      cluster = await surveyCluster(session);
      const { survey, plan, controlPlane } = cluster;
      if (isRefusedOutright(plan)) throw new (plan.isRefusalTemporary ? TemporaryRefusal : Refusal)(plan.refusals);
      if (survey.live && plan.refusals.length === 0) await lease.assertFree(await controlPlane.api());
      await checkMachineWork(cluster);
      return cluster;
    });
  } finally {
    if (cluster) logSurvey(cluster);
    emit({ type: 'findings', findings: cluster?.plan.findings ?? [] });
  }
}

/** A host that is to be rebuilt may have been reinstalled, which gives it a new key. */
function expectNewHostKeys({ spec, operation: { goal }, state, hostKeys }: ConnectedSession): void {
  for (const node of spec.nodes) {
    const known = state.record?.nodes.find((other) => hostPort(other) === hostPort(node));
    if (goal.kind === 'clear' || isToRebuild(goal, node.name ?? known?.name, node.address)) hostKeys.expectNewKey(node);
  }
}

/** Refuses what the machine source could not do, for example for lack of room or of a privilege. */
export async function checkMachineWork({ machineManager, operation, plan, survey }: Cluster): Promise<void> {
  const problems = (await machineManager?.preflight(machineWork(operation.goal, plan, survey))) ?? [];
  if (problems.length > 0) throw new Refusal(problems);
}

export function requireConsent({ plan }: Cluster): void {
  if (plan.refusals.length > 0) throw new Refusal(plan.refusals);
}

export function hasSteps({ plan }: Cluster): boolean {
  return plan.stages.length > 0;
}

/** Comes before the first change, so that a missing release or chart leaves the nodes untouched. */
export async function download(
  cluster: Cluster,
  addOns: Pick<PlatformPlan, 'addOns'> & { readonly isUpToDate: boolean },
): Promise<void> {
  const { run, survey, operation, controlPlane, platformRunner } = cluster;
  const needsCharts = addOns.addOns.length > 0 && !addOns.isUpToDate;
  if (operation.downloadsFor === 'no node' || !(needsCharts || hasSteps(cluster))) return;

  run.progress.enter('Download');
  const forNodes = survey.nodes
    .filter(isSeen)
    .flatMap((node) =>
      versionsFor(node, cluster).map(async (version) => controlPlane.handleOf(node).download?.(version)),
    );
  await Promise.all([...forNodes, needsCharts && platformRunner.download(addOns)]);
}

function versionsFor(node: SeenNode, { operation, plan, survey }: Cluster): string[] {
  if (operation.downloadsFor === 'all nodes') return isUncreated(node.machine) ? [] : [survey.version];
  return plan.stages
    .flat()
    .filter(({ subject, verb }) => subject === node.name && (verb === 'install' || verb === 'upgrade'))
    .map(({ version = survey.version }) => version);
}

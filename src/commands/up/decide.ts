// What a command does before its first change.
import type { Assessment } from '../../cluster/converge.ts';
import { wakeMachines } from '../../cluster/machines/arrival.ts';
import { isUnmade } from '../../cluster/machines/source.ts';
import { isRefusedOutright } from '../../cluster/plan/consent.ts';
import { machineWork } from '../../cluster/plan/machines.ts';
import { isSeen } from '../../cluster/surveyed.ts';
import { Refusal } from '../../system/errors.ts';
import { TemporaryRefusal, retryWhileRefused } from '../../system/wait.ts';
import { survey, tellSurvey, type Site } from '../site.ts';

export function hasWork({ plan }: Assessment): boolean {
  return plan.stages.length > 0;
}

/** Surveys until there is a plan, or a refusal that time will not lift. The plan may still lack consent. */
export async function decide(site: Site): Promise<Assessment> {
  const { run, outcome } = site.context;
  const { machineManager } = site.cluster;
  let latest: Assessment | undefined;
  if (machineManager) await wakeMachines(site.cluster, machineManager);
  try {
    return await retryWhileRefused(run, async () => {
      const { plan, controlPlane, survey: found } = (latest = await survey(site));
      if (isRefusedOutright(plan)) throw new (plan.worthWaiting ? TemporaryRefusal : Refusal)(plan.refusals);
      if (found.live && plan.refusals.length === 0) await site.lease.assertFree((await controlPlane.serving()).api);
      await checkMachineWork(site, latest);
      return latest;
    });
  } finally {
    if (latest) tellSurvey(site, latest);
    outcome.findings.push(...(latest?.plan.findings ?? []));
  }
}

export async function checkMachineWork(
  { cluster: { machineManager, goal } }: Site,
  { plan, survey: found }: Assessment,
): Promise<void> {
  const problems = (await machineManager?.preflight(machineWork(goal, plan, found))) ?? [];
  if (problems.length > 0) throw new Refusal(problems);
}

export function requireConsent({ plan }: Assessment): void {
  if (plan.refusals.length > 0) throw new Refusal(plan.refusals);
}

/** Before the first change, so that a version that cannot be had leaves the nodes untouched. */
export async function download({ survey: found, plan, controlPlane }: Assessment): Promise<void> {
  const deliveries = plan.stages.flat().filter(({ verb }) => verb === 'install' || verb === 'upgrade');
  await Promise.all(
    found.nodes
      .filter(isSeen)
      .flatMap((node) =>
        deliveries
          .filter(({ subject }) => subject === node.name)
          .map(({ version = found.version }) => controlPlane.handleOf(node).download(version)),
      ),
  );
}

/** For a goal whose later steps cannot be planned yet. */
export async function downloadForAll({ survey: found, controlPlane }: Assessment): Promise<void> {
  const hosts = found.nodes.filter(isSeen).filter(({ machine }) => !isUnmade(machine));
  await Promise.all(hosts.map((node) => controlPlane.handleOf(node).download(found.version)));
}

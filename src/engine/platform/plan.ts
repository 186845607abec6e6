// Surveys the add-ons and plans their changes.
import type { KubernetesApi } from '../../cluster/api/kubernetes.ts';
import { consentOf } from '../../cluster/confirm.ts';
import { isUnchanged } from '../../cluster/platform/next-inventory.ts';
import { planPlatform, type PlatformPlan } from '../../cluster/platform/plan.ts';
import { lossesWhileApiIsDown, missingSettings } from '../../cluster/platform/removals.ts';
import { NO_PLATFORM, surveyPlatform, type PlatformSurvey } from '../../cluster/platform/survey.ts';
import { Refusal } from '../../system/errors.ts';
import { hasSteps } from '../plan.ts';
import type { Cluster, PlatformTools } from '../session.ts';

export interface AddOnPlan extends Pick<PlatformPlan, 'addOns' | 'removals'> {
  /** Neither the add-ons nor their state need a change, so Pulumi need not run. */
  readonly isUpToDate: boolean;
  /** The plan may be incomplete until the nodes' first steps are done, for example because the API is down. */
  readonly isProvisional?: boolean;
}

/** Comes before the first change, so that one refusal lists all that the nodes and the add-ons would lose. */
export async function planAddOns(cluster: Cluster): Promise<AddOnPlan> {
  const { spec, platform, operation, state, survey, controlPlane } = cluster;
  if (operation.addOns === 'ignore') return { addOns: [], removals: [], isUpToDate: true };
  if (operation.addOns === 'prepare') return planReinstall(cluster);

  const api = survey.live && (await controlPlane.api());
  const found = api ? await surveyPlatform(api, platform) : NO_PLATFORM;
  const otherLosses = [...cluster.plan.losses, ...lossesWhileApiIsDown(platform, survey)];
  const plan = planPlatform(platform, found, consentOf(spec, survey).names, otherLosses);
  cluster.emit({ type: 'findings', findings: plan.findings });
  const ownRefusals = platform.addOns.map(async ({ name, refusals }) =>
    (api && refusals ? await refusals(api) : []).map((message) => ({ subject: name, message })),
  );
  const refusals = [...(await Promise.all(ownRefusals)).flat(), ...plan.refusals];
  if (refusals.length > 0) throw new Refusal(refusals);

  // If the state does not know this cluster, Pulumi must run to take the add-ons over.
  const isKnown = state.record?.clusterId === survey.live?.clusterId || plan.addOns.length === 0;
  const { provisional: isProvisional } = cluster.plan;
  const isUpToDate = !isProvisional && !hasSteps(cluster) && isUnchanged(platform, found, plan) && isKnown;
  return { ...plan, isUpToDate, isProvisional };
}

/** Refuses if an installed add-on is missing from the settings. That check is skipped when the API is down. */
async function planReinstall({ platform, controlPlane }: Cluster): Promise<AddOnPlan> {
  const found = await controlPlane
    .api()
    .then((api) => surveyPlatform(api, platform))
    .catch(() => NO_PLATFORM);
  const refusals = missingSettings(platform, found);
  if (refusals.length > 0) throw new Refusal(refusals);
  return { ...planPlatform(platform, NO_PLATFORM), isUpToDate: false };
}

/** A session that holds the Lease, with the add-ons as they were surveyed and planned under it. */
export interface AddOnSession extends Omit<Cluster, 'plan'> {
  readonly api: KubernetesApi;
  readonly tools: PlatformTools;
  readonly found: PlatformSurvey;
  readonly plan: PlatformPlan;
}

/** `work` is not called if there is no add-on to keep or to remove. */
export async function planAddOnsUnderLease<T>(
  cluster: Cluster,
  work: (session: AddOnSession) => Promise<T>,
): Promise<T | undefined> {
  const { spec, platform, survey, controlPlane, lease, platformRunner } = cluster;
  await lease.hold(controlPlane);
  const serving = await controlPlane.serving();
  const { api } = serving;
  const found = await surveyPlatform(api, platform);
  const plan = planPlatform(platform, found, consentOf(spec, survey).names);
  if (plan.refusals.length > 0) throw new Refusal(plan.refusals);
  if (plan.addOns.length + plan.removals.length === 0) return undefined;
  return platformRunner.withTools(serving, (tools) => work({ ...cluster, api, tools, found, plan }));
}

// Hands the add-ons to a user's Pulumi program. This runs in the worker, where the settings and the cluster are known.
import type { KubernetesApi } from '../cluster/api/kubernetes.ts';
import { planPlatform, type PlannedAddOn } from '../cluster/platform/plan.ts';
import { DATA_KINDS } from '../cluster/platform/removals.ts';
import { NO_PLATFORM, surveyPlatform } from '../cluster/platform/survey.ts';
import type { CommandSession } from '../commands/session.ts';
import { inspect, requireOwnCluster, withoutWorkers } from '../engine/inspect.ts';
import { prepareForAddOns } from '../engine/platform/apply.ts';
import { chartsFor } from '../pulumi/platform-runner.ts';
import { refuse, Refusal } from '../system/errors.ts';
import type { ResolvedAddOns } from './types.ts';

/** The nodes still get what the add-ons need, since that is part of the cluster's spec. */
export function withoutAddOns(session: CommandSession): CommandSession {
  return { ...session, platform: { ...session.platform, addOns: [], isExternal: true } };
}

/** With the command `validate` it does not look at the cluster, which may not exist yet. */
export async function resolveAddOns(session: CommandSession, prepare: boolean): Promise<ResolvedAddOns> {
  const { run, request, settings, downloads } = session;
  if (settings.hooks['after-up'].length > 0) {
    refuse('hooks.after-up', 'is not run by the Platform component. Declare a command in your own program.');
  }
  const api = request.command === 'validate' ? undefined : await apiOf(session);
  // The inventory does not list what Pulumi has installed, so the plan would ask for consent to take that over.
  const platform = { ...session.platform, confirm: session.platform.addOns.map(({ name }) => `add-on/${name}`) };
  const plan = planPlatform(platform, api ? await surveyPlatform(api, platform) : NO_PLATFORM);
  if (plan.refusals.length > 0) throw new Refusal(plan.refusals);
  session.emit({ type: 'findings', findings: plan.findings });

  const charts = await chartsFor(downloads, plan.addOns);
  if (api && prepare) await prepareForAddOns(run, api, plan.addOns);
  return { addOns: plan.addOns.map(asData), charts, protectedParts: new Set(plan.addOns.flatMap(partsHoldingData)) };
}

async function apiOf(session: CommandSession): Promise<KubernetesApi> {
  const cluster = await inspect(withoutWorkers(session), 'listed nodes');
  requireOwnCluster(cluster);
  return await cluster.controlPlane.api();
}

/** Functions cannot be sent to another process. */
function asData({ addOn: { name, keys, stages, after }, parts }: PlannedAddOn): PlannedAddOn {
  return { addOn: { name, keys, stages, after }, parts: parts.map((part) => ({ ...part, edits: [] })) };
}

/** Any release may hold a claim, a Namespace or a CRD. */
function partsHoldingData({ addOn, parts }: PlannedAddOn): string[] {
  return parts
    .filter(({ part }) => addOn.provisioner ?? (part.type !== 'object' || DATA_KINDS.includes(part.object.kind)))
    .map(({ id }) => id);
}

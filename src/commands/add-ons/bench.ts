// What work on the add-ons needs at hand: the API, a kubeconfig for other programs, and a plan made under the Lease.
import { join } from 'node:path';
import type { KubernetesApi } from '../../cluster/api/kubernetes.ts';
import { consentOf } from '../../cluster/confirm.ts';
import type { Assessment } from '../../cluster/converge.ts';
import { executeStage } from '../../cluster/execute.ts';
import { formatKubeconfig } from '../../cluster/kubeconfig.ts';
import type { Stage } from '../../cluster/plan/step.ts';
import type { AddOn } from '../../cluster/platform/add-on.ts';
import { isSettled } from '../../cluster/platform/bookkeeping.ts';
import { planPlatform, type PlatformPlan } from '../../cluster/platform/plan.ts';
import { NO_PLATFORM, surveyPlatform, type PlatformSurvey } from '../../cluster/platform/survey.ts';
import { lossesWhileApiIsDown } from '../../cluster/platform/unlisted-losses.ts';
import type { Workspace } from '../../pulumi/pulumi.ts';
import { httpsUrl } from '../../system/address.ts';
import { Refusal, type Problem } from '../../system/errors.ts';
import { writePrivateFile } from '../../system/files.ts';
import { openTunnel } from '../../system/tunnel.ts';
import type { Context } from '../context.ts';
import { platformWorkspace } from '../places.ts';
import type { Site } from '../site.ts';

export interface Bench {
  readonly context: Context;
  readonly api: KubernetesApi;
  readonly workspace: Workspace;
  readonly kubeconfigPath: string;
  readonly survey: PlatformSurvey;
  readonly plan: PlatformPlan;
  /** Carries out steps of the cluster's own, such as a backup, and notes their results in the ledger. */
  readonly execute: (stage: Stage) => Promise<void>;
}

/** Before the first change, so that every loss is refused or consented to by then. */
export async function planAddOns(
  { spec, platform, outcome }: Context,
  { survey, controlPlane, plan: { losses } }: Assessment,
): Promise<PlatformPlan & { readonly isSettled: boolean }> {
  const api = survey.live && (await controlPlane.serving()).api;
  const found = api ? await surveyPlatform(api, platform) : NO_PLATFORM;
  const otherLosses = [...losses, ...lossesWhileApiIsDown(platform, survey)];
  const plan = planPlatform(platform, found, consentOf(spec, survey).names, otherLosses);
  outcome.findings.push(...plan.findings);
  const refusals = [...(api ? await refusalsOf(api, platform.addOns) : []), ...plan.refusals];
  if (refusals.length > 0) throw new Refusal(refusals);
  return { ...plan, isSettled: isSettled(platform, found, plan) };
}

async function refusalsOf(api: KubernetesApi, addOns: readonly AddOn[]): Promise<Problem[]> {
  const problems = addOns.map(async ({ name, refusals }) =>
    ((await refusals?.(api)) ?? []).map((message) => ({ subject: name, message })),
  );
  return (await Promise.all(problems)).flat();
}

export async function atBench(
  { context, cluster, lease }: Site,
  { controlPlane, survey: nodes }: Assessment,
  work: (bench: Bench) => Promise<unknown>,
): Promise<void> {
  const { spec, platform } = context;
  await lease.hold(controlPlane);
  const { api, node, credentials, dial } = await controlPlane.serving();
  const survey = await surveyPlatform(api, platform);
  const plan = planPlatform(platform, survey, consentOf(spec, nodes).names);
  if (plan.refusals.length > 0) throw new Refusal(plan.refusals);

  if (plan.addOns.length + plan.removals.length === 0) return;

  // Helm and Pulumi take the same way as this process, which needs neither the VIP nor a route of their own.
  const tunnel = await openTunnel(dial);
  try {
    const workspace = await platformWorkspace(context);
    const kubeconfigPath = join(workspace.folder, 'kubeconfig');
    const endpoint = httpsUrl({ address: '127.0.0.1', port: tunnel.port });
    await writePrivateFile(
      kubeconfigPath,
      formatKubeconfig({ clusterName: spec.name, endpoint, credentials, serverName: node.nodeIp }),
    );
    const execute = (stage: Stage): Promise<void> =>
      executeStage({ cluster, survey: nodes, controlPlane, stepResults: context.outcome.stepResults }, stage);
    await work({ context, api, workspace, kubeconfigPath, survey, plan, execute });
  } finally {
    tunnel.close();
  }
}

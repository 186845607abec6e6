// What the commands that reach the cluster have in common. This is where the implementations are chosen.
import { storageGuards } from '../addons/index.ts';
import { checkClusterHealth, type HealthOptions } from '../cluster/health.ts';
import type { ControlPlane } from '../cluster/control-plane.ts';
import { assess, converge, type Assessment } from '../cluster/converge.ts';
import type { Goal } from '../cluster/goal.ts';
import { fromOutside } from '../cluster/kubeconfig.ts';
import { Lease } from '../cluster/lease.ts';
import { takeSurvey, type Cluster, type Reach } from '../cluster/survey.ts';
import { everyone } from '../cluster/surveyed.ts';
import { describeNode } from '../report/condition.ts';
import { registeredNodes, surveyedNode } from '../report/report.ts';
import type { Workspace } from '../pulumi/pulumi.ts';
import { BOOTSTRAP_PROJECT, readState, StateMoved, type StoredState } from '../pulumi/state.ts';
import { refuse } from '../system/errors.ts';
import { openPool, type SshAccess } from '../system/ssh/access.ts';
import type { Pins } from '../system/ssh/host-keys.ts';
import type { SshPool } from '../system/ssh/pool.ts';
import type { Context } from './context.ts';
import { distributionOf } from './distribution.ts';
import { fleetOf } from './fleet.ts';
import { stateLocation, storeBackup } from './places.ts';

/** The cluster's state and its machines, within reach. */
export interface Site {
  readonly context: Context;
  readonly workspace: Workspace;
  readonly state: StoredState;
  readonly ssh: SshPool;
  readonly cluster: Cluster;
  /** Released when the command ends, if it was taken. */
  readonly lease: Lease;
}

export function sshAccessOf({ settings, environment }: Context, pins: Pins): SshAccess {
  const { 'ssh-private-key': privateKey, 'ssh-jump': jump } = settings;
  const agent = environment.SSH_AUTH_SOCK;
  if (privateKey === undefined && !agent && settings.distribution !== 'talos') {
    refuse('ssh-private-key', 'is required, since no SSH agent is running.');
  }
  return {
    privateKey,
    passphrase: settings['ssh-key-passphrase'],
    agent,
    knownHosts: settings['ssh-known-hosts'] ?? [],
    pins,
    jump: jump && { ...jump, user: jump.user ?? settings['ssh-user'] },
  };
}

/** `meanwhile` begins once Pulumi is at work reading the state. */
export async function atSite<T>(
  context: Context,
  work: (site: Site) => Promise<T>,
  meanwhile?: (workspace: Workspace) => Promise<unknown>,
): Promise<T> {
  const { settings, spec, run } = context;
  const access = sshAccessOf(context, {});

  run.progress.enter('Read the state');
  const location = stateLocation(settings);
  const workspace = await context.pulumi.workspace({ ...location, project: BOOTSTRAP_PROJECT });
  const reading = readState(workspace, spec.name);
  // Whatever fails in it fails again when it is needed.
  meanwhile?.(workspace).catch(() => undefined);
  const state = await reading;
  for (const secret of Object.values(state.secrets ?? {})) run.redactor.add(secret);
  run.progress.say('state', `${state.exists ? 'found' : 'there is none yet'} for ${spec.name} in ${location.backend}`);

  const ssh = openPool(
    { ...access, pins: state.pins },
    { sudoPassword: settings['sudo-password'], signal: run.signal },
  );
  const lease = new Lease(run);
  try {
    const distribution = await distributionOf(context, ssh, state);
    const cluster: Cluster = {
      machineManager: await fleetOf(context, { ssh, distribution, state }),
      ...{ spec, run, distribution, goal: { kind: 'up' }, guards: storageGuards },
      storeBackup: (backup, trigger) => storeBackup(context, backup, trigger),
    };
    return await work({ context, workspace, state, ssh, cluster, lease });
  } finally {
    await lease.release();
    ssh.close();
  }
}

/** The same, and once more if another run wrote the state meanwhile and this one has not changed anything yet. */
export async function changingSite<T>(context: Context, work: (site: Site) => Promise<T>): Promise<T> {
  const startSdk = async (workspace: Workspace): Promise<unknown> =>
    (await import('../pulumi/automation.ts')).commandFor(workspace);
  const { steps } = context.outcome.stepResults;
  const stepsBefore = steps.length;
  try {
    return await atSite(context, work, startSdk);
  } catch (error) {
    if (!(error instanceof StateMoved) || steps.length > stepsBefore) throw error;
    return atSite(context, work);
  }
}

export function towards(site: Site, goal: Goal): Site {
  return { ...site, cluster: { ...site.cluster, goal } };
}

export async function survey(site: Site, reach?: Reach): Promise<Assessment> {
  return noted(site, assess(site.cluster, await takeSurvey(site.cluster, site.state, reach)));
}

export async function carryOut(site: Site, assessment: Assessment): Promise<Assessment> {
  const { context, cluster, state, lease } = site;
  return noted(
    site,
    await converge({ cluster, remembered: state, lease, stepResults: context.outcome.stepResults }, assessment),
  );
}

function noted({ context: { outcome }, ssh }: Site, assessment: Assessment): Assessment {
  outcome.nodes = assessment.survey.nodes.map(surveyedNode);
  outcome.adminHost = ssh.route?.gateway?.address;
  return assessment;
}

export function tellSurvey({ context }: Site, { survey }: Assessment): void {
  for (const node of everyone(survey)) context.run.progress.say(node.name, describeNode(node, survey));
}

/** Checks the cluster's health, and notes its fresh credentials in the outcome. */
export async function checkHealth(
  { context: { run, spec, outcome }, ssh, cluster }: Site,
  options: Pick<HealthOptions, 'controlPlane' | 'expected' | 'hasFailures'>,
): Promise<void> {
  const { live, errors, findings } = await checkClusterHealth(run, {
    ...options,
    spec,
    dial: (target) => ssh.dial(target),
  });
  outcome.errors.push(...errors);
  outcome.findings.push(...findings);
  if (!live) return;
  outcome.live = {
    ...live,
    access: fromOutside(live.access, ssh.route?.publicAddresses),
    pins: ssh.options.hostKeys.pins,
    route: ssh.route,
  };
  outcome.system = await cluster.distribution.credentials?.(live.record.nodes);
  outcome.nodes = registeredNodes(live.registrations, outcome.nodes);
  run.progress.say('cluster', `the API answers at ${outcome.live.access.endpoint}`);
}

/** For a command that has changed nothing, and so has no node to wait for. */
export function fetchCredentials(site: Site, controlPlane: ControlPlane): Promise<void> {
  return checkHealth(site, { controlPlane, expected: [], hasFailures: true });
}

// Reads the state and surveys the cluster. Nothing here takes a lock or changes anything.
import { assess, type Assessment } from '../cluster/converge.ts';
import type { Goal } from '../cluster/goal.ts';
import { assertApiThrough } from '../cluster/health.ts';
import { dialDirectly } from '../system/ssh/connect.ts';
import { Lease } from '../cluster/lease.ts';
import { ownershipRefusals } from '../cluster/plan/ownership.ts';
import { lockedOut } from '../cluster/plan/preflight.ts';
import { StepResults } from '../cluster/step-results.ts';
import { takeSurvey, type Reach } from '../cluster/survey.ts';
import { everyone, type Survey } from '../cluster/surveyed.ts';
import { Refusal, warning, type Problem } from '../system/errors.ts';
import { describeNode } from './node-condition.ts';
import { nodeReports } from './reports.ts';
import type { ClusterSession, Session } from './session.ts';
import type { State } from './state.ts';

export interface Inspection {
  readonly cluster: ClusterSession;
  readonly assessment: Assessment;
}

/** Commands that only need the API ask the control planes alone, since a worker that is off would cost time. */
export type Scope = 'all nodes' | 'control planes';

/** Reads the state, surveys the nodes and plans an `up`. */
export async function inspect(session: Session, scope: Scope = 'all nodes'): Promise<Inspection> {
  const cluster = await open(session, scope);
  session.run.progress.enter('Survey');
  const assessment = await survey(cluster, scope === 'all nodes' ? 'all nodes' : 'listed nodes');
  logSurvey(cluster, assessment.survey);
  return { cluster, assessment };
}

/** Reads the state, and connects to the nodes. */
export async function open(session: Session, scope: Scope = 'all nodes'): Promise<ClusterSession> {
  session.run.progress.enter('Read the state');
  const nodes = session.spec.nodes.filter(({ role }) => scope === 'all nodes' || role === 'control-plane');
  return connect({ ...session, spec: { ...session.spec, nodes } }, await session.store.read());
}

export async function connect(
  session: Session,
  state: State,
  goal: Goal = { kind: 'up' },
  lease = new Lease(session.run),
): Promise<ClusterSession> {
  for (const secret of Object.values(state.secrets ?? {})) session.run.redactor.add(secret);
  const stepResults = new StepResults((step, failure) => {
    session.emit({ type: 'step', step });
    if (failure) session.emit({ type: 'errors', errors: [failure] });
  });
  const connection = await session.connect(state, session.spec);
  const { dial = dialDirectly, assertApiAt = assertApiThrough(dial) } = connection;
  return { ...session, ...connection, assertApiAt, state, goal, lease, stepResults };
}

export async function survey(cluster: ClusterSession, reach?: Reach): Promise<Assessment> {
  const assessment = assess(cluster, await takeSurvey(cluster, cluster.state, reach));
  emitNodes(cluster, assessment.survey);
  return assessment;
}

export function emitNodes(cluster: ClusterSession, ...found: Parameters<typeof nodeReports>): void {
  cluster.emit({ type: 'nodes', nodes: nodeReports(...found), adminHost: cluster.route()?.gateway?.address });
}

export function logSurvey({ run }: Session, found: Survey): void {
  for (const node of everyone(found)) run.progress.say(node.name, describeNode(node, found));
}

/** Refuses a cluster that is not this one, or whose hosts refuse the login. A host that is absent is only a warning. */
export function requireOwnCluster({ spec, emit }: Session, found: Survey, more: readonly Problem[] = []): void {
  const refusals = [...more, ...ownershipRefusals(spec, found), ...(found.live ? [] : lockedOut(found))];
  if (refusals.length > 0) throw new Refusal(refusals);
  const findings = found.nodes.flatMap(({ name, absence }) => (absence ? [warning(name, absence.cause)] : []));
  emit({ type: 'findings', findings });
}

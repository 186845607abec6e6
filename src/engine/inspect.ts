// Reads the state and surveys the cluster. Nothing here takes a lock or changes anything.
import { Lease } from '../cluster/lease.ts';
import { ownershipRefusals } from '../cluster/plan/ownership.ts';
import { lockedOut } from '../cluster/plan/preflight.ts';
import { StepResults } from '../cluster/step-results.ts';
import { Refusal, warning, type Problem } from '../system/errors.ts';
import { UP } from './operation.ts';
import { logSurvey } from './reports.ts';
import type { Cluster, ConnectedSession, Session } from './session.ts';
import type { State } from './state.ts';
import { surveyCluster, type Scope } from './survey.ts';

/** Reads the state, surveys the nodes and plans an `up`. */
export async function inspect(session: Session, scope?: Scope): Promise<Cluster> {
  return surveyAndLog(await open(session), scope);
}

/** Reads the state, and connects to the nodes. */
export async function open(session: Session): Promise<ConnectedSession> {
  session.run.progress.enter('Read the state');
  return connect(session, await session.store.read());
}

export async function connect(
  session: Session,
  state: State,
  operation = UP,
  lease = new Lease(session.run),
): Promise<ConnectedSession> {
  for (const secret of Object.values(state.secrets ?? {})) session.run.redactor.add(secret);
  const stepResults = new StepResults((step, failure) => {
    session.emit({ type: 'step', step });
    if (failure) session.emit({ type: 'errors', errors: [failure] });
  });
  return { ...session, ...(await session.connect(state, session.spec)), state, operation, lease, stepResults };
}

export async function surveyAndLog(session: ConnectedSession, scope?: Scope): Promise<Cluster> {
  session.run.progress.enter('Survey');
  const cluster = await surveyCluster(session, scope);
  logSurvey(cluster);
  return cluster;
}

/** For a command that needs only the API. Workers hold no credentials, and one that is off would cost time. */
export function withoutWorkers(session: Session): Session {
  const nodes = session.spec.nodes.filter(({ role }) => role === 'control-plane');
  return { ...session, spec: { ...session.spec, nodes } };
}

/** Refuses a cluster that is not this one, or whose hosts refuse the login. A host that is absent is only a warning. */
export function requireOwnCluster({ spec, survey, emit }: Cluster, more: readonly Problem[] = []): void {
  const refusals = [...more, ...ownershipRefusals(spec, survey), ...(survey.live ? [] : lockedOut(survey))];
  if (refusals.length > 0) throw new Refusal(refusals);
  const findings = survey.nodes.flatMap(({ name, absence }) => (absence ? [warning(name, absence.cause)] : []));
  emit({ type: 'findings', findings });
}

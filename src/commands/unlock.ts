import { breakLease } from '../cluster/lease.ts';
import { ownershipRefusals } from '../cluster/plan/ownership.ts';
import { inspect, withoutWorkers } from '../engine/inspect.ts';
import type { Result, Session } from '../engine/session.ts';
import { notice } from '../system/errors.ts';

export async function unlock(session: Session): Promise<Result> {
  const { progress } = session.run;
  progress.enter('Unlock');
  // A wrong passphrase is refused before any lock is broken.
  await session.store.read();
  await session.store.unlock();
  progress.say('state', 'is not locked now');

  const { spec, survey, controlPlane } = await inspect(withoutWorkers(session), 'listed nodes');
  if (!survey.live || ownershipRefusals(spec, survey).length > 0) {
    const message = 'its API cannot be reached. If a run held its Lease, that expires by itself.';
    session.emit({ type: 'findings', findings: [notice('cluster', message)] });
    return {};
  }
  const holder = await breakLease(await controlPlane.api());
  progress.say('cluster', holder === undefined ? 'nobody held its Lease' : `took its Lease from ${holder}`);
  return {};
}

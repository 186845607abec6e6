// Marks on the control planes keep `up` away during a restore, and tell a second run how far the first has got.
import { isDefined } from '../../system/collections.ts';
import type { Problem } from '../../system/errors.ts';
import type { RestoreMark } from '../distribution.ts';
import type { RestoreSource } from '../goal.ts';
import { controlPlanesOf, everyone, holdsData, type SeenNode, type Survey } from '../surveyed.ts';
import { doubtfulQuorum, lostQuorum } from './quorum.ts';

/** The newest restore, unless it has finished. A node that missed its end may still bear an early mark of it. */
export function pendingRestore(survey: Survey): RestoreMark | undefined {
  const marks = everyone(survey)
    .map(({ facts }) => facts?.restore)
    .filter(isDefined);
  const newest = marks
    .map(({ at }) => at)
    .sort()
    .at(-1);
  const inPhase = (wanted: RestoreMark['phase']): RestoreMark | undefined =>
    marks.find(({ at, phase }) => at === newest && phase === wanted);
  if (!inPhase('finished')) return inPhase('restored') ?? inPhase('begun') ?? inPhase('cleared');
  // Only the last mark is missing. A node that has left etcd since would hold the restore up for ever.
  const seed = everyone(survey).find(({ facts }) => facts?.restore === inPhase('restored'));
  return survey.live && !seed?.member ? undefined : inPhase('restored');
}

export function unfinishedRestore(survey: Survey): Problem[] {
  const { source } = pendingRestore(survey) ?? {};
  const message = `a restore from ${source ?? ''} was left unfinished, so nothing is started. Run \`restore\` again: it resumes.`;
  return source === undefined ? [] : [{ subject: 'cluster', message }];
}

/** The node that an earlier run has restored. If that cluster has lost its quorum since, the restore begins again. */
export function resumable(source: RestoreSource, survey: Survey): SeenNode | undefined {
  const pending = pendingRestore(survey);
  const troubles = [...lostQuorum(survey), ...doubtfulQuorum(survey)];
  if (pending?.phase !== 'restored' || pending.source !== source.name || troubles.length > 0) return undefined;
  return controlPlanesOf(survey)
    .filter(holdsData)
    .find(({ facts }) => facts.restore === pending);
}

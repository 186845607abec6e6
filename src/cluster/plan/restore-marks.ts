// Marks on the control planes keep `up` away during a restore, and tell a second run how far the first has got.
import { isDefined } from '../../system/collections.ts';
import type { Problem } from '../../system/errors.ts';
import type { RestoreMark } from '../distribution.ts';
import type { RestoreSource } from '../goal.ts';
import { controlPlanesOf, everyone, holdsData, type SeenNode, type Survey } from '../surveyed.ts';
import { lostQuorum } from './quorum.ts';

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
  return inPhase('restored') ?? (inPhase('finished') ? undefined : (inPhase('begun') ?? inPhase('cleared')));
}

export function unfinishedRestore(survey: Survey): Problem[] {
  const { source } = pendingRestore(survey) ?? {};
  const message = `a restore from ${source ?? ''} was left unfinished, so nothing is started. Run \`restore\` again: it resumes.`;
  return source === undefined ? [] : [{ subject: 'cluster', message }];
}

/** The node that an earlier run has restored. If that cluster has lost its quorum since, the restore begins again. */
export function resumable(source: RestoreSource, survey: Survey): SeenNode | undefined {
  const pending = pendingRestore(survey);
  if (pending?.phase !== 'restored' || pending.source !== source.name || lostQuorum(survey).length > 0) {
    return undefined;
  }
  return controlPlanesOf(survey)
    .filter(holdsData)
    .find(({ facts }) => facts.restore === pending);
}

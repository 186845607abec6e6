import type { Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import type { ClusterSpec } from '../spec.ts';
import { controlPlanesOf, isUnfounded, type Survey } from '../surveyed.ts';
import { immutableChanges, recastNodes, removals, versionChanges } from './changes.ts';
import { ownershipRefusals } from './ownership.ts';
import { doubles, lockedOut, unfitHosts, unusableVip } from './preflight.ts';
import { downMembers, lostQuorum, unheardControlPlanes, vanishedCluster } from './quorum.ts';
import { findingsOf, leftAlone } from './remarks.ts';
import { foundingStages, revivalStages, upkeepStages } from './stages.ts';
import type { Plan, Stage, Step } from './step.ts';

/** What `up` does with what the survey found. A pure function: `preview` prints the same plan that `up` carries out. */
export function planUp(spec: ClusterSpec, survey: Survey): Plan {
  const findings = findingsOf(spec, survey);
  const unheard = unheardControlPlanes(survey);
  const lasting = refusalsOf(spec, survey);
  if (unheard.length + lasting.length > 0) {
    const worthWaiting = lasting.length === 0 && !controlPlanesOf(survey).some(({ spec }) => spec.away);
    return { refusals: [...lasting, ...unheard], worthWaiting, stages: [], provisional: false, errors: [], findings };
  }

  const provisional = !isUnfounded(survey) && !survey.live;
  const wanted = isUnfounded(survey)
    ? foundingStages(spec, survey)
    : provisional
      ? revivalStages(survey)
      : upkeepStages(spec, survey);
  const { stages, postponed } = spareQuorum(wanted, downMembers(survey));
  return {
    refusals: [],
    worthWaiting: false,
    stages,
    provisional,
    errors: [...leftAlone(survey), ...postponed],
    findings,
  };
}

function refusalsOf(spec: ClusterSpec, survey: Survey): Problem[] {
  const hosts = [...lockedOut(survey), ...unfitHosts(survey)];
  // Until it is clear whose the machines are, comparing them with the settings would only mislead.
  const ownership = ownershipRefusals(spec, survey);
  if (ownership.length > 0) return [...ownership, ...hosts];
  return [
    ...hosts,
    ...doubles(survey),
    ...unusableVip(spec, survey),
    ...vanishedCluster(spec, survey),
    ...lostQuorum(survey),
    ...immutableChanges(survey),
    ...versionChanges(survey),
    ...recastNodes(survey),
    ...removals(spec, survey),
  ];
}

/** While a member is down, no other control plane is disturbed. The rest is done all the same. */
function spareQuorum(wanted: readonly Stage[], down: readonly string[]): { stages: Stage[]; postponed: Problem[] } {
  const mustWait = ({ disturbs }: Step): boolean => down.length > 0 && disturbs === 'control-plane';
  return {
    stages: wanted.map((stage) => stage.filter((step) => !mustWait(step))).filter((stage) => stage.length > 0),
    postponed: wanted
      .flat()
      .filter(mustWait)
      .map(({ subject, verb, reason }) => ({
        subject,
        message: `${verb} (${reason}) is put off, to spare etcd's quorum. Run again once ${andList(down)} can be seen healthy.`,
      })),
  };
}

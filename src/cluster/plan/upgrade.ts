// Finds the nodes that are not at the wanted version, and checks that they can be upgraded to it.
import semver from 'semver';
import { isDefined, unique } from '../../system/collections.ts';
import { mergedByMessage, type Problem } from '../../system/errors.ts';
import { controlPlanesWithData, holdsData, installedVersion, runningVersion } from '../survey-queries.ts';
import type { SeenNode, Survey } from '../survey.ts';
import { rebuilding } from './hints.ts';
import { isActive } from './node-removals.ts';
import { drained } from './stages.ts';
import { step, type Step } from './step.ts';

/** A node has two versions if an upgrade was interrupted between sending the release and restarting. */
export function versionsOf(node: SeenNode): string[] {
  const reportedVersion = node.facts.running ? node.registration?.version : undefined;
  return unique([reportedVersion, installedVersion(node)].filter(isDefined)).filter((version) => semver.valid(version));
}

export function isOutdated(survey: Survey, node: SeenNode): boolean {
  return versionsOf(node).some((version) => version !== survey.version);
}

/** No control plane has the new version yet, so a backup taken now can still undo the upgrade. */
export function upgradeIsNew(survey: Survey): boolean {
  return controlPlanesWithData(survey).every((node) => !versionsOf(node).includes(survey.version));
}

export function upgradeSteps(survey: Survey, node: SeenNode): Step[] {
  const reason = `it goes from ${versionsOf(node)[0] ?? 'no version'} to ${survey.version}`;
  return drained(survey, node, [step(node, 'upgrade', reason, node.spec.role)], 'upgraded');
}

export function versionRefusals(survey: Survey): Problem[] {
  const nodes = survey.nodes.filter(holdsData).filter(({ diverged }) => !diverged);
  // Control planes that will be removed serve beside upgraded ones for a while. One that is too old may still be removed.
  const serving = controlPlanesWithData(survey).filter(
    (node) => isActive(node) && !versionsOf(node).some((version) => isLeftBehind(survey, version)),
  );
  const obstacles = unique([...nodes, ...serving]).flatMap((node) => {
    const [message] = versionsOf(node).flatMap((version) => obstacleFrom(survey, node, version) ?? []);
    return message === undefined ? [] : [{ subject: node.name, message }];
  });
  return mergedByMessage(obstacles);
}

/** The version is over one minor behind the control planes, as when its node was off during two upgrades. */
function isLeftBehind(survey: Survey, version: string): boolean {
  return semver.minor(runningVersion(survey) ?? version) > semver.minor(version) + 1;
}

function obstacleFrom(survey: Survey, { name, health }: SeenNode, running: string): string | undefined {
  const { version, leastEtcd } = survey;
  const [from, to] = [semver.minor(running), semver.minor(version)];
  const newestOf = (minor: number): string => `the newest v${semver.major(running)}.${minor}`;
  if (semver.compareBuild(version, running) < 0) {
    return (
      `the version is ${running}, and a cluster cannot go back to ${version}. ` +
      `Ask for ${running} or later, or \`restore\` a backup from before the upgrade.`
    );
  }
  if (to > from + 1) {
    const hint = isLeftBehind(survey, running)
      ? `The control planes are past ${newestOf(from + 1)}, so it must join afresh: ${rebuilding([name])}.`
      : `Upgrade to ${newestOf(from + 1)} first.`;
    return `the version is ${running}, and ${version} would skip a minor version. ${hint}`;
  }
  const { etcdVersion } = health ?? {};
  if (to > from && leastEtcd !== undefined && etcdVersion !== undefined && semver.lt(etcdVersion, leastEtcd)) {
    return (
      `etcd is ${etcdVersion}, and the etcd of ${version} can follow only ${leastEtcd} or later. ` +
      `Upgrade to ${newestOf(from)} first.`
    );
  }
  return undefined;
}

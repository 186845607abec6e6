// The steps that one node needs. rollout.ts decides whether and when they may run.
import { andList } from '../../system/text.ts';
import { metadataChange } from '../node-metadata.ts';
import { hookId, type ClusterSpec } from '../spec.ts';
import { controlPlanesWithData, holdsData, isBooting, isControlPlane } from '../survey-queries.ts';
import type { SeenNode, Survey, SurveyedNode } from '../survey.ts';
import { step, stepFor, type Step } from './step.ts';

export function preparation(node: SeenNode): Step[] {
  return node.facts.setupTasks.length > 0 ? [step(node, 'prepare', andList(node.facts.setupTasks))] : [];
}

export function hooks(spec: ClusterSpec, node: SeenNode): Step[] {
  // A hook may do anything, so on a node that has joined it counts as a disturbance.
  const disturbs = holdsData(node) ? node.spec.role : 'nothing';
  return spec.hooks.flatMap((hook, index) =>
    hook.roles.includes(node.spec.role) && !node.facts.hooksDone.includes(hookId(hook))
      ? [{ ...step(node, 'run-hook', `before-join hook ${index + 1} has not run here`, disturbs), hook: hookId(hook) }]
      : [],
  );
}

export function installation(node: SeenNode): Step[] {
  const missing = node.differences.filter(({ needsDelivery }) => needsDelivery).map(({ what }) => what);
  return missing.length > 0 ? [{ ...step(node, 'install', andList(missing)), version: node.version }] : [];
}

export function forgetting(node: SeenNode): Step[] {
  const wasWiped = node.facts.holds === 'nothing' && (node.registration ?? node.member);
  return wasWiped ? [step(node, 'forget', 'the host is empty, but the cluster still lists it')] : [];
}

export function joining(node: SeenNode): Step {
  const reason = node.facts.holds === 'unfinished' ? 'an earlier run began it' : `it is to be a ${node.spec.role}`;
  return step(node, 'join', reason, isControlPlane(node) ? 'control-plane' : 'nothing');
}

/** A control plane's address is part of its membership in etcd. */
export function hasMoved({ differences }: SurveyedNode): boolean {
  return differences.some(({ effect }) => effect === 'rejoin');
}

export function needsNewSystem({ differences }: SurveyedNode): boolean {
  return differences.some(({ replacesSystem }) => replacesSystem);
}

export function uncordoning(node: SeenNode): Step[] {
  return node.registration?.drained ? [step(node, 'uncordon', 'an earlier run began to drain it')] : [];
}

/** A reboot also writes the configuration, so the node needs no other step for that. */
export function rebooting(node: SeenNode): Step[] {
  const reasons = node.differences.filter(({ effect }) => effect === 'reboot').map(({ what }) => what);
  return stepFor(node, 'reboot', reasons, node.spec.role).map((one) => ({ ...one, version: node.version }));
}

/** The step that makes a joined node run as configured, if it needs one. */
export function service(survey: Survey, node: SeenNode): Step[] {
  const { facts, health } = node;
  const withoutReboot = rebooting(node).length > 0 ? [] : node.differences;
  const stale = withoutReboot.filter(({ needsDelivery, effect }) => !needsDelivery || effect === 'restart');
  const differences = stale.map(({ what }) => what);

  // Nothing relies on a node that is down, so starting it disturbs nothing.
  if (isDown(survey, node)) {
    const reason = facts.running ? 'it is not a voting member of etcd' : 'its service is not running';
    return [step(node, 'start', [reason, ...differences].join('; '))];
  }

  const restartReasons = [
    ...(stale.some(({ effect }) => effect === 'restart') ? differences : []),
    ...(survey.live && !node.registration && facts.running ? ['it has no Node, and registers only as it starts'] : []),
  ];
  if (restartReasons.length > 0) return [step(node, 'restart', restartReasons.join('; '), node.spec.role)];
  if (isControlPlane(node) && !(health?.voting && health.serving && facts.running)) {
    return [step(node, 'await', 'it is not ready yet')];
  }
  return stepFor(node, 'update', differences);
}

export function isDown(survey: Survey, node: SeenNode): boolean {
  const { members = [] } = survey;
  const { facts, health } = node;
  if (!isControlPlane(node)) return !facts.running;
  if (health?.voting) return false;
  if (!facts.running || facts.certificateExpired) return true;
  // The service runs, so the member may vote although it cannot be asked. The others must be a quorum without it.
  const voting = controlPlanesWithData(survey).filter((other) => other.health?.voting).length;
  return members.length > 0 && voting * 2 > members.length;
}

export function labelling(spec: ClusterSpec, node: SeenNode): Step[] {
  if (!node.registration) return [step(node, 'label', 'its Node will be new')];
  const change = metadataChange(spec.name, node, node.registration);
  return change ? [step(node, 'label', `${andList(change.changed)} must be updated`)] : [];
}

/**
 * The node's configuration may be what blocks its boot, so it gets the one from the current settings. The node runs
 * neither etcd nor pods, so the reboot disturbs nothing. A new system image waits until the node has booted.
 */
export function recoverySteps({ nodes }: Survey): Step[] {
  return nodes.filter(isBooting).flatMap((node) => {
    const reasons = node.differences
      .filter(({ effect, replacesSystem }) => ['live', 'restart', 'reboot'].includes(effect) && !replacesSystem)
      .map(({ what }) => what);
    const reason = ['it has not finished booting, and is rebooted', ...reasons].join('; ');
    return reasons.length > 0 ? [{ ...step(node, 'recover', reason), version: node.version }] : [];
  });
}

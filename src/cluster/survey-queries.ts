// The small questions that the plan asks of a survey.
import semver from 'semver';
import { isDefined, unique } from '../system/collections.ts';
import type { Member } from './api/etcd.ts';
import type { Absence, Assignment } from './distribution.ts';
import type { SeenNode, Survey, SurveyedNode } from './survey.ts';

type Nodes = Pick<Survey, 'nodes' | 'unlistedNodes'>;

export const isControlPlane = (node: SurveyedNode): boolean => node.spec.role === 'control-plane';
export const isSeen = (node: SurveyedNode): node is SeenNode => node.facts !== undefined;
export const holdsData = (node: SurveyedNode): node is SeenNode => node.facts?.holds === 'data';
export const isJoining = (node: SurveyedNode): node is SeenNode =>
  node.facts?.holds === 'nothing' || node.facts?.holds === 'unfinished';
export const isBooting = (node: SurveyedNode): node is SeenNode => node.facts?.holds === 'unknown';
/** The node's state is unknown, since it did not answer or was not asked. */
export const isUnreachable = (node: SurveyedNode): node is SurveyedNode & { readonly absence: Absence } =>
  node.absence?.kind === 'silent' || node.absence?.kind === 'away';
export const namesOf = (nodes: readonly SurveyedNode[]): string[] => nodes.map(({ name }) => name);

export function allNodes({ nodes, unlistedNodes }: Nodes): SurveyedNode[] {
  return [...nodes, ...unlistedNodes];
}

/** The nodes that the settings list as control planes. */
export function controlPlanesOf({ nodes }: Pick<Survey, 'nodes'>): SurveyedNode[] {
  return nodes.filter(isControlPlane);
}

/** The hosts that hold the cluster's own data now, whatever the settings would make of them. */
export function controlPlanesWithData(survey: Nodes): SeenNode[] {
  return allNodes(survey)
    .filter(holdsData)
    .filter(({ health, diverged }) => health !== undefined && !diverged);
}

/** No control plane that answers holds cluster data. */
export function hasNoClusterData(survey: Nodes): boolean {
  return controlPlanesWithData(survey).length === 0;
}

export function authorityOf(survey: Nodes): string | undefined {
  return controlPlanesWithData(survey).find(({ facts }) => facts.authority)?.facts.authority;
}

/** The newest version that a control plane has. */
export function runningVersion(survey: Nodes): string | undefined {
  const versions = allNodes(survey)
    .filter(({ facts, diverged }) => facts?.installedAs === 'control-plane' && facts.holds !== 'nothing' && !diverged)
    .map(installedVersion)
    .filter(isDefined);
  return versions.sort((a, b) => semver.compareBuild(b, a))[0];
}

export function installedVersion({ facts, registration }: SurveyedNode): string | undefined {
  return [facts?.version, registration?.version].find((version) => semver.valid(version));
}

/** When the newest restore that has marked any of these nodes began. It is empty if none has a mark. */
export function lastRestoreOn(nodes: readonly SurveyedNode[]): string {
  const times = nodes.map(({ facts }) => facts?.restore?.at ?? '');
  return times.sort().at(-1) ?? '';
}

/** etcd members that run on no node that is known. */
export function strayMembers(survey: Survey): Member[] {
  return (survey.members ?? []).filter(({ id }) => !allNodes(survey).some(({ member }) => member?.id === id));
}

/** Everything in an assignment but the node's name. */
export function sharedAssignment(survey: Survey): Omit<Assignment, 'name'> {
  return {
    version: survey.version,
    secrets: survey.secrets,
    fixed: survey.fixed,
    authority: authorityOf(survey),
    controlPlaneIps: controlPlanesOf(survey)
      .sort((a, b) => Number(b.health?.serving ?? false) - Number(a.health?.serving ?? false))
      .map(({ nodeIp }) => nodeIp),
    subnets: unique(survey.nodes.flatMap(({ facts }) => facts?.subnets ?? [])).sort(),
  };
}

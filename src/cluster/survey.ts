// What a survey found, as plain data, and the small questions that the plan asks of it.
import { isDefined, unique } from '../system/collections.ts';
import type { Member, MemberStatus } from './api/etcd.ts';
import type { Registration } from './api/nodes.ts';
import type { Absence, Assignment, Difference, Facts, FixedSettings, Secrets } from './distribution.ts';
import type { InfrastructureSurvey } from './machines/infrastructure.ts';
import type { Machine } from './machines/source.ts';
import type { ClusterRecord } from './record.ts';
import type { NodeSpec } from './spec.ts';
import type { LocalData } from './storage-guard.ts';
import semver from 'semver';

/** A control plane's health, as it reports it. */
export interface Health extends Partial<MemberStatus> {
  readonly voting: boolean;
  /** Its API server is ready. */
  readonly serving: boolean;
}

export interface SurveyedNode {
  readonly spec: NodeSpec;
  readonly name: string;
  /** The name under which the node has joined. It differs only when the settings give it a new one. */
  readonly knownAs: string;
  /** The name that the settings, the cluster or state give to this address, whatever is found there. */
  readonly expectedName?: string;
  /** For a node that does not answer, this is where it was last seen. */
  readonly nodeIp: string;
  readonly machine?: Machine | undefined;
  /** A node has either facts or an absence. If its machine is yet to be created, it has the facts of an empty host. */
  readonly facts?: Facts;
  readonly absence?: Absence;
  /** Set for each host that holds a control plane's data. */
  readonly health?: Health;
  readonly registration?: Registration;
  readonly member?: Member;
  /** The node's data is not that of the cluster whose members and Nodes were read. */
  readonly diverged?: boolean;
  readonly preflightErrors: readonly string[];
  readonly differences: readonly Difference[];
  /** The version that `differences` assume. It is the node's own, since an upgrade is a separate step. */
  readonly version?: string;
}

export type SeenNode = SurveyedNode & { readonly facts: Facts };

export interface Live {
  readonly clusterId: string;
  readonly registrations: readonly Registration[];
  readonly localData: readonly LocalData[];
  /** Set only if the distribution has built-in objects that it does not update by itself. */
  readonly outdatedBuiltIns?: readonly string[] | undefined;
}

export interface Survey {
  /** The nodes that the settings list. */
  readonly nodes: readonly SurveyedNode[];
  /** Nodes of this cluster that the settings do not list. */
  readonly unlistedNodes: readonly SurveyedNode[];
  readonly infrastructure?: InfrastructureSurvey | undefined;
  readonly record?: ClusterRecord;
  /** Known when some member answers. */
  readonly members?: readonly Member[];
  /** Known when some API server is ready. */
  readonly live?: Live;
  /** The version in the settings, else the one that runs, else the pinned one. A restore has its source's. */
  readonly version: string;
  readonly pinnedVersion: string;
  /** The oldest etcd from which `version` can be reached. */
  readonly leastEtcd?: string;
  readonly secrets: Secrets;
  readonly fixed: FixedSettings;
}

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

// What a survey found, as plain data, and the small questions that the plan asks of it.
import semver from 'semver';
import { isDefined, unique } from '../system/collections.ts';
import type { Member, MemberStatus } from './api/etcd.ts';
import type { Registration } from './api/nodes.ts';
import type { Absence, Assignment, Difference, Facts, FixedSettings, Secrets } from './distribution.ts';
import type { InfrastructureSurvey } from './machines/infrastructure.ts';
import type { Machine } from './machines/source.ts';
import { knownNodes, type ClusterRecord } from './record.ts';
import type { NodeSpec } from './spec.ts';
import type { LocalData } from './storage.ts';

/** A control plane's own account of its health. */
export interface Health extends Partial<MemberStatus> {
  readonly voting: boolean;
  /** Its API server is ready. */
  readonly serving: boolean;
}

export interface SurveyedNode {
  readonly spec: NodeSpec;
  readonly name: string;
  /** The name under which it has joined. It differs only when the settings give it a new one. */
  readonly knownAs: string;
  /** The name that the settings, the cluster or state give to this address, whatever is found there. */
  readonly expectedName?: string;
  /** As far as it is known: a node that does not answer is where it was last seen. */
  readonly nodeIp: string;
  readonly machine?: Machine | undefined;
  /** A node has either facts or an absence. One whose machine is still to be made has those of an empty host. */
  readonly facts?: Facts;
  readonly absence?: Absence;
  /** Of each host that holds a control plane's data. */
  readonly health?: Health;
  readonly registration?: Registration;
  readonly member?: Member;
  /** Its data is not that of the cluster whose members and Nodes were read. */
  readonly diverged?: boolean;
  readonly unfit: readonly string[];
  readonly differences: readonly Difference[];
  /** The version that `differences` are reckoned for: its own, since an upgrade is a step by itself. */
  readonly version?: string;
}

export type SeenNode = SurveyedNode & { readonly facts: Facts };

export interface Live {
  readonly clusterId: string;
  readonly registrations: readonly Registration[];
  readonly localData: readonly LocalData[];
  /** Only where the distribution has any that it does not update by itself. */
  readonly outdatedBuiltIns?: readonly string[] | undefined;
}

export interface Survey {
  /** Those that the settings list. */
  readonly nodes: readonly SurveyedNode[];
  /** Nodes of this cluster that they do not list. */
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

type Roster = Pick<Survey, 'nodes' | 'unlistedNodes'>;

export const isControlPlane = (node: SurveyedNode): boolean => node.spec.role === 'control-plane';
export const isSeen = (node: SurveyedNode): node is SeenNode => node.facts !== undefined;
export const holdsData = (node: SurveyedNode): node is SeenNode => node.facts?.holds === 'data';
export const isJoining = (node: SurveyedNode): node is SeenNode =>
  node.facts?.holds === 'nothing' || node.facts?.holds === 'unfinished';
export const isBooting = (node: SurveyedNode): node is SeenNode => node.facts?.holds === 'unknown';
/** It may be anything, since it did not answer or was not asked. */
export const isUnheard = (node: SurveyedNode): node is SurveyedNode & { readonly absence: Absence } =>
  node.absence?.kind === 'silent' || node.absence?.kind === 'away';
export const namesOf = (nodes: readonly SurveyedNode[]): string[] => nodes.map(({ name }) => name);

export function everyone({ nodes, unlistedNodes }: Roster): SurveyedNode[] {
  return [...nodes, ...unlistedNodes];
}

/** Those that are listed as such. */
export function controlPlanesOf({ nodes }: Pick<Survey, 'nodes'>): SurveyedNode[] {
  return nodes.filter(isControlPlane);
}

/** The hosts that hold the cluster's own data now, whatever the settings would make of them. */
export function controlPlanesWithData(roster: Roster): SeenNode[] {
  return everyone(roster)
    .filter(holdsData)
    .filter(({ health, diverged }) => health !== undefined && !diverged);
}

/** No control plane that answers holds cluster data. */
export function isUnfounded(roster: Roster): boolean {
  return controlPlanesWithData(roster).length === 0;
}

export function authorityOf(roster: Roster): string | undefined {
  return controlPlanesWithData(roster).find(({ facts }) => facts.authority)?.facts.authority;
}

/** The newest that a control plane has. */
export function runningVersion(roster: Roster): string | undefined {
  const versions = everyone(roster)
    .filter(({ facts, diverged }) => isInstalledControlPlane(facts) && !diverged)
    .map(installedVersion)
    .filter(isDefined);
  return versions.sort((a, b) => semver.compareBuild(b, a))[0];
}

function isInstalledControlPlane(facts: Facts | undefined): boolean {
  return facts?.installedAs === 'control-plane' && facts.holds !== 'nothing';
}

export function installedVersion({ facts, registration }: SurveyedNode): string | undefined {
  return [facts?.version, registration?.version].find((version) => semver.valid(version));
}

/** What state should remember of the cluster as it was found. */
export function recordOf(survey: Survey): ClusterRecord | undefined {
  const { live } = survey;
  return (
    live && { clusterId: live.clusterId, authority: authorityOf(survey) ?? '', nodes: knownNodes(live.registrations) }
  );
}

/** etcd members that run on no node that is known. */
export function strayMembers(survey: Survey): Member[] {
  return (survey.members ?? []).filter(({ id }) => !everyone(survey).some(({ member }) => member?.id === id));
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

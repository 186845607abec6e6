// What a survey found, as plain data, and the small questions that the plan asks of it.
import type { Member } from './api/etcd.ts';
import type { Registration } from './api/nodes.ts';
import type { Absence, Assignment, Difference, Facts, Secrets } from './distribution.ts';
import { knownNodes, type ClusterRecord } from './record.ts';
import type { NodeSpec } from './spec.ts';

/** A control plane's own account of its health. */
export interface Health {
  readonly etcdClusterId?: string;
  readonly voting: boolean;
  /** Its API server is ready. */
  readonly serving: boolean;
}

export interface SurveyedNode {
  readonly spec: NodeSpec;
  readonly name: string;
  /** The name that the settings, the cluster or state give to this address, whatever is found there. */
  readonly expectedName?: string;
  /** As far as it is known: a node that does not answer is where it was last seen. */
  readonly nodeIp: string;
  /** A node has either facts or an absence. */
  readonly facts?: Facts;
  readonly absence?: Absence;
  readonly health?: Health;
  readonly registration?: Registration;
  readonly member?: Member;
  readonly unfit: readonly string[];
  readonly differences: readonly Difference[];
}

export type SeenNode = SurveyedNode & { readonly facts: Facts };

export interface Survey {
  readonly nodes: readonly SurveyedNode[];
  readonly record?: ClusterRecord;
  /** Known when some member answers. */
  readonly members?: readonly Member[];
  /** Known when some API server is ready. */
  readonly live?: { readonly clusterId: string; readonly registrations: readonly Registration[] };
  /** The version in the settings, else the one that runs, else the pinned one. */
  readonly version: string;
  readonly pinnedVersion: string;
  readonly secrets: Secrets;
}

export const isControlPlane = (node: SurveyedNode): boolean => node.spec.role === 'control-plane';
export const isSeen = (node: SurveyedNode): node is SeenNode => node.facts !== undefined;
export const holdsData = (node: SurveyedNode): node is SeenNode => node.facts?.holds === 'data';
export const isJoining = (node: SurveyedNode): node is SeenNode =>
  node.facts?.holds === 'nothing' || node.facts?.holds === 'unfinished';
export const namesOf = (nodes: readonly SurveyedNode[]): string[] => nodes.map(({ name }) => name);

export function controlPlanesOf({ nodes }: Pick<Survey, 'nodes'>): SurveyedNode[] {
  return nodes.filter(isControlPlane);
}

/** No control plane that answers holds cluster data. */
export function isUnfounded(survey: Survey): boolean {
  return !controlPlanesOf(survey).some(holdsData);
}

export function authorityOf(survey: Pick<Survey, 'nodes'>): string | undefined {
  return controlPlanesOf(survey).find((node) => holdsData(node) && node.facts.authority)?.facts?.authority;
}

/** What state should remember of the cluster as it was found. */
export function recordOf(survey: Survey): ClusterRecord | undefined {
  const { live } = survey;
  return (
    live && { clusterId: live.clusterId, authority: authorityOf(survey) ?? '', nodes: knownNodes(live.registrations) }
  );
}

/** etcd members that run on no listed node. */
export function strayMembers({ members = [], nodes }: Survey): Member[] {
  return members.filter(({ id }) => !nodes.some(({ member }) => member?.id === id));
}

/** Everything in an assignment but the node's name. */
export function sharedAssignment(survey: Pick<Survey, 'nodes' | 'version' | 'secrets'>): Omit<Assignment, 'name'> {
  return {
    version: survey.version,
    secrets: survey.secrets,
    authority: authorityOf(survey),
    controlPlaneIps: controlPlanesOf(survey)
      .sort((a, b) => Number(b.health?.serving ?? false) - Number(a.health?.serving ?? false))
      .map(({ nodeIp }) => nodeIp),
    subnets: [...new Set(survey.nodes.flatMap(({ facts }) => facts?.subnets ?? []))].sort(),
  };
}

// What a survey found, as plain data.
import type { Member, MemberStatus } from './api/etcd.ts';
import type { Registration } from './api/nodes.ts';
import type { Absence, Difference, Facts, FixedSettings, Secrets } from './distribution.ts';
import type { InfrastructureSurvey } from './machines/infrastructure.ts';
import type { Machine } from './machines/source.ts';
import type { ClusterRecord } from './record.ts';
import type { NodeSpec } from './spec.ts';
import type { LocalData } from './storage-guard.ts';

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

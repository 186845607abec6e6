import { messageOf } from '../system/errors.ts';
import type { Alarm, Etcd, Member } from './api/etcd.ts';
import type { KubernetesApi } from './api/kubernetes.ts';
import type { ControlPlaneAccess, NodeHandle } from './distribution.ts';
import { memberOf } from './identify-nodes.ts';
import type { NodeSpec } from './spec.ts';
import { allNodes, controlPlanesWithData, isSeen } from './survey-queries.ts';
import type { SeenNode, Survey, SurveyedNode } from './survey.ts';

export interface ServingControlPlane extends ControlPlaneAccess {
  readonly node: SeenNode;
}

/** Finds a control plane that answers right now, for a run that is changing them. */
export class ControlPlane {
  private readonly seen: readonly SeenNode[];
  private readonly handles: Map<NodeSpec, NodeHandle>;
  /** The control planes that may be up. The one that answered last comes first. */
  private candidates: SeenNode[];

  constructor(survey: Survey, handles: ReadonlyMap<NodeSpec, NodeHandle>) {
    this.seen = allNodes(survey).filter(isSeen);
    this.handles = new Map(handles);
    this.candidates = controlPlanesWithData(survey).sort(
      (a, b) => Number(b.health?.serving) - Number(a.health?.serving),
    );
  }

  get exists(): boolean {
    return this.candidates.length > 0;
  }

  handleOf({ spec, name }: SeenNode): NodeHandle {
    const handle = this.handles.get(spec);
    if (!handle) throw new Error(`${name} was not reached by the survey`);
    return handle;
  }

  replaceHandle({ spec }: SeenNode, handle: NodeHandle): void {
    this.handles.set(spec, handle);
  }

  admit(node: SeenNode): void {
    if (!this.candidates.includes(node)) this.candidates.push(node);
  }

  useOnly(node: SeenNode): void {
    this.candidates = [node];
  }

  dismiss(node: SeenNode): void {
    this.candidates = this.candidates.filter((other) => other !== node);
  }

  /** A control plane whose API server is ready. */
  async serving(): Promise<ServingControlPlane> {
    const causes: string[] = [];
    for (const node of [...this.candidates]) {
      try {
        const access = await this.handleOf(node).controlPlane();
        await access.api.assertReady();
        this.candidates.sort((a, b) => Number(b === node) - Number(a === node));
        return { ...access, node };
      } catch (error) {
        causes.push(`${node.name}: ${messageOf(error)}`);
      }
    }
    throw new Error(`no control plane serves the API (${causes.join('; ') || 'none holds a cluster'})`);
  }

  async api(): Promise<KubernetesApi> {
    return (await this.serving()).api;
  }

  /** A control plane whose etcd member votes, whether or not its API server is ready. */
  voting(): Promise<ServingControlPlane> {
    return this.askVoter(async (_etcd, node) => ({ ...(await this.handleOf(node).controlPlane()), node }));
  }

  async assertVoting(node: SeenNode): Promise<void> {
    const { etcd } = await this.handleOf(node).controlPlane();
    if (!(await etcd.status()).voting) throw new Error(`${node.name} is not a voting member of etcd`);
  }

  /** Throws unless every member but `node`'s own says, right now, that it votes. */
  async assertOthersVote(node: SurveyedNode): Promise<void> {
    const members = await this.askVoter((etcd) => etcd.members());
    const own = memberOf(node, members) ?? memberOf({ ...node, name: node.knownAs }, members);
    await Promise.all(members.filter((member) => member !== own).map((member) => this.voterBehind(member)));
  }

  alarms(): Promise<Alarm[]> {
    return this.askVoter((etcd) => etcd.alarms());
  }

  /** Takes a member out of etcd, if it is still in, and only if those that stay are a quorum right now. */
  async removeMember(find: (members: readonly Member[]) => Member | undefined): Promise<void> {
    const members = await this.askVoter((etcd) => etcd.members());
    const member = find(members);
    if (!member) return;

    const staying = members.filter((other) => other !== member && !other.learner);
    const answers = await Promise.allSettled(staying.map((other) => this.voterBehind(other)));
    const voters = answers.flatMap((answer) => (answer.status === 'fulfilled' ? [answer.value] : []));
    const [voter] = voters;
    if (!voter || voters.length * 2 <= staying.length) {
      throw new Error(`only ${voters.length} of the ${staying.length} members that would stay can be seen to vote`);
    }
    await (await this.handleOf(voter).controlPlane()).etcd.remove(member);
  }

  private async voterBehind(member: Member): Promise<SeenNode> {
    const node = this.seen.find(({ name, knownAs }) => name === member.node || knownAs === member.node);
    if (!node) throw new Error(`the member at ${member.address} cannot be asked`);
    await this.assertVoting(node).catch((error: unknown) => {
      throw new Error(`${node.name}: ${messageOf(error)}`);
    });
    return node;
  }

  private askVoter<T>(ask: (etcd: Etcd, node: SeenNode) => Promise<T>): Promise<T> {
    return Promise.any(
      this.candidates.map(async (node) => {
        await this.assertVoting(node);
        return ask((await this.handleOf(node).controlPlane()).etcd, node);
      }),
    ).catch(() => {
      throw new Error('etcd has no voting member that answers');
    });
  }
}

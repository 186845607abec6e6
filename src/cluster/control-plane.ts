import { messageOf } from '../system/errors.ts';
import type { Member } from './api/etcd.ts';
import type { ControlPlaneAccess, NodeHandle } from './distribution.ts';
import { memberOf } from './identify.ts';
import type { Contact } from './survey.ts';
import { controlPlanesOf, holdsData, isSeen, type SeenNode } from './surveyed.ts';

export interface ServingControlPlane extends ControlPlaneAccess {
  readonly node: SeenNode;
}

/** The control planes as they are now, for a run that is changing them. */
export class ControlPlane {
  private readonly contact: Contact;
  /** Those that may be up, the one that answered last first. */
  private candidates: SeenNode[];

  constructor(contact: Contact) {
    this.contact = contact;
    this.candidates = controlPlanesOf(contact.survey)
      .filter(holdsData)
      .sort((a, b) => Number(b.health?.serving) - Number(a.health?.serving));
  }

  get exists(): boolean {
    return this.candidates.length > 0;
  }

  handleOf({ spec, name }: SeenNode): NodeHandle {
    const handle = this.contact.handles.get(spec);
    if (!handle) throw new Error(`${name} was not reached by the survey`);
    return handle;
  }

  admit(node: SeenNode): void {
    if (!this.candidates.includes(node)) this.candidates.push(node);
  }

  /** A control plane whose API server is ready. */
  async serving(): Promise<ServingControlPlane> {
    const causes: string[] = [];
    for (const node of [...this.candidates]) {
      try {
        const access = await this.handleOf(node).controlPlane();
        await access.api.assertReady();
        this.candidates = [node, ...this.candidates.filter((other) => other !== node)];
        return { ...access, node };
      } catch (error) {
        causes.push(`${node.name}: ${messageOf(error)}`);
      }
    }
    throw new Error(`no control plane serves the API (${causes.join('; ') || 'none holds a cluster'})`);
  }

  async assertVoting(node: SeenNode): Promise<void> {
    const { etcd } = await this.handleOf(node).controlPlane();
    if (!(await etcd.status()).voting) throw new Error(`${node.name} is not a voting member of etcd`);
  }

  /** Throws unless every member but `node`'s own says, right now, that it votes. */
  async assertOthersVote(node: SeenNode): Promise<void> {
    const members = await this.members();
    const listed = controlPlanesOf(this.contact.survey).filter(isSeen);
    const others = members.filter((member) => member !== memberOf(node, members));
    await Promise.all(
      others.map(async (member) => {
        const other = listed.find((candidate) => memberOf(candidate, members) === member);
        if (!other) throw new Error(`the member at ${member.address} cannot be asked`);
        await this.assertVoting(other).catch((error: unknown) => {
          throw new Error(`${other.name}: ${messageOf(error)}`);
        });
      }),
    );
  }

  private members(): Promise<Member[]> {
    return Promise.any(
      this.candidates.map(async (node) => {
        await this.assertVoting(node);
        return (await this.handleOf(node).controlPlane()).etcd.members();
      }),
    ).catch(() => {
      throw new Error('etcd has no voting member that answers');
    });
  }
}

// The cluster's machines, with what the state knows of them. A host key belongs to a machine, not to its address.
import { z } from 'zod';
import type { Endpoint } from '../../system/address.ts';
import { isDefined } from '../../system/collections.ts';
import { messageOf, type Problem } from '../../system/errors.ts';
import type { SubnetRoute } from '../../system/ssh/pool.ts';
import type { NodeSpec } from '../spec.ts';
import type { InfrastructureSurvey, InfrastructureVerb } from './infrastructure.ts';
import type { Machine, MachineSource, MachineWork } from './source.ts';

const machineRecord = z.object({
  identity: z.string(),
  address: z.string().optional(),
  hostKey: z.string().optional(),
  traits: z.record(z.string(), z.string()),
});

export const machineRecords = z.record(z.string(), machineRecord);
export type MachineRecords = z.infer<typeof machineRecords>;
type MachineRecord = z.infer<typeof machineRecord>;

/** Access to the machines' addresses. */
export interface HostAccess {
  pinOf(host: Endpoint): string | undefined;
  setPin(host: Endpoint, key: string | undefined): void;
  /** Whether any machine is at the address, even if it refuses the connection. */
  probePort(host: Endpoint): Promise<boolean>;
  follow(route: SubnetRoute): void;
  /** The API port of a system without SSH, whose firewall may drop connections to any other port. */
  readonly systemPort?: number | undefined;
}

export class MachineManager {
  private readonly known: Map<string, MachineRecord>;
  private readonly stored: ReadonlySet<string>;
  /** Where each machine's key is pinned in this run. */
  private readonly pinnedAt = new Map<string, Endpoint>();
  /** A machine that could not be created or started is not tried twice, so that the other nodes get their turn. */
  private readonly failures = new Map<string, string>();

  constructor(
    readonly source: MachineSource,
    private readonly hostAccess: HostAccess,
    records: MachineRecords,
  ) {
    this.known = new Map(Object.entries(records));
    this.stored = new Set(this.known.keys());
  }

  get records(): MachineRecords {
    return Object.fromEntries([...this.known].map(([key, record]) => [key, this.withHostKey(key, record)]));
  }

  /** Resolves to the machines by their keys. */
  async survey(): Promise<Map<string, Machine>> {
    const found = await this.source.survey(new Map([...this.known].map(([key, { traits }]) => [key, traits])));
    for (const machine of found) this.takeAddressFromOthers(machine);
    this.followRoute();
    return new Map(
      found.map((machine) => {
        const cause = this.failures.get(machine.key);
        const failure = cause === undefined ? {} : ({ state: 'unknown', cause } as const);
        return [machine.key, { ...machine, ...failure, remembered: this.stored.has(machine.key) }];
      }),
    );
  }

  /** Must be called after `survey`. */
  async surveyInfrastructure(wanted: 'as listed' | 'none'): Promise<InfrastructureSurvey | undefined> {
    return this.source.infrastructure?.survey(wanted);
  }

  /** The node at the address that its machine has now, with that machine's host key pinned for it. */
  locate(node: NodeSpec, machine: Machine): NodeSpec {
    const located = this.pin(node, machine);
    const { nodeIp } = machine;
    return nodeIp === undefined ? located : { ...located, nodeIp, behindNat: nodeIp !== located.address };
  }

  async isTaken({ address, port }: Endpoint): Promise<boolean> {
    const ports = [port, this.hostAccess.systemPort].filter(isDefined);
    return (await Promise.all(ports.map((one) => this.hostAccess.probePort({ address, port: one })))).includes(true);
  }

  preflight(work: readonly MachineWork[]): Promise<Problem[]> {
    return work.length === 0 && !this.source.infrastructure ? Promise.resolve([]) : this.source.preflight(work);
  }

  /** Resolves to the machine as it then is. */
  async perform(work: MachineWork): Promise<Machine | undefined> {
    try {
      return await this.source.perform(work);
    } catch (error) {
      if (work.verb === 'create' || work.verb === 'power-on') this.failures.set(work.key, messageOf(error));
      throw error;
    }
  }

  async changeInfrastructure(verb: InfrastructureVerb, subject: string): Promise<void> {
    await this.source.infrastructure?.perform(verb, subject);
    this.followRoute();
  }

  /** Drops a deleted machine from the records. */
  forget(key: string): void {
    this.known.delete(key);
  }

  private pin<Host extends Endpoint & Pick<NodeSpec, 'leased'>>(node: Host, machine: Machine): Host {
    const { key, identity, owned, traits = {} } = machine;
    this.takeAddressFromOthers(machine);
    const record = this.known.get(key);
    const earlier = record && this.withHostKey(key, record);
    const isSame = earlier !== undefined && (identity ?? earlier.identity) === earlier.identity;
    // Only the host key can show whether the machine still has its last DHCP lease.
    const address = machine.address ?? (node.leased && isSame && earlier.hostKey ? earlier.address : undefined);
    const located = address === undefined ? node : { ...node, address, leased: false };
    if (identity === undefined) return located;

    // For a machine that this tool did not create and that the state lacks, a key pinned for its address still counts.
    const firstKey = earlier || owned ? undefined : this.hostAccess.pinOf(located);
    const hostKey = isSame ? earlier.hostKey : firstKey;
    this.known.set(key, { identity, address: located.leased ? undefined : located.address, hostKey, traits });
    this.pinnedAt.delete(key);
    if (!located.leased) {
      this.hostAccess.setPin(located, hostKey);
      this.pinnedAt.set(key, located);
    }
    return located;
  }

  private followRoute(): void {
    const { route, gateway } = this.source.infrastructure ?? {};
    if (!route) return;
    if (route.gateway && gateway) this.pin(route.gateway, gateway);
    this.hostAccess.follow(route);
  }

  /** DHCP may pass an address from one machine to another, and their host keys must not be mixed up. */
  private takeAddressFromOthers({ key: holder, address }: Machine): void {
    for (const [key, record] of this.known) {
      if (key === holder || address === undefined || record.address !== address) continue;
      this.known.set(key, { ...this.withHostKey(key, record), address: undefined });
      this.pinnedAt.delete(key);
    }
  }

  private withHostKey(key: string, record: MachineRecord): MachineRecord {
    const host = this.pinnedAt.get(key);
    return host ? { ...record, hostKey: this.hostAccess.pinOf(host) } : record;
  }
}

// The cluster's machines, with what the state knows of them. A host key belongs to a machine, not to its address.
import { z } from 'zod';
import type { Endpoint } from '../../system/address.ts';
import { isDefined } from '../../system/collections.ts';
import { messageOf, type Problem } from '../../system/errors.ts';
import type { Detour } from '../../system/ssh/pool.ts';
import type { NodeSpec } from '../spec.ts';
import type { FacilityRecord, FacilitySurvey, FacilityVerb } from './facilities.ts';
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

/** The way to the machines' addresses. */
export interface Doorway {
  pinOf(host: Endpoint): string | undefined;
  setPin(host: Endpoint, key: string | undefined): void;
  /** Whether any machine is at the address, be it only to refuse the connection. */
  knock(host: Endpoint): Promise<boolean>;
  follow(detour: Detour): void;
  /** Of a system without SSH, whose firewall may drop what comes to any other. */
  readonly systemPort?: number | undefined;
}

export class Fleet {
  private readonly source: MachineSource;
  private readonly doorway: Doorway;
  private readonly known: Map<string, MachineRecord>;
  private readonly stored: ReadonlySet<string>;
  /** Where each machine's key is pinned in this run. */
  private readonly pinnedAt = new Map<string, Endpoint>();
  /** What could not be made or started is not tried twice, so that the other nodes get their turn. */
  private readonly failures = new Map<string, string>();

  constructor(source: MachineSource, doorway: Doorway, records: MachineRecords) {
    this.source = source;
    this.doorway = doorway;
    this.known = new Map(Object.entries(records));
    this.stored = new Set(this.known.keys());
  }

  get records(): MachineRecords {
    return Object.fromEntries([...this.known].map(([key, record]) => [key, this.withHostKey(key, record)]));
  }

  get facilityRecord(): FacilityRecord | undefined {
    return this.source.facilities?.record;
  }

  /** By their keys. */
  async survey(): Promise<Map<string, Machine>> {
    const found = await this.source.survey(new Map([...this.known].map(([key, { traits }]) => [key, traits])));
    for (const machine of found) this.takeAddressFromOthers(machine);
    this.openTheWay();
    return new Map(
      found.map((machine) => {
        const cause = this.failures.get(machine.key);
        const failure = cause === undefined ? {} : ({ state: 'unknown', cause } as const);
        return [machine.key, { ...machine, ...failure, remembered: this.stored.has(machine.key) }];
      }),
    );
  }

  /** After `survey`. */
  async surveyFacilities(wanted: 'as listed' | 'none'): Promise<FacilitySurvey | undefined> {
    return this.source.facilities?.survey(wanted);
  }

  /** The node at the address that its machine has now, with that machine's host key pinned for it. */
  locate(node: NodeSpec, machine: Machine): NodeSpec {
    const located = this.pin(node, machine);
    const { nodeIp } = machine;
    return nodeIp === undefined ? located : { ...located, nodeIp, behindNat: nodeIp !== located.address };
  }

  async isTaken({ address, port }: Endpoint): Promise<boolean> {
    const ports = [port, this.doorway.systemPort].filter(isDefined);
    return (await Promise.all(ports.map((one) => this.doorway.knock({ address, port: one })))).includes(true);
  }

  settle(): Promise<void> {
    return this.source.settle();
  }

  preflight(work: readonly MachineWork[]): Promise<Problem[]> {
    return work.length === 0 && !this.source.facilities ? Promise.resolve([]) : this.source.preflight(work);
  }

  async prepare(work: readonly MachineWork[]): Promise<void> {
    await this.source.prepare?.(work);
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

  async workOnFacility(verb: FacilityVerb, subject: string): Promise<void> {
    await this.source.facilities?.perform(verb, subject);
    this.openTheWay();
  }

  leaseOf(key: string): Promise<string> {
    return this.source.leaseOf(key);
  }

  /** For a machine that is gone for good. */
  forget(key: string): void {
    this.known.delete(key);
  }

  private pin<Host extends Endpoint & Pick<NodeSpec, 'leased'>>(node: Host, machine: Machine): Host {
    const { key, identity, owned, traits = {} } = machine;
    this.takeAddressFromOthers(machine);
    const record = this.known.get(key);
    const earlier = record && this.withHostKey(key, record);
    const isSame = earlier !== undefined && (identity ?? earlier.identity) === earlier.identity;
    // Only its host key can tell whether it still has its last lease.
    const address = machine.address ?? (node.leased && isSame && earlier.hostKey ? earlier.address : undefined);
    const located = address === undefined ? node : { ...node, address, leased: false };
    if (identity === undefined) return located;

    // Of somebody else's machine that is new to the state, a key that was pinned before still counts.
    const firstKey = earlier || owned ? undefined : this.doorway.pinOf(located);
    const hostKey = isSame ? earlier.hostKey : firstKey;
    this.known.set(key, { identity, address: located.leased ? undefined : located.address, hostKey, traits });
    this.pinnedAt.delete(key);
    if (!located.leased) {
      this.doorway.setPin(located, hostKey);
      this.pinnedAt.set(key, located);
    }
    return located;
  }

  private openTheWay(): void {
    const { detour, gateway } = this.source.facilities ?? {};
    if (!detour) return;
    if (detour.gateway && gateway) this.pin(detour.gateway, gateway);
    this.doorway.follow(detour);
  }

  /** A lease may pass from one machine to another, whose host keys must not be mixed up. */
  private takeAddressFromOthers({ key: holder, address }: Machine): void {
    for (const [key, record] of this.known) {
      if (key === holder || address === undefined || record.address !== address) continue;
      this.known.set(key, { ...this.withHostKey(key, record), address: undefined });
      this.pinnedAt.delete(key);
    }
  }

  private withHostKey(key: string, record: MachineRecord): MachineRecord {
    const host = this.pinnedAt.get(key);
    return host ? { ...record, hostKey: this.doorway.pinOf(host) } : record;
  }
}

// What the bootstrap stack stores, and in which format.
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { KubeObject } from '../cluster/api/objects.ts';
import { infrastructureRecord, type InfrastructureRecord } from '../cluster/machines/infrastructure.ts';
import { machineRecords, type MachineRecords } from '../cluster/machines/manager.ts';
import { clusterRecord, type ClusterRecord } from '../cluster/record.ts';
import type { Secrets } from '../cluster/distribution.ts';
import { messageOf, Refusal, refuse } from '../system/errors.ts';
import type { Pins } from '../system/ssh/host-keys.ts';
import { TemporaryRefusal } from '../system/wait.ts';
import { exportStack, reveal, type Snapshot } from './export.ts';
import type { Workspace } from './pulumi.ts';

export const BOOTSTRAP_PROJECT = 'homelab-k8s-bootstrap';
export const STATE_FORMAT = 1;

/** Each has the outputs `format` and `content`, the latter an encrypted JSON text. */
export const TYPES = {
  secrets: 'homelab:index:Secrets',
  hostKeys: 'homelab:index:HostKeys',
  preservedSecrets: 'homelab:index:Keepsakes',
  cluster: 'homelab:index:Cluster',
  machines: 'homelab:index:Machines',
  infrastructure: 'homelab:index:Facilities',
} as const;

export interface StoredState {
  readonly exists: boolean;
  readonly hasPendingOperations: boolean;
  readonly secrets?: Secrets;
  readonly pins: Pins;
  readonly record?: ClusterRecord;
  readonly machines: MachineRecords;
  readonly infrastructure?: InfrastructureRecord | undefined;
  /** Objects of a cluster that was wiped, for the one that takes its place. */
  readonly preservedSecrets: readonly KubeObject[];
  /** Each resource's content as it was read, to notice when another run has written since. */
  readonly contents: Readonly<Record<string, string | undefined>>;
  readonly outputs: Readonly<Record<string, unknown>>;
}

/** Another run wrote the state after this one had read it. Nothing was changed. */
export class StateMoved extends TemporaryRefusal {
  constructor() {
    super([
      { subject: 'state', message: 'another run has changed it meanwhile. Run again once that one has finished.' },
    ]);
  }
}

const stored = z.object({ format: z.number(), content: z.string() });
const texts = z.record(z.string(), z.string());

/** A backend that cannot be read is never taken for an empty one. */
export async function readState(workspace: Workspace, clusterName: string): Promise<StoredState> {
  try {
    return stateFrom(await exportStack(workspace, clusterName));
  } catch (error) {
    if (error instanceof Refusal) throw error;
    return refuseState(workspace, messageOf(error));
  }
}

/** To be called under the lock, since `state` was read without it. */
export async function assertUnchanged(workspace: Workspace, clusterName: string, state: StoredState): Promise<void> {
  const { contents } = await readState(workspace, clusterName);
  if (!isDeepStrictEqual(contents, state.contents)) throw new StateMoved();
}

export function refuseState({ environment, stateFolder }: Workspace, cause: string): never {
  const backend = environment.PULUMI_BACKEND_URL ?? '';
  if (cause.includes('incorrect passphrase')) {
    refuse(
      'state-passphrase',
      `does not open the state in ${backend}. Give the passphrase that the cluster was made with.`,
    );
  }
  const advice = stateFolder
    ? 'Check that the folder can be written, and that its disk has room.'
    : 'Check the URL, its server and its credentials.';
  refuse('state-backend', `cannot use the state in ${backend}: ${cause}. ${advice}`);
}

export function stateFrom(snapshot: Snapshot | undefined): StoredState {
  const contentOf = (type: string): string | undefined => {
    const outputs = snapshot?.outputsOf(type);
    if (!outputs) return undefined;
    const { format, content } = stored.parse(reveal(outputs));
    if (format > STATE_FORMAT) throw new Error(`a newer release of homelab-k8s wrote it, in format ${format}`);
    return content;
  };
  const contents = Object.fromEntries(Object.values(TYPES).map((type) => [type, contentOf(type)]));
  const parse = <T>(schema: z.ZodType<T>, type: string): T | undefined =>
    schema.nullable().parse(JSON.parse(contents[type] ?? 'null')) ?? undefined;

  return {
    exists: snapshot !== undefined,
    hasPendingOperations: snapshot?.hasPendingOperations ?? false,
    secrets: parse(texts, TYPES.secrets),
    pins: parse(texts, TYPES.hostKeys) ?? {},
    preservedSecrets: parse(z.array(z.custom<KubeObject>()), TYPES.preservedSecrets) ?? [],
    record: parse(clusterRecord, TYPES.cluster),
    machines: parse(machineRecords, TYPES.machines) ?? {},
    infrastructure: parse(infrastructureRecord, TYPES.infrastructure),
    contents,
    outputs: reveal(snapshot?.outputsOf('pulumi:pulumi:Stack') ?? {}) as Record<string, unknown>,
  };
}

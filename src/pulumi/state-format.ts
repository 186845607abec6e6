// What the bootstrap stack stores, and in which format.
import { z } from 'zod';
import type { KubeObject } from '../cluster/api/objects.ts';
import { infrastructureRecord } from '../cluster/machines/infrastructure.ts';
import { machineRecords } from '../cluster/machines/manager.ts';
import { clusterRecord } from '../cluster/record.ts';
import type { State } from '../engine/state.ts';
import { Refusal, refuse } from '../system/errors.ts';
import { outputsOf, reveal, type StackExport } from './stack-export.ts';
import { pulumiErrorIn, type StackRef } from './workspace.ts';

export const STATE_FORMAT = 1;

/** The resource that stores each field of the state. Its outputs are `format` and `content`, an encrypted JSON text. */
export const RESOURCES = {
  secrets: { type: 'homelab:index:Secrets', name: 'secrets' },
  hostKeys: { type: 'homelab:index:HostKeys', name: 'host-keys' },
  preservedSecrets: { type: 'homelab:index:Keepsakes', name: 'keepsakes' },
  record: { type: 'homelab:index:Cluster', name: 'cluster' },
  machines: { type: 'homelab:index:Machines', name: 'machines' },
  infrastructure: { type: 'homelab:index:Facilities', name: 'facilities' },
} as const;
export type Field = keyof typeof RESOURCES;

const storedField = z.object({ format: z.number(), content: z.string() });
const texts = z.record(z.string(), z.string());

export function contentOf(stack: StackExport, field: Field): string | undefined {
  const outputs = outputsOf(stack, RESOURCES[field].type);
  if (!outputs) return undefined;
  const { format, content } = storedField.parse(reveal(outputs));
  if (format > STATE_FORMAT) throw new Error(`a newer release of homelab-k8s wrote it, in format ${format}`);
  return content;
}

export function stateFrom(stack: StackExport): State {
  const parse = <T>(field: Field, schema: z.ZodType<T>): T | undefined =>
    schema.nullable().parse(JSON.parse(contentOf(stack, field) ?? 'null')) ?? undefined;
  return {
    secrets: parse('secrets', texts),
    hostKeys: parse('hostKeys', texts) ?? {},
    preservedSecrets: parse('preservedSecrets', z.array(z.custom<KubeObject>())) ?? [],
    record: parse('record', clusterRecord),
    machines: parse('machines', machineRecords) ?? {},
    infrastructure: parse('infrastructure', infrastructureRecord),
    outputs: reveal(outputsOf(stack) ?? {}) as State['outputs'],
  };
}

/** Turns a failure to read or write the state into a refusal that names the setting to check. */
export function refuseState({ workspace: { environment, stateFolder } }: StackRef, error: unknown): never {
  if (error instanceof Refusal) throw error;
  const [backend = '', cause] = [environment.PULUMI_BACKEND_URL, pulumiErrorIn(error)];
  if (cause.includes('incorrect passphrase')) {
    const advice = 'Give the passphrase that the cluster was made with.';
    refuse('state-passphrase', `does not open the state in ${backend}. ${advice}`);
  }
  const advice = stateFolder
    ? 'Check that the folder can be written, and that its disk has room.'
    : 'Check the URL, its server and its credentials.';
  refuse('state-backend', `cannot use the state in ${backend}: ${cause}. ${advice}`);
}

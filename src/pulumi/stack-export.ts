// Reads a stack's whole state with one call of the CLI, which takes no lock.
import { existsSync } from 'node:fs';
import { z } from 'zod';
import { isRecord } from '../system/collections.ts';
import { messageOf } from '../system/errors.ts';
import type { StackRef } from './workspace.ts';
import { StateFile } from './state-file.ts';

/** The key by which Pulumi marks a special value, and its mark for a secret. */
const SIGNATURE = '4dabf18193072939515e22adb298388d';
const SECRET_MARK = '1b47061264138c4ac30d75fd1eb44270';

const properties = z.record(z.string(), z.unknown()).optional();
const resource = z.looseObject({ urn: z.string(), type: z.string(), inputs: properties, outputs: properties });
export const stackExport = z.looseObject({
  deployment: z
    .looseObject({ resources: z.array(resource).default([]), pending_operations: z.array(z.unknown()).default([]) })
    .prefault({}),
});
export type StackExport = z.infer<typeof stackExport>;
export type StoredResource = z.infer<typeof resource>;

/** Resolves to nothing only when the backend says that there is no such stack. */
export async function exportStack(stack: Omit<StackRef, 'run'>, ...flags: string[]): Promise<StackExport | undefined> {
  const { workspace, name } = stack;
  if (workspace.stateFolder !== undefined && !existsSync(workspace.stateFolder)) return undefined;
  try {
    return stackExport.parse(JSON.parse(await workspace.exec('stack', 'export', '--stack', name, ...flags)));
  } catch (error) {
    if (/^no stack named .* found/.test(messageOf(error))) return undefined;
    await new StateFile(stack).readComplete();
    throw error;
  }
}

/** The outputs of the first resource of that type, with their secrets still marked. */
export function outputsOf({ deployment }: StackExport, type = 'pulumi:pulumi:Stack'): StoredResource['outputs'] {
  return deployment.resources.find((candidate) => candidate.type === type)?.outputs;
}

/** `stack import` encrypts a value that is marked in this way. */
export function markSecret(value: object): object {
  return { [SIGNATURE]: SECRET_MARK, plaintext: JSON.stringify(value) };
}

export function isMarkedSecret(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && value[SIGNATURE] === SECRET_MARK;
}

/** The value without Pulumi's marks. It must come from an export with `--show-secrets`. */
export function reveal(value: unknown): unknown {
  if (isMarkedSecret(value)) return reveal(JSON.parse(String(value.plaintext)));
  if (Array.isArray(value)) return value.map(reveal);
  return isRecord(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, reveal(item)])) : value;
}

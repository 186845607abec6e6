// Reads a stack's whole state with one call of the CLI, which takes no lock.
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { isRecord } from '../system/collections.ts';
import { messageOf } from '../system/errors.ts';
import type { Workspace } from './pulumi.ts';
import { StateFile } from './state-file.ts';

/** The key by which Pulumi marks a special value, and its mark for a secret. */
export const SIGNATURE = '4dabf18193072939515e22adb298388d';
export const SECRET_MARK = '1b47061264138c4ac30d75fd1eb44270';

const resource = z.object({ type: z.string(), outputs: z.record(z.string(), z.unknown()).default({}) });
const exported = z.object({
  deployment: z
    .object({ resources: z.array(resource).default([]), pending_operations: z.array(z.unknown()).default([]) })
    .prefault({}),
});

export interface Snapshot {
  readonly hasPendingOperations: boolean;
  /** Of the first resource of that type, with their secrets still marked. */
  outputsOf(type: string): Readonly<Record<string, unknown>> | undefined;
}

export function folderOf(backend: string): string | undefined {
  return backend.startsWith('file:') ? fileURLToPath(backend) : undefined;
}

/** Resolves to nothing only when the backend says that there is no such stack. */
export async function exportStack(workspace: Workspace, stack: string): Promise<Snapshot | undefined> {
  if (workspace.stateFolder !== undefined && !existsSync(workspace.stateFolder)) return undefined;

  let json: string;
  try {
    json = await workspace.ask('stack', 'export', '--show-secrets', '--stack', stack);
  } catch (error) {
    if (/^no stack named .* found/.test(messageOf(error))) return undefined;
    await new StateFile(workspace, stack).readWhole();
    throw error;
  }
  const { resources, pending_operations: pending } = exported.parse(JSON.parse(json)).deployment;
  return {
    hasPendingOperations: pending.length > 0,
    outputsOf: (type) => resources.find((candidate) => candidate.type === type)?.outputs,
  };
}

export function isMarkedSecret(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && value[SIGNATURE] === SECRET_MARK;
}

/** The value without Pulumi's marks, as state and the provider protocol write them. */
export function reveal(value: unknown): unknown {
  if (isMarkedSecret(value)) {
    return reveal(typeof value.plaintext === 'string' ? JSON.parse(value.plaintext) : value.value);
  }
  if (Array.isArray(value)) return value.map(reveal);
  return isRecord(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, reveal(item)])) : value;
}

// Runs an inline program through Pulumi's Automation API.
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { LocalWorkspace, PulumiCommand, Stack, type PulumiFn } from '@pulumi/pulumi/automation/index.js';
import type { Workspace } from './pulumi.ts';
import { removeEmptyLocks } from './state-file.ts';

export interface StackRequest {
  readonly workspace: Workspace;
  readonly name: string;
  readonly exists: boolean;
  readonly program: PulumiFn;
  readonly environment: Readonly<Record<string, string>>;
}

let command: Promise<PulumiCommand> | undefined;

/** The SDK starts the CLI to ask its version, which is the same for all workspaces. */
export function commandFor({ bin }: Workspace): Promise<PulumiCommand> {
  return (command ??= PulumiCommand.get({ root: bin && dirname(bin) }));
}

export async function openStack({ workspace, name, exists, program, environment }: StackRequest): Promise<Stack> {
  if (workspace.stateFolder !== undefined) await mkdir(workspace.stateFolder, { recursive: true, mode: 0o700 });
  await removeEmptyLocks(workspace, name);

  const local = await LocalWorkspace.create({
    workDir: workspace.folder,
    envVars: { ...workspace.environment, ...environment },
    pulumiCommand: await commandFor(workspace),
    secretsProvider: 'passphrase',
    program,
  });
  // Every operation names its stack, so one that is known to exist need not be selected by a process of its own.
  if (exists) local.selectStack = () => Promise.resolve();
  const stack = await (exists ? Stack.select(name, local) : Stack.createOrSelect(name, local));
  // After each operation the SDK would start the CLI three more times, to read what this process has just written.
  stack.outputs = () => Promise.resolve({});
  stack.info = () => Promise.resolve(undefined);
  return stack;
}

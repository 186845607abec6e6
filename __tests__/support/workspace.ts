import type { Workspace } from '../../src/pulumi/pulumi.ts';

/** A workspace whose Pulumi CLI is `ask`. Its backend is `stateFolder`, or else a bucket. */
export function workspaceWith(ask: Workspace['ask'], stateFolder?: string): Workspace {
  const environment = { PULUMI_BACKEND_URL: stateFolder ? `file://${stateFolder}` : 's3://state' };
  return { project: 'project', stateFolder, folder: '', bin: undefined, environment, ask };
}

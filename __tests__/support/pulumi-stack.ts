import type { StackRef, Workspace } from '../../src/pulumi/workspace.ts';
import { recordedRun } from './run.ts';

/** A stack whose Pulumi CLI is `exec`. Its backend is `stateFolder`, or else a bucket. */
export function stackWith(exec: Workspace['exec'], stateFolder?: string, run = recordedRun()): StackRef {
  const environment = { PULUMI_BACKEND_URL: stateFolder ? `file://${stateFolder}` : 's3://state' };
  const addPlugin = async () => undefined;
  const workspace = { project: 'project', stateFolder, folder: '', cli: '/bin/sh', environment, exec, addPlugin };
  return { run, workspace, name: 'homelab' };
}

/** A secret, as `pulumi stack export --show-secrets` prints it. */
export const exportedSecret = (value: unknown) => ({
  '4dabf18193072939515e22adb298388d': '1b47061264138c4ac30d75fd1eb44270',
  plaintext: JSON.stringify(value),
});

import type { Run } from '../system/run.ts';
import { exportStack } from './export.ts';
import { whenUnlocked } from './lock.ts';
import type { Workspace } from './pulumi.ts';
import { removeEmptyLocks } from './state-file.ts';

/** Forgets a stack without deleting its resources, and resolves to whether there was one. */
export async function removeStack(run: Run, workspace: Workspace, name: string): Promise<boolean> {
  if (!(await exportStack(workspace, name))) return false;
  await removeEmptyLocks(workspace, name);
  await whenUnlocked(run, workspace, name, () => workspace.ask('stack', 'rm', '--force', '--yes', '--stack', name));
  return true;
}

import { rm } from 'node:fs/promises';
import * as core from '@actions/core';
import { hasCode } from '../system/errors.ts';

/** What the main step leaves for the post step to clean up. */
export const SAVED = { folder: 'credentials', forwarder: 'forwarder' };

export async function post(): Promise<void> {
  const folder = core.getState(SAVED.folder);
  if (folder) {
    await rm(folder, { recursive: true, force: true });
    core.info('The kubeconfig is removed.');
  }

  const forwarder = Number(core.getState(SAVED.forwarder));
  try {
    if (forwarder > 0) process.kill(forwarder);
  } catch (error) {
    if (!hasCode(error, 'ESRCH')) throw error;
  }
}

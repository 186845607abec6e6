import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';

function fromEntryScript(variable: string): string {
  const value = process.env[variable];
  if (!value) throw new Error(`${variable} is not set: start the lab through lab/lab`);
  return value;
}

export const labFolder = dirname(fileURLToPath(import.meta.url));
export const cacheFolder = fromEntryScript('LAB_CACHE');
export const nodeFolder = fromEntryScript('LAB_NODE');
/** Holds all files of the running lab. `down` removes it. */
export const runningFolder = `${cacheFolder}/running`;

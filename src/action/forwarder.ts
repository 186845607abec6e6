// A background process that forwards a port on loopback, through the jump host, to the Kubernetes API.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import * as core from '@actions/core';
import { launcherPath } from '../system/child-process.ts';
import { forward, type Forwarding } from '../system/ssh/access.ts';
import { within } from '../system/wait.ts';
import { SAVED } from './post.ts';

const START_TIMEOUT_MS = 30_000;
// A runner that dies never runs the post step. No job on a self-hosted runner outlasts five days.
const LONGEST_LIFE_MS = 5 * 24 * 60 * 60 * 1000;

/** Resolves to the port. The process lives until the post step. */
export async function startForwarder(forwarding: Forwarding): Promise<number> {
  // The runner finds a job's leftover processes by this variable. The step's other variables hold secrets.
  const env = { RUNNER_TRACKING_ID: process.env.RUNNER_TRACKING_ID };
  const child = fork(launcherPath('forwarder'), { detached: true, stdio: ['ignore', 'ignore', 'ignore', 'ipc'], env });
  try {
    child.send(forwarding);
    const [port] = (await within(START_TIMEOUT_MS, undefined, once(child, 'message'))) as [number];
    child.disconnect();
    child.unref();
    core.saveState(SAVED.forwarder, String(child.pid));
    return port;
  } catch (error) {
    child.kill();
    throw new Error('the forwarder to the API did not start', { cause: error });
  }
}

export async function serveForwarder(): Promise<void> {
  const [forwarding] = (await once(process, 'message')) as [Forwarding];
  process.send?.(await forward(forwarding));
  await new Promise((resolve) => setTimeout(resolve, LONGEST_LIFE_MS));
}

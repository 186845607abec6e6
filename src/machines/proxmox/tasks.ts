// Proxmox runs slow work as tasks, which continue even if the client that started them is gone.
import { messageOf } from '../../system/errors.ts';
import type { Run } from '../../system/run.ts';
import { lastLines } from '../../system/text.ts';
import { PermanentError, waitFor } from '../../system/wait.ts';
import type { Method, Parameters, ProxmoxApi } from './api.ts';

const BUSY = /can't lock file|lock request timeout|VM is locked \((backup|snapshot|migrate)/;
const OWN_TASK_TYPES = /^(qm(create|clone|config|destroy|start|shutdown)|resize|download)$/;
const LOG_LINES = 12;

interface TaskRequest {
  readonly api: ProxmoxApi;
  readonly method: Method;
  readonly path: string;
  readonly parameters?: Parameters;
}

/** Makes a call and waits for the task that it starts, if any. Retries while a lock is held by someone else. */
export async function callAndWait(
  run: Run,
  subject: string,
  { api, method, path, parameters = {} }: TaskRequest,
): Promise<void> {
  await waitFor(run, subject, api.name, async () => {
    try {
      const answer = await api.call<unknown>(method, path, parameters);
      if (typeof answer === 'string' && answer.startsWith('UPID:')) await awaitSuccess(run, subject, api, answer);
    } catch (error) {
      const isLocked = BUSY.test(messageOf(error).split('\n')[0] ?? '');
      throw isLocked ? error : new PermanentError(messageOf(error), { cause: error });
    }
  });
}

function describeTask(upid: string): { path: string; title: string } {
  const [, node = '', , , , type = ''] = upid.split(':');
  return { path: `/nodes/${node}/tasks/${encodeURIComponent(upid)}`, title: `the task ${type} on ${node}` };
}

function awaitEnd(run: Run, subject: string, api: ProxmoxApi, upid: string): Promise<string> {
  const { path, title } = describeTask(upid);
  return waitFor(run, subject, title, async () => {
    const { status, exitstatus = '' } = await api.get<{ status: string; exitstatus?: string }>(`${path}/status`);
    if (status !== 'stopped') throw new Error('it is still running');
    return exitstatus;
  });
}

async function awaitSuccess(run: Run, subject: string, api: ProxmoxApi, upid: string): Promise<void> {
  const { path, title } = describeTask(upid);
  const result = await awaitEnd(run, subject, api, upid);
  if (result === 'OK') return;

  const lines = await api.get<{ t: string }[]>(`${path}/log`, { limit: 0 }).catch(() => []);
  const log = lines.map(({ t }) => t);
  if (!result.startsWith('WARNINGS:')) {
    throw new Error(
      `${title} failed: ${result}\nThe end of its log:\n${lastLines(log.join('\n'), LOG_LINES).replace(/^/gm, '  ')}`,
    );
  }
  for (const line of log.filter((one) => one.startsWith('WARN'))) run.progress.say(subject, `${title} says: ${line}`);
}

/** A VM has no name until its creation ends. A run that did not wait for that would create a duplicate. */
export async function awaitOwnTasks(run: Run, api: ProxmoxApi, node: string): Promise<void> {
  const tasks = await api.get<{ upid: string; type: string }[]>(`/nodes/${node}/tasks`, {
    source: 'active',
    limit: 1000,
  });
  const own = tasks.filter(({ upid, type }) => upid.endsWith(`:${api.tokenId}:`) && OWN_TASK_TYPES.test(type));
  await Promise.all(own.map(({ upid }) => awaitEnd(run, api.name, api, upid)));
}

import { badParameters } from '../errors.ts';
import { splitList, vmId } from '../schema/formats.ts';
import { each, flag, integer, missing, oneOf, text } from '../schema/parameters.ts';
import type { Task } from '../tasks.ts';
import { Page, type Call, type Route } from './route.ts';

const paging = each('start limit', integer(0));

/** A token's task is shown as its user's. */
function describe({ summary }: Task): object {
  const [user, tokenid] = summary.user.split('!');
  return { ...summary, user, tokenid };
}

function taskIn({ node, user, parameters: { upid = '' } }: Call): Task {
  if (!/^UPID:([^:]*:){7}$/.test(upid)) throw badParameters({ upid: 'unable to parse worker upid' });
  const task = node.tasks.find(({ summary }) => summary.upid === upid);
  if (!task) throw badParameters({ upid: 'no such task' });
  if (task.summary.user !== user.id) user.check(`/nodes/${node.name}`, 'Sys.Audit');
  return task;
}

function list({ node, user, parameters }: Call): Page {
  const { source = 'archive', vmid, typefilter, userfilter = '', since = 0, until = Infinity } = parameters;
  const { start = 0, limit = 50, errors, statusfilter = 'ok,warning,error,unknown' } = parameters;
  const outcomes = errors === '1' ? ['warning', 'error', 'unknown'] : splitList(statusfilter.toLowerCase());
  const tasks = node.tasks
    .filter((task) => source !== (task.end ? 'active' : 'archive') && outcomes.includes(task.outcome))
    .filter(({ summary }) => summary.user === user.id || user.may(`/nodes/${node.name}`, 'Sys.Audit'))
    .filter(({ summary: { id, type } }) => id === (vmid ?? id) && type === (typefilter ?? type))
    .filter(({ summary }) => summary.user.includes(userfilter))
    .filter(({ summary: { starttime } }) => starttime >= Number(since) && starttime <= Number(until))
    .map((task) => (task.end ? { ...describe(task), ...task.end } : { ...task.summary, status: 'RUNNING' }));
  return new Page(tasks.reverse(), Number(start), Number(limit));
}

export const taskRoutes: Route[] = [
  {
    method: 'GET',
    path: '/nodes/{node}/tasks',
    parameters: {
      ...paging,
      ...each('since until', integer()),
      ...each('statusfilter typefilter userfilter', text),
      source: oneOf('archive active all'),
      errors: flag,
      vmid: vmId,
    },
    answer: list,
  },
  {
    method: 'GET',
    path: '/nodes/{node}/tasks/{upid}/status',
    answer: (call) => {
      const task = taskIn(call);
      return { ...describe(task), status: task.end ? 'stopped' : 'running', exitstatus: task.end?.status };
    },
  },
  {
    method: 'GET',
    path: '/nodes/{node}/tasks/{upid}/log',
    parameters: { ...paging, download: missing(flag) },
    answer: (call) => {
      const { log } = taskIn(call);
      const { start = 0, limit = 50 } = call.parameters;
      const lines = (log.length > 0 ? log : ['no content']).map((t, index) => ({ n: index + 1, t }));
      return new Page(lines, Number(start), Number(limit) || Infinity);
    },
  },
];

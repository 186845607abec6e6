// Finds a call's route, then checks in Proxmox's order: privileges, whether the node is reachable, parameters.
import type { Node } from './cluster.ts';
import { ApiError, badParameters, fail } from './errors.ts';
import { cloneRoute } from './routes/clone.ts';
import { clusterRoutes } from './routes/cluster.ts';
import { configRoutes } from './routes/config.ts';
import { createRoute } from './routes/create.ts';
import { downloadRoute } from './routes/download.ts';
import { powerRoutes } from './routes/power.ts';
import type { Context, Route } from './routes/route.ts';
import { storageRoutes } from './routes/storage.ts';
import { taskRoutes } from './routes/tasks.ts';
import { vmRoutes } from './routes/vms.ts';
import { nodeName, storageId, vmId } from './schema/formats.ts';
import { problemsWith, text, type Parameters, type Values } from './schema/parameters.ts';

export const routes: Route[] = [
  ...clusterRoutes,
  ...storageRoutes,
  downloadRoute,
  ...taskRoutes,
  ...vmRoutes,
  createRoute,
  cloneRoute,
  ...configRoutes,
  ...powerRoutes,
];

const pathParameters: Parameters = { node: nodeName, vmid: vmId, storage: storageId, upid: text, volume: text };
const placeholders = /\{(\w+)\}/g;

function findRoute(method: string, path: string): [Route, Values] {
  for (const route of routes.filter((each) => each.method === method)) {
    const pattern = route.path.replace(placeholders, (_, name) => `(?<${name}>${name === 'volume' ? '.' : '[^/]'}+)`);
    const match = new RegExp(`^${pattern}/?$`).exec(path);
    if (match) return [route, { ...match.groups }];
  }
  throw new ApiError(501, `Method '${method} ${path}' not implemented`);
}

function reach({ cluster, node: asked }: Context, name = 'localhost'): Node {
  if (name === 'localhost' || name === asked.name) return asked;
  const node =
    cluster.nodes.find((each) => each.name === name) ??
    fail(`hostname lookup '${name}' failed - failed to get address info for: ${name}: Name or service not known`);
  if (node.state !== 'up') throw new ApiError(595, node.state === 'off' ? 'No route to host' : 'Connection refused');
  return node;
}

function validate({ user }: Context, parameters: Values, schema: Parameters): void {
  const problems = problemsWith(parameters, schema);
  if (Object.keys(problems).length > 0) throw badParameters(problems);
  for (const [name, value] of Object.entries(parameters)) {
    const { reserved } = schema[name] ?? {};
    if (reserved === 'not implemented') throw new ApiError(501, `'${name}' is not implemented by the stand-in`);
    if (reserved && value !== '0' && !user.isRoot) throw badParameters({ [name]: 'Only root may use this option.' });
  }
}

export async function dispatch(context: Context, method: string, path: string, given: Values): Promise<unknown> {
  const [route, inPath] = findRoute(method, path);
  const clash = Object.keys(inPath).find((name) => name in given && given[name] !== inPath[name]);
  if (clash) throw badParameters({ [clash]: 'duplicate parameter (already defined in URI) with conflicting values!' });
  const parameters = { ...given, ...inPath };
  if (route.needs) {
    const [aclPath, ...anyOf] = route.needs;
    context.user.check(
      aclPath.replace(placeholders, (_, name: string) => parameters[name] ?? ''),
      ...anyOf,
    );
  }
  const node = reach(context, inPath.node);
  const ofPath = Object.entries(pathParameters).filter(([name]) => name in inPath);
  validate(context, parameters, { ...Object.fromEntries(ofPath), ...route.parameters });
  return await route.answer({ ...context, node, parameters, vmid: Number(parameters.vmid) });
}

// The model's cluster, with add-ons from real settings. Pulumi and Helm are the model's fake.
import type { KubeObject } from '../../src/cluster/api/objects.ts';
import { putObject } from '../plan/model/objects.ts';
import { World, type Name } from '../plan/world.ts';
import { derived } from './platform.ts';

type Outcome = Awaited<ReturnType<World['up']>>;

export const chart = (name: string, values = {}) => ({
  name,
  chart: `oci://example.org/${name}`,
  version: '1.0.0',
  values,
});

export function configure(world: World, settings: object) {
  world.platform = derived(settings).platform;
}

/** A healthy cluster whose settings have these add-ons, which are not installed yet. */
export function worldWith(settings: object, names: Name[] = ['cp1']) {
  const world = World.healthy(names);
  configure(world, settings);
  return world;
}

export async function worldAfterUp(settings: object, names?: Name[]) {
  const world = worldWith(settings, names);
  const { exit, report } = await world.up();
  if (exit !== 0) throw new Error(JSON.stringify(report.errors));
  return world;
}

export const put = (world: World, object: KubeObject) => putObject(world.store.contents, object);

/** The stored object itself, so a test can edit it as a user would. */
export function objectIn(world: World, kind: string, name: string) {
  const objects = Object.values(world.store.contents.objects);
  const found = objects.find((object) => object.kind === kind && object.metadata.name === name);
  if (!found) throw new Error(`the cluster has no ${kind} ${name}`);
  return found;
}

/** Makes the action fail until the test assigns `beforeAction` again. */
export function failAt(world: World, failing: string) {
  world.beforeAction = (action) => {
    if (action === failing) throw new Error('no luck');
  };
}

export const stepsOf = ({ report }: Outcome) =>
  report.steps.map(({ verb, subject, status }) => `${verb} ${subject}: ${status}`);

export const healthOf = ({ report }: Outcome) =>
  Object.fromEntries(report.addOns.map(({ name, health }) => [name, health]));

/** Without the writes of the inventory and the creation of namespaces. */
export const changesOf = ({ actions }: Outcome) =>
  actions.filter((action) => !/homelab-k8s-add-ons|create Namespace/.test(action));

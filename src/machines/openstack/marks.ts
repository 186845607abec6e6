// How this cluster's things are known without state. Each mark is set by the very call that makes its bearer.
import { refuse } from '../../system/errors.ts';
import { sha256 } from '../../system/text.ts';
import type { Described, Server } from './resources.ts';
import { ADMIN_HOST, type Wish } from './vm-spec.ts';

const FORMAT = 1;
const LONGEST_TAG = 60;
const PREFIX = 'homelab-k8s';

/** For people and their searches. Nothing is touched for its tag alone. */
export const tagOf = (cluster: string): string => `${PREFIX}.${cluster}`.slice(0, LONGEST_TAG);

/** The description of a thing of Neutron's. `part` tells it from the cluster's others of its kind. */
export function markFor(cluster: string, part: string): string {
  return `${PREFIX} format=${FORMAT} cluster=${cluster} part=${part}`;
}

export function partOf({ id, description }: Described, cluster: string): string | undefined {
  const [, format, owner, part] = /^homelab-k8s format=(\d+) cluster=(\S+) part=(\S+)/.exec(description) ?? [];
  if (owner !== cluster) return undefined;
  assertKnown(format, id);
  return part;
}

export interface ServerMark extends Pick<Wish, 'key' | 'role' | 'user'> {
  /** As the settings named it, and what that name then stood for. */
  readonly image: string;
  readonly imageId: string;
}

export function metadataFor(cluster: string, { key, role, user, image }: Wish, imageId: string): object {
  const fields = { format: String(FORMAT), cluster, name: key, role, user, image, 'image-id': imageId };
  return Object.fromEntries(Object.entries(fields).map(([field, value]) => [`${PREFIX}-${field}`, value]));
}

export function markOn({ id, metadata }: Server, cluster: string): ServerMark | undefined {
  const field = (name: string): string => metadata[`${PREFIX}-${name}`] ?? '';
  if (field('cluster') !== cluster || field('name') === '') return undefined;
  assertKnown(field('format'), id);
  const role = (['control-plane', ADMIN_HOST] as const).find((one) => one === field('role')) ?? 'worker';
  return { key: field('name'), role, user: field('user'), image: field('image'), imageId: field('image-id') };
}

/** Key pairs and server groups take no mark but their names. The first are a user's, in all the user's projects. */
export const keyPairPrefix = (cluster: string, project: string): string =>
  `${PREFIX}_${cluster}_${sha256(project).slice(0, 8)}_`;

export const keyPairName = (cluster: string, project: string, publicKey: string): string =>
  keyPairPrefix(cluster, project) + sha256(publicKey.split(' ')[1] ?? '').slice(0, 8);

export const serverGroupName = (cluster: string): string => `${PREFIX}_${cluster}_control-planes`;

function assertKnown(format: string | undefined, id: string): void {
  if (Number(format) > FORMAT) refuse('openstack', `a newer release of homelab-k8s made ${id}. Use that release.`);
}

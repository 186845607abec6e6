// The markers that identify this cluster's resources without state. The call that creates a resource also marks it.
import { refuse } from '../../system/errors.ts';
import { sha256 } from '../../system/text.ts';
import type { Described, Server } from './resources.ts';
import { ADMIN_HOST, type VmSpec } from './vm-spec.ts';

const FORMAT = 1;
const LONGEST_TAG = 60;
const PREFIX = 'homelab-k8s';

/** The tag only helps people to search. A tag alone never makes a resource the cluster's. */
export const tagOf = (cluster: string): string => `${PREFIX}.${cluster}`.slice(0, LONGEST_TAG);

/** A Neutron resource's description. `part` names it among the cluster's resources of its kind, as in "login". */
export function markerFor(cluster: string, part: string): string {
  return `${PREFIX} format=${FORMAT} cluster=${cluster} part=${part}`;
}

export function partOf({ id, description }: Described, cluster: string): string | undefined {
  const [, format, owner, part] = /^homelab-k8s format=(\d+) cluster=(\S+) part=(\S+)/.exec(description) ?? [];
  if (owner !== cluster) return undefined;
  assertKnown(format, id);
  return part;
}

interface ServerMarker extends Pick<VmSpec, 'key' | 'role' | 'user'> {
  /** The image as the settings named it, and the ID that the name had at that time. */
  readonly image: string;
  readonly imageId: string;
}

export function metadataFor(cluster: string, { key, role, user, image }: VmSpec, imageId: string): object {
  const fields = { format: String(FORMAT), cluster, name: key, role, user, image, 'image-id': imageId };
  return Object.fromEntries(Object.entries(fields).map(([field, value]) => [`${PREFIX}-${field}`, value]));
}

export function markerOf({ id, metadata }: Server, cluster: string): ServerMarker | undefined {
  const field = (name: string): string => metadata[`${PREFIX}-${name}`] ?? '';
  if (field('cluster') !== cluster || field('name') === '') return undefined;
  assertKnown(field('format'), id);
  const role = (['control-plane', ADMIN_HOST] as const).find((one) => one === field('role')) ?? 'worker';
  return { key: field('name'), role, user: field('user'), image: field('image'), imageId: field('image-id') };
}

/** Key pairs and server groups can be marked only by name. A key pair is visible in all of its user's projects. */
export const keyPairPrefix = (cluster: string, project: string): string =>
  `${PREFIX}_${cluster}_${sha256(project).slice(0, 8)}_`;

export const keyPairName = (cluster: string, project: string, publicKey: string): string =>
  keyPairPrefix(cluster, project) + sha256(publicKey.split(' ')[1] ?? '').slice(0, 8);

export const serverGroupName = (cluster: string): string => `${PREFIX}_${cluster}_control-planes`;

function assertKnown(format: string | undefined, id: string): void {
  if (Number(format) > FORMAT) refuse('openstack', `a newer release of homelab-k8s made ${id}. Use that release.`);
}

// Kubernetes objects that no controller of the model acts on. They are only stored, listed and changed.
import { ApiError } from '../../../src/cluster/api/kubernetes.ts';
import type { KubeObject, Reference } from '../../../src/cluster/api/objects.ts';
import type { World } from '../world.ts';
import { copyOf, merge, type Contents } from './datastore.ts';

export interface List {
  items: KubeObject[];
}

const WITHOUT_NAMESPACE = /^(Namespace|StorageClass|CustomResourceDefinition|Cluster\w+)$/;
const PATH = /^(\/api\/v1|\/apis\/[^/]+\/[^/]+)(?:\/namespaces\/([^/]+)(?=\/))?(?:\/([^/]+))?(?:\/([^/]+))?$/;

const baseOf = (apiVersion: string) => `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
const pluralOf = (kind: string) => `${kind.toLowerCase().replace(/y$/, 'ie').replace(/s$/, 'se')}s`;

export function pathOf({ apiVersion, kind, namespace, name }: Reference) {
  const scope = WITHOUT_NAMESPACE.test(kind) ? '' : `/namespaces/${namespace}`;
  return `${baseOf(apiVersion)}${scope}/${pluralOf(kind)}/${name}`;
}

/** Stores an object as a user or a controller would, so it is no action of the product. */
export function putObject(contents: Contents, object: KubeObject) {
  const { apiVersion, kind, metadata } = object;
  contents.objects[pathOf({ apiVersion, kind, namespace: 'default', ...metadata })] = copyOf(object);
  if (!contents.kinds.some((known) => known.kind === kind)) contents.kinds.push({ apiVersion, kind });
}

export function readObject({ objects, kinds }: Contents, url: string) {
  const [path, query] = url.split('?');
  const [, base, namespace, plural, name] = PATH.exec(path) ?? [];
  if (!base) throw new TypeError(`the model has no ${url}`);
  if (name) return objects[decodeURIComponent(path)];
  if (!plural) {
    const known = kinds.filter(({ apiVersion }) => baseOf(apiVersion) === base);
    return {
      resources: known.map(({ kind }) => ({ kind, name: pluralOf(kind), namespaced: !WITHOUT_NAMESPACE.test(kind) })),
    };
  }
  const terms = new URLSearchParams(query).get('labelSelector')?.split(',') ?? [];
  const items = Object.values(objects).filter(
    ({ apiVersion, kind, metadata: { labels = {}, ...metadata } }) =>
      baseOf(apiVersion) === base &&
      pluralOf(kind) === plural &&
      (!namespace || namespace === (metadata.namespace ?? 'default')) &&
      terms.every((term) => Object.entries(labels).some(([key, value]) => term === key || term === `${key}=${value}`)),
  );
  return { items };
}

export function createObject(world: World, contents: Contents, path: string, object: KubeObject) {
  const { kind, metadata } = object;
  if (contents.objects[`${path}/${metadata.name}`]) throw new ApiError(409, 'already exists');
  const namespace = PATH.exec(path)?.[2];
  world.act(`create ${kind} ${metadata.name}`, () =>
    putObject(contents, { ...object, metadata: { ...metadata, namespace } }),
  );
}

export function patchObject(world: World, { objects }: Contents, path: string, change: object) {
  const object = objects[path];
  if (!object) throw new ApiError(404, 'not found');
  world.act(`patch ${object.kind} ${object.metadata.name}`, () => merge(object, copyOf(change)));
}

export function deleteObject(world: World, { objects }: Contents, path: string) {
  const object = objects[path];
  if (object) world.act(`delete ${object.kind} ${object.metadata.name}`, () => Reflect.deleteProperty(objects, path));
}

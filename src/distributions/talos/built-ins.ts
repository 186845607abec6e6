// Talos makes kube-proxy, flannel and CoreDNS once, and never updates them by itself.
import type { KubernetesApi } from '../../cluster/api/kubernetes.ts';
import { isKubeObject, locator, referenceTo, type KubeObject } from '../../cluster/api/objects.ts';
import type { BuiltIns } from '../../cluster/distribution.ts';
import { undoEditsTo } from '../../cluster/platform/edits.ts';
import type { NodeApi } from './talosctl.ts';

const WORKLOADS = ['kube-proxy', 'kube-flannel', 'coredns'];

type Workload = KubeObject & { spec?: { template?: { spec: { containers: { image: string }[] } } } };

const imagesOf = ({ spec }: Workload): string => spec?.template?.spec.containers.map(({ image }) => image).join() ?? '';

export function builtInsOf(node: NodeApi, api: KubernetesApi): BuiltIns {
  /** Each with all the objects of its manifest, since a new release may need new rights. */
  const outdated = async (): Promise<{ name: string; objects: KubeObject[] }[]> => {
    const locate = locator(api);
    const manifests = (await node.list<unknown[] | null>('manifests.kubernetes.talos.dev')).map(({ spec }) =>
      (spec ?? []).filter(isKubeObject),
    );
    const found = manifests.map(async (objects) => {
      const wanted = objects.find((object) => WORKLOADS.includes(object.metadata.name) && imagesOf(object) !== '');
      const path = wanted && (await locate(referenceTo(wanted)));
      const live = path === undefined ? undefined : await api.find<Workload>(path);
      return wanted && live && imagesOf(live) !== imagesOf(wanted) ? [{ name: wanted.metadata.name, objects }] : [];
    });
    return (await Promise.all(found)).flat();
  };
  return {
    outdated: async () => (await outdated()).map(({ name }) => name),
    refresh: async () =>
      undoEditsTo(
        api,
        (await outdated()).flatMap(({ objects }) => objects),
      ),
  };
}

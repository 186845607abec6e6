import { messageOf } from '../../system/errors.ts';
import type { KubernetesApi } from '../api/kubernetes.ts';
import { idOf, referenceTo } from '../api/objects.ts';
import { ownerOf } from '../api/releases.ts';
import { idOfPart, partsOf, type AddOn } from './add-on.ts';
import { assertRolledOut, listWorkloads } from './workloads.ts';

/** The problem of each add-on that is not healthy, keyed by the add-on's name. */
export async function healthProblemsOf(api: KubernetesApi, addOns: readonly AddOn[]): Promise<Map<string, string>> {
  const workloads = await listWorkloads(api);
  const problemOf = async (addOn: AddOn): Promise<[string, string][]> => {
    const ids = partsOf(addOn).map(idOfPart);
    const own = workloads.filter(
      ({ kind, metadata }) =>
        addOn.hasWorkload?.(metadata) === true ||
        ids.includes(idOf(ownerOf(metadata) ?? referenceTo({ apiVersion: 'apps/v1', kind, metadata }))),
    );
    try {
      for (const workload of own) await assertRolledOut(api, workload);
      await addOn.assertWorking?.(api);
      return [];
    } catch (error) {
      return [[addOn.name, messageOf(error)]];
    }
  };
  return new Map((await Promise.all(addOns.map(problemOf))).flat());
}

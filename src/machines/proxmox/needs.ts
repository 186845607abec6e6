// The privileges that a job needs.
import { templateOf, wishOf, type Estate } from './estate.ts';
import { keysOf, type Job } from './jobs.ts';
import {
  ALL_VMS,
  hasPrivilegesOn,
  on,
  toAskAgent,
  toConfigure,
  toCreate,
  toSet,
  toUse,
  type Need,
} from './privileges.ts';

export async function needsOf(estate: Estate, job: Job, vnets: readonly string[]): Promise<Need[]> {
  const { key, verb, place, vm, design } = job;
  const toFind = async (path: string): Promise<Need[]> =>
    verb !== 'adjust' && wishOf(estate, key)?.node.leased ? toAskAgent(place, path) : [];
  if (verb === 'create' && design) {
    const toMake = async (path: string): Promise<Need[]> => [...toCreate(path, place, design), ...(await toFind(path))];
    return [
      ...(await needsForNewVm(job, toMake)),
      ...toSet(keysOf(job), vnets),
      ...toUse(templateOf(estate, place, design)?.config ?? {}, vnets),
    ];
  }
  const path = vm ? `/vms/${vm.id}` : ALL_VMS;
  if (verb === 'delete') return on(path, 'VM.PowerMgmt', 'VM.Allocate');
  if (!design || verb === 'power-on') return [...on(path, 'VM.PowerMgmt'), ...(await toFind(path))];
  return [...toConfigure(path, design), ...toSet(keysOf(job), vnets), ...(await toFind(path))];
}

/** Proxmox deletes the access control entries of a VM with it. So only those on /vms outlast a rebuild. */
async function needsForNewVm(
  { place: { api }, design, isReplacement }: Job,
  toMake: (path: string) => Promise<Need[]>,
): Promise<Need[]> {
  const onAllVms = await toMake(ALL_VMS);
  const id = design?.wish.id;
  if (id === undefined || isReplacement) return onAllVms;
  const onOwnId = await toMake(`/vms/${id}`);
  const hasEither =
    (await hasPrivilegesOn(api, `/vms/${id}`, onOwnId)) || (await hasPrivilegesOn(api, ALL_VMS, onAllVms));
  return hasEither ? onOwnId : onAllVms;
}

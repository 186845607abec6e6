// What the admin host's server needs. It is not a node, so it counts as infrastructure. Pure.
import type { InfrastructureSurvey, InfrastructureChange } from '../../cluster/machines/infrastructure.ts';
import { isUncreated, type Machine, type MachineWork } from '../../cluster/machines/source.ts';
import { ABSENT_IS_NOT_OFF } from '../../cluster/plan/hints.ts';
import { unique } from '../../system/collections.ts';
import { serverOf, type Inventory } from './inventory.ts';
import { describe } from './servers.ts';
import { ADMIN_HOST } from './vm-spec.ts';

export const ADMIN_HOST_LAYER = 4;

const ABSENT = `is absent or empty, but the cluster has one. ${ABSENT_IS_NOT_OFF}`;

/** The work in the order in which it must be done, with the reasons. */
export function adminHostWork(machine: Machine): (MachineWork & { readonly reason: string })[] {
  const { key, state, title, fault, differences } = machine;
  if (isUncreated(machine)) return [{ key, verb: 'create', reason: fault ?? 'its server is missing' }];
  const repairs = differences
    .filter(({ effect }) => effect !== 'impossible')
    .map(({ what, effect }) => ({ key, verb: effect === 'live' ? 'adjust' : 'resize', reason: what }) as const);
  return [...(state === 'off' ? [{ key, verb: 'power-on', reason: `${title} is stopped` } as const] : []), ...repairs];
}

export function surveyAdminHost(inventory: Inventory, isRemoval: boolean): InfrastructureSurvey {
  const [wanted, server] = [inventory.options.settings[ADMIN_HOST], serverOf(inventory, ADMIN_HOST)];
  const step: Omit<InfrastructureChange, 'verb' | 'reasons'> = { subject: ADMIN_HOST, layer: ADMIN_HOST_LAYER };
  const refusing = (messages: readonly string[]): InfrastructureSurvey['refusals'] =>
    messages.map((message) => ({ subject: `openstack.${ADMIN_HOST}`, message }));

  if (isRemoval || !wanted) {
    if (!server) return { changes: [], refusals: [] };
    const loses = [`the admin host ${server.id}, with its disks`];
    const release: InfrastructureChange = { ...step, verb: 'release', reasons: ['its server is not needed'], loses };
    return { changes: [release], refusals: refusing(isRemoval || wanted === null ? [] : [ABSENT]) };
  }

  const machine = describe(inventory, ADMIN_HOST);
  const { state, cause, fault, differences } = machine;
  const reasons = unique(adminHostWork(machine).map(({ reason }) => reason));
  return {
    changes: reasons.length > 0 ? [{ ...step, verb: 'provide', reasons, blocksAccess: state !== 'on' }] : [],
    refusals: refusing([
      ...(state === 'unknown' ? [cause ?? ''] : []),
      ...(fault && !isUncreated(machine) ? [`${fault}. Repair it, or delete it so that it is created again.`] : []),
      ...differences.flatMap(({ what, effect }) => (effect === 'impossible' ? what : [])),
    ]),
  };
}

// Can the hosts that are to join do so? Every failure of every host is listed at once.
import { contains, withoutPrefix } from '../../system/address.ts';
import { clashes } from '../../system/collections.ts';
import type { Problem } from '../../system/errors.ts';
import { andList } from '../../system/text.ts';
import type { Absence, Facts } from '../distribution.ts';
import { NODE_NAME, type ClusterSpec } from '../spec.ts';
import { controlPlanesOf, everyone, isJoining, isSeen, namesOf, type Survey, type SurveyedNode } from '../surveyed.ts';

const NAME_THEM = 'Give names in the list, as in cp1=192.0.2.11.';

function isLockedOut(absence: Absence | undefined): absence is Absence {
  return absence?.kind === 'locked-out' || absence?.kind === 'new-key';
}

export function lockedOut({ nodes }: Survey): Problem[] {
  return nodes.flatMap(({ name, absence }) =>
    isLockedOut(absence) ? [{ subject: name, message: absence.cause }] : [],
  );
}

export function unfitHosts({ nodes }: Survey, isToJoin: (node: SurveyedNode) => boolean = isJoining): Problem[] {
  return nodes.filter(isToJoin).flatMap(({ name, unfit }) => {
    const badName =
      NODE_NAME.test(name) && name !== 'localhost' ? [] : [`its host name is no usable node name. ${NAME_THEM}`];
    return [...unfit, ...badName].map((message) => ({ subject: name, message }));
  });
}

export function doubles({ nodes }: Survey): Problem[] {
  const addressesOf = (group: readonly SurveyedNode[]): string => andList(group.map(({ spec }) => spec.address));
  const sameMachine = clashes(nodes, ({ facts }) => facts?.machineId || undefined)
    .filter(([, group]) => group.some(isJoining))
    .map(([, group]) => ({
      subject: andList(namesOf(group)),
      message:
        `${addressesOf(group)} have the same machine ID. List each machine once. If one is a clone, ` +
        'delete its /etc/machine-id and /var/lib/dbus/machine-id, and run systemd-machine-id-setup; on Talos, give its VM a new UUID.',
    }));
  const sameName = clashes(nodes, ({ name, facts, expectedName }) => (facts || expectedName ? name : undefined)).map(
    ([name, group]) => ({ subject: name, message: `${addressesOf(group)} have the same name. ${NAME_THEM}` }),
  );
  return [...sameMachine, ...sameName];
}

export function unusableVip({ vip }: ClusterSpec, survey: Survey): Problem[] {
  if (!vip?.managed) return [];
  const problem = (message: string): Problem[] => [{ subject: 'api-vip', message: `${vip.address} ${message}` }];
  const controlPlanes = controlPlanesOf(survey).filter(isSeen);
  const announces = (facts: Facts): boolean => [facts.marker?.vip, ...(facts.vips ?? [])].includes(vip.address);
  const inUse = everyone(survey).some(({ facts }) => facts && announces(facts));

  const owner = survey.nodes
    .filter(isSeen)
    .find(({ facts }) => !announces(facts) && facts.addresses.map(withoutPrefix).includes(vip.address));
  if (owner) return problem(`is an address of ${owner.name}. Choose one that no machine has.`);

  const elsewhere = controlPlanes.filter(
    ({
      facts: {
        subnets: [subnet],
      },
    }) => subnet && !contains(subnet, vip.address),
  );
  if (elsewhere.length > 0) {
    const subnets = andList(elsewhere.map(({ name, facts }) => `${name} (${facts.subnets.join(', ')})`));
    return problem(`is not on the subnet of ${subnets}. Choose a free address that all control planes can announce.`);
  }
  if (!inUse && controlPlanes.some(({ facts }) => facts.vipAnswers)) {
    return problem('is taken: another machine answers on it. Choose a free address, outside the range of DHCP.');
  }
  return [];
}

// A host that is wiped in order to join again must be found afterwards.
import { warning, type Finding, type Problem } from '../../system/errors.ts';
import type { AddressLoss } from '../distribution.ts';
import { isDeletable } from '../machines/source.ts';
import type { SurveyedNode } from '../surveyed.ts';

const CAUSE = 'wiping it erases its static address';

/** Refuses the hosts to which DHCP is known to give another address. */
export function lostAddresses(nodes: readonly SurveyedNode[]): Problem[] {
  return lossesOf(nodes).flatMap(({ name, earlierAddress, advice }) => {
    if (earlierAddress === undefined) return [];
    const message = `${CAUSE}, and DHCP last gave it ${earlierAddress}, so it would not be found again. ${advice}`;
    return [{ subject: name, message }];
  });
}

/** For the other hosts, DHCP may have the same address reserved. */
export function doubtfulAddresses(nodes: readonly SurveyedNode[]): Finding[] {
  return lossesOf(nodes)
    .filter(({ earlierAddress }) => earlierAddress === undefined)
    .map(({ name, advice }) =>
      warning(name, `${CAUSE}, so it is found again only if DHCP gives it the same. ${advice}`),
    );
}

function lossesOf(nodes: readonly SurveyedNode[]): (AddressLoss & { name: string })[] {
  return nodes.flatMap(({ name, facts, machine }) =>
    facts?.addressLoss && !isDeletable(machine) ? [{ name, ...facts.addressLoss }] : [],
  );
}

// What the survey found of a node, in a few words.
import { isUnmade } from '../cluster/machines/source.ts';
import type { Survey, SurveyedNode } from '../cluster/surveyed.ts';

export function describeNode(node: SurveyedNode, { unlistedNodes }: Survey): string {
  const listing = unlistedNodes.includes(node) ? ', not listed' : '';
  return `${node.spec.leased ? 'DHCP' : node.spec.address}, ${condition(node)}${listing}`;
}

function condition({ facts, absence, registration, machine }: SurveyedNode): string {
  if (isUnmade(machine)) return 'no machine yet';
  if (machine?.state === 'off') return 'off';
  if (!facts) {
    const absences = {
      away: 'away',
      silent: 'no answer',
      gone: 'gone',
      'locked-out': 'cannot be used',
      'new-key': 'a new host key',
    };
    return absences[absence?.kind ?? 'silent'];
  }
  if (facts.holds !== 'data') {
    return {
      nothing: 'empty',
      unfinished: 'half set up',
      'lost-data': 'its data is missing',
      unknown: 'still booting',
    }[facts.holds];
  }
  const readiness = registration ? (registration.notReady === undefined ? ', Ready' : ', NotReady') : '';
  return `${facts.version ?? 'no version'}, ${facts.running ? 'running' : 'not running'}${readiness}`;
}

// How nodes and add-ons appear in the log, in the report and in the stack's outputs.
import type { Registration } from '../cluster/api/nodes.ts';
import { isUncreated } from '../cluster/machines/source.ts';
import { versionOf, type AddOn } from '../cluster/platform/add-on.ts';
import type { NodeSpec } from '../cluster/spec.ts';
import { allNodes } from '../cluster/survey-queries.ts';
import type { Survey, SurveyedNode } from '../cluster/survey.ts';
import type { AddOnReport, NodeReport } from './events.ts';
import type { Cluster } from './session.ts';

const ABSENCES = {
  away: 'away',
  silent: 'no answer',
  gone: 'gone',
  'locked-out': 'cannot be used',
  'new-key': 'a new host key',
};
const WITHOUT_DATA = {
  nothing: 'empty',
  unfinished: 'half set up',
  'lost-data': 'its data is missing',
  unknown: 'still booting',
};

export function listedAddOn(addOn: AddOn): AddOnReport {
  return { name: addOn.name, version: versionOf(addOn) };
}

export function listedNode({ name, role, address, leased }: NodeSpec): NodeReport {
  return { name: name ?? address, role, address: leased ? 'dhcp' : address };
}

export function emitNodes({ survey, route, emit }: Cluster, registrations?: readonly Registration[]): void {
  emit({ type: 'nodes', nodes: nodeReports(survey, registrations), adminHost: route()?.gateway?.address });
}

/** `registrations` are newer than the survey. If they are given, the survey adds only the machines' details. */
export function nodeReports({ nodes }: Survey, registrations?: readonly Registration[]): NodeReport[] {
  if (!registrations) return nodes.map(surveyedNode);
  const vms = new Map(nodes.map(({ name, machine }) => [name, machine?.traits]));
  return registrations.map((registration) => ({ ...registeredNode(registration), vm: vms.get(registration.name) }));
}

function registeredNode({ name, role, managed, nodeIps, version, machineId, notReady }: Registration): NodeReport {
  return {
    name,
    role,
    address: managed?.address ?? nodeIps[0] ?? '',
    version,
    machineId,
    ready: notReady === undefined,
  };
}

function surveyedNode({ name, spec, facts, registration, machine }: SurveyedNode): NodeReport {
  const known = registration ? registeredNode(registration) : { version: facts?.version, machineId: facts?.machineId };
  return { ...known, ...listedNode(spec), name, vm: machine?.traits };
}

export function logSurvey({ run, survey }: Cluster): void {
  for (const node of allNodes(survey)) {
    const listing = survey.unlistedNodes.includes(node) ? ', not listed' : '';
    run.progress.say(node.name, `${node.spec.leased ? 'DHCP' : node.spec.address}, ${conditionOf(node)}${listing}`);
  }
}

function conditionOf({ facts, absence, registration, machine }: SurveyedNode): string {
  if (isUncreated(machine)) return 'no machine yet';
  if (machine?.state === 'off') return 'off';
  if (!facts) return ABSENCES[absence?.kind ?? 'silent'];
  if (facts.holds !== 'data') return WITHOUT_DATA[facts.holds];
  const readiness = registration ? (registration.notReady === undefined ? ', Ready' : ', NotReady') : '';
  return `${facts.version ?? 'no version'}, ${facts.running ? 'running' : 'not running'}${readiness}`;
}

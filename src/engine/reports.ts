// How nodes and add-ons appear in events, in the report and in the stack's outputs.
import type { Registration } from '../cluster/api/nodes.ts';
import { versionOf, type AddOn } from '../cluster/platform/add-on.ts';
import type { NodeSpec } from '../cluster/spec.ts';
import type { Survey, SurveyedNode } from '../cluster/surveyed.ts';
import type { AddOnReport, NodeReport } from './events.ts';

export function listedAddOn(addOn: AddOn): AddOnReport {
  return { name: addOn.name, version: versionOf(addOn) };
}

export function listedNode({ name, role, address, leased }: NodeSpec): NodeReport {
  return { name: name ?? address, role, address: leased ? 'dhcp' : address };
}

/** `registrations` are newer than the survey, so with them the survey only adds what it knows of the machines. */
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

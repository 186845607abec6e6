import type { Registration } from '../cluster/api/nodes.ts';
import type { StepResult } from '../cluster/step-results.ts';
import { versionOf, type AddOn } from '../cluster/platform/add-on.ts';
import type { NodeSpec, Role } from '../cluster/spec.ts';
import type { SurveyedNode } from '../cluster/surveyed.ts';
import type { Finding, Problem } from '../system/errors.ts';
import type { Phase } from '../system/progress.ts';

export const EXIT = { done: 0, failed: 1, drift: 2, refused: 3 } as const;

export interface NodeReport {
  readonly name: string;
  readonly role: Role;
  readonly address: string;
  readonly version?: string;
  readonly machineId?: string;
  readonly ready?: boolean;
  /** Of a virtual machine: where it is, and its ID there. */
  readonly vm?: Readonly<Record<string, string>> | undefined;
}

export interface AddOnReport {
  readonly name: string;
  readonly version?: string;
  readonly health?: 'healthy' | 'unhealthy' | 'skipped';
}

export interface BackupReport {
  readonly name: string;
  readonly location: string;
}

export interface RenderedFile {
  /** Or the add-on. */
  readonly node: string;
  readonly path: string;
  readonly content: string;
}

/** All that a run has to say. It holds no secret. */
export interface Report {
  readonly format: 1;
  readonly command: string;
  readonly cluster?: string;
  readonly exitCode: (typeof EXIT)[keyof typeof EXIT];
  readonly changed: boolean;
  /** Whether `drift` found any. Absent when it could not look. */
  readonly drift?: boolean;
  readonly endpoint?: string;
  readonly clusterId?: string;
  /** Its public address. */
  readonly adminHost?: string;
  readonly nodes: readonly NodeReport[];
  readonly addOns: readonly AddOnReport[];
  /** Those that this run wrote. */
  readonly backups: readonly BackupReport[];
  readonly steps: readonly StepResult[];
  readonly findings: readonly Finding[];
  readonly errors: readonly Problem[];
  readonly phases: readonly Phase[];
  readonly files?: readonly RenderedFile[];
}

export function listedNode({ name, role, address, leased }: NodeSpec): NodeReport {
  return { name: name ?? address, role, address: leased ? 'dhcp' : address };
}

export function listedAddOn(addOn: AddOn): AddOnReport {
  return { name: addOn.name, version: versionOf(addOn) };
}

/** With what `earlier` knew of their machines. */
export function registeredNodes(registrations: readonly Registration[], earlier: readonly NodeReport[]): NodeReport[] {
  const vms = new Map(earlier.map(({ name, vm }) => [name, vm]));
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

export function surveyedNode({ name, spec, facts, registration, machine }: SurveyedNode): NodeReport {
  const known = registration ? registeredNode(registration) : { version: facts?.version, machineId: facts?.machineId };
  return { ...known, ...listedNode(spec), name, vm: machine?.traits };
}

// What the values of `confirm` refer to. A name that two kinds of thing share is given with its kind: node/NAME.
import { unique } from '../system/collections.ts';
import type { ClusterSpec } from './spec.ts';
import { allNodes, namesOf } from './survey-queries.ts';
import type { Survey } from './survey.ts';

export const CONFIRM_KINDS = ['node', 'add-on', 'cluster'] as const;
export type ConfirmKind = (typeof CONFIRM_KINDS)[number];

/** Lets `destroy` and rebuilding all go on without the backup that they take first. */
export const WITHOUT_BACKUP = 'no-backup';

export type NamesByKind = Readonly<Record<ConfirmKind, readonly string[]>>;

export const NO_NAMES: NamesByKind = { node: [], 'add-on': [], cluster: [] };

/** The values of `confirm`, with every name that they could refer to. */
export interface Consent {
  readonly confirm: readonly string[];
  readonly names: NamesByKind;
}

export function consentOf({ confirm, name, addOnNames }: ClusterSpec, survey: Survey): Consent {
  return { confirm, names: { node: unique(namesOf(allNodes(survey))), 'add-on': addOnNames, cluster: [name] } };
}

/** The shortest value of `confirm` that refers to this thing and to no other. */
export function confirmValue({ names }: Consent, kind: ConfirmKind, name: string): string {
  const isShared = CONFIRM_KINDS.some((other) => other !== kind && names[other].includes(name));
  return isShared ? `${kind}/${name}` : name;
}

export function isConfirmed(consent: Consent, kind: ConfirmKind, name: string): boolean {
  return [`${kind}/${name}`, confirmValue(consent, kind, name)].some((value) => consent.confirm.includes(value));
}

export function confirmsNode(spec: ClusterSpec, survey: Survey, name: string): boolean {
  return spec.confirm.length > 0 && isConfirmed(consentOf(spec, survey), 'node', name);
}

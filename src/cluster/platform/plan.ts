// Plans the changes to the add-ons. Like the planner for the nodes, it is a pure function.
import semver from 'semver';
import { notice, type Finding, type Problem } from '../../system/errors.ts';
import { andList, sha256, listFirst } from '../../system/text.ts';
import { describeReference, idOf } from '../api/objects.ts';
import type { LiveRelease } from '../api/releases.ts';
import { NO_NAMES, type NamesByKind } from '../confirm.ts';
import { lossOf, missingConsent } from '../plan/consent.ts';
import { backupStage } from '../plan/stages.ts';
import type { Loss, ReportedStep, Stage } from '../plan/step.ts';
import type { ClusterSpec } from '../spec.ts';
import {
  idOfPart,
  isRelease,
  partsOf,
  referenceOf,
  versionOf,
  type AddOn,
  type Part,
  type PlatformSpec,
} from './add-on.ts';
import type { Edit } from './edits.ts';
import type { Entry } from './inventory.ts';
import { missingSettings, removalsOf, type Removal } from './removals.ts';
import type { PlatformSurvey } from './survey.ts';

export interface PlannedPart {
  readonly id: string;
  readonly part: Part;
  /** The part's entry in the inventory, once the part works. */
  readonly entry: Entry;
  /** The chart version that last worked. */
  readonly running?: string;
  /** Why the part must be applied. Missing if it is up to date. */
  readonly change?: string;
  /** The changes made by hand to the part's objects. Empty if the part is applied anyway. */
  readonly edits: readonly Edit[];
}

export interface PlannedAddOn {
  /** The add-on, with the chart versions that are to run. */
  readonly addOn: AddOn;
  readonly parts: readonly PlannedPart[];
  readonly step?: ReportedStep;
}

export interface PlatformPlan {
  readonly refusals: readonly Problem[];
  readonly removals: readonly Removal[];
  readonly addOns: readonly PlannedAddOn[];
  readonly findings: readonly Finding[];
}

interface PlanInput extends PlatformSurvey {
  /** The inventory's entries, keyed by ID. */
  readonly entries: ReadonlyMap<string, Entry>;
  readonly timeout: number;
}

/** `nodeLosses` come from the plan for the nodes, so that a single refusal lists all that `confirm` must have. */
export function planPlatform(
  spec: PlatformSpec,
  survey: PlatformSurvey,
  names: NamesByKind = NO_NAMES,
  nodeLosses: readonly Loss[] = [],
): PlatformPlan {
  const entries = new Map(
    survey.inventory.flatMap(({ entries }) => entries.map((entry) => [idOf(entry.reference), entry] as const)),
  );
  const addOns = spec.addOns.map((addOn) => planAddOn(addOn, { ...survey, entries, timeout: spec.timeoutSeconds }));
  const removals = removalsOf(spec, survey);
  const forbidden = [...missingSettings(spec, survey), ...addOns.flatMap(unsupportedVersionChanges)];
  const losses = [
    ...nodeLosses,
    ...takeOvers(spec, survey),
    ...removals.flatMap(({ name, loses }) => (loses.length > 0 ? [lossOf('add-on', name, loses)] : [])),
  ];
  const addOnNames = [...names['add-on'], ...survey.inventory.map(({ name }) => name)];
  const consent = { confirm: spec.confirm, names: { ...names, 'add-on': addOnNames } };
  const findings = spec.addOns.flatMap((addOn, index) => newerPin(addOn, addOns[index]?.addOn ?? addOn));
  return { refusals: forbidden.length > 0 ? forbidden : missingConsent(losses, consent), removals, addOns, findings };
}

/** Only an etcd snapshot can bring back the objects that a removal deletes. */
export function backupBefore(spec: ClusterSpec, removals: readonly Removal[]): Stage {
  return removals.some(({ loses }) => loses.length > 0) ? backupStage(spec, 'before-removal') : [];
}

export function removalStep({ name, whole, references, loses }: Removal): ReportedStep {
  const reason = whole ? 'it is turned off' : `${listFirst(references.map(describeReference))} no longer wanted`;
  return { subject: name, verb: 'remove', reason, disturbs: 'add-on', loses };
}

function planAddOn(given: AddOn, survey: PlanInput): PlannedAddOn {
  const keepVersion = (part: Part): Part => {
    const id = idOfPart(part);
    const running = survey.entries.get(id)?.version ?? survey.unmanaged.get(id);
    return isRelease(part) && part.pinned && running ? { ...part, chart: { ...part.chart, version: running } } : part;
  };
  const stages = survey.stages.get(given.name) ?? given.stages;
  const addOn = { ...given, stages: stages.map((stage) => stage.map(keepVersion)) };
  const parts = partsOf(addOn).map((part) => planPart(part, survey));
  const changes = parts.flatMap(
    ({ change, edits }) => change ?? edits.flatMap(({ what, revert }) => (revert ? what : [])),
  );
  if (changes.length === 0) return { addOn, parts };

  const isNew = !survey.inventory.some(({ name }) => name === addOn.name);
  const verb = parts.some(({ id }) => survey.unmanaged.has(id)) ? 'take-over' : isNew ? 'install' : 'update';
  const version = versionOf(addOn);
  const reason = verb === 'install' && version ? `version ${version} is not installed` : listFirst(changes);
  const disturbs = verb === 'install' ? 'nothing' : 'add-on';
  return { addOn, parts, step: { subject: addOn.name, verb, reason, disturbs } };
}

function planPart(part: Part, { releases, unmanaged, edits, entries, timeout }: PlanInput): PlannedPart {
  const reference = referenceOf(part);
  const id = idOf(reference);
  const known = entries.get(id);
  const digest = sha256(JSON.stringify(isRelease(part) ? [part.chart, part.values] : part));
  const version = isRelease(part) ? part.chart.version : undefined;

  const damage = damageTo(releases.get(id), known);
  const repairs = isRelease(part) ? (known?.repairs ?? 0) + Number(damage !== undefined) : undefined;
  const entry = { reference, digest, version, repairs };
  const change = unmanaged.has(id) ? 'was not installed by this tool' : (damage ?? differenceOf(entry, known));
  const running = known?.version ?? unmanaged.get(id);
  const timed = isRelease(part) ? { ...entry, timeout: change ? timeout : known?.timeout } : entry;
  const planned = { id, part, entry: timed, running };
  return change
    ? { ...planned, change: `${describeReference(reference)} ${change}`, edits: [] }
    : { ...planned, edits: edits.get(id) ?? [] };
}

function damageTo(live: LiveRelease | undefined, known: Entry | undefined): string | undefined {
  if (live && live.status !== 'deployed') return `is ${live.status}`;
  if (known?.revision === undefined || known.revision === live?.revision) return undefined;
  return `was ${live ? 'changed' : 'uninstalled'} by hand`;
}

function differenceOf({ version = '', digest }: Entry, known: Entry | undefined): string | undefined {
  if (!known) return 'is new';
  if (known.digest === undefined) return 'is unfinished';
  if (known.digest === digest) return undefined;
  return (known.version ?? version) === version ? 'differs' : `goes from ${known.version ?? ''} to ${version}`;
}

function takeOvers(spec: PlatformSpec, { unmanaged }: PlatformSurvey): Loss[] {
  return spec.addOns.flatMap((addOn) => {
    const references = partsOf(addOn).flatMap((part) => (unmanaged.has(idOfPart(part)) ? referenceOf(part) : []));
    const message = `would take over and overwrite what this tool did not install: ${andList(references.map(describeReference))}.`;
    return references.length > 0 ? [{ kind: 'add-on', subject: addOn.name, message }] : [];
  });
}

function unsupportedVersionChanges({ addOn: { name, minorSteps }, parts }: PlannedAddOn): Problem[] {
  return parts.flatMap(({ entry: { version }, running }) => {
    const [from, to] = [semver.parse(running), semver.parse(version)];
    if (!minorSteps || !from || !to) return [];
    const distance = to.major === from.major ? to.minor - from.minor : (to.major - from.major) * Infinity;
    const refusal = (message: string): Problem => ({ subject: name, message: `runs ${from.raw}, and ${message}` });
    if (minorSteps === 'forwards' && semver.lt(to, from)) {
      return refusal(`cannot go back to ${to.raw}. Ask for ${from.raw} or later.`);
    }
    if (Math.abs(distance) <= 1) return [];
    const next = `${from.major}.${from.minor + Math.sign(distance)}`;
    return refusal(`${to.raw} would skip a minor version. Go to the newest ${next} first.`);
  });
}

function newerPin(pinned: AddOn, running: AddOn): Finding[] {
  const [pin = '', kept = ''] = [versionOf(pinned), versionOf(running)];
  if (!semver.valid(pin) || !semver.valid(kept) || !semver.gt(pin, kept)) return [];
  return [notice(pinned.name, `keeps ${kept}; this release pins the newer ${pin}. Set its version to upgrade.`)];
}

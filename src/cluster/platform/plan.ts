// What `up` does with the add-ons. Pure, like the plan for the nodes.
import semver from 'semver';
import { notice, type Finding, type Problem } from '../../system/errors.ts';
import { andList, sha256, some } from '../../system/text.ts';
import { describeReference, idOf } from '../api/objects.ts';
import type { LiveRelease } from '../api/releases.ts';
import { NO_NAMES, type NamesByKind } from '../confirm.ts';
import { lossOf, missingConsent } from '../plan/consent.ts';
import { backupStage } from '../plan/stages.ts';
import type { Loss, ReportedStep, Stage } from '../plan/step.ts';
import type { ClusterSpec } from '../spec.ts';
import { isRelease, partsOf, referenceOf, versionOf, type AddOn, type Part, type PlatformSpec } from './add-on.ts';
import type { Edit } from './edits.ts';
import type { Entry } from './inventory.ts';
import { missingSettings, removalsOf, type Removal } from './removals.ts';
import type { PlatformSurvey } from './survey.ts';

export interface PlannedPart {
  readonly id: string;
  readonly part: Part;
  /** What the inventory is to say of it once it works. */
  readonly entry: Entry;
  /** The chart version that last worked. */
  readonly running?: string;
  /** Why it has to be applied, if it has. */
  readonly change?: string;
  /** What was done to its objects by hand. Of a part that changes anyway, none are listed. */
  readonly edits: readonly Edit[];
}

export interface PlannedAddOn {
  /** With the chart versions that are to run. */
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

interface Basis extends PlatformSurvey {
  /** The inventory's, by ID. */
  readonly entries: ReadonlyMap<string, Entry>;
  readonly timeout: number;
}

/** `nodeLosses` are those of the plan for the nodes, so that one refusal names all that `confirm` must have. */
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
  const forbidden = [...missingSettings(spec, survey), ...addOns.flatMap(skippedMinors)];
  const losses = [
    ...nodeLosses,
    ...takeOvers(spec, survey),
    ...removals.flatMap(({ name, loses }) => (loses.length > 0 ? [lossOf('add-on', name, loses)] : [])),
  ];
  const addOnNames = [...names['add-on'], ...survey.inventory.map(({ name }) => name)];
  const consent = { confirm: spec.confirm, names: { ...names, 'add-on': addOnNames } };
  const findings = spec.addOns.flatMap((addOn, index) => newerPin(addOn, addOns[index]?.addOn ?? addOn));
  return {
    refusals: forbidden.length > 0 ? forbidden : missingConsent(losses, consent),
    removals,
    addOns,
    findings,
  };
}

/** Objects that a removal deletes can be had back only from etcd's snapshot. */
export function backupBefore(spec: ClusterSpec, removals: readonly Removal[]): Stage {
  return removals.some(({ loses }) => loses.length > 0) ? backupStage(spec, 'before-removal') : [];
}

export function removalStep({ name, whole, references, loses }: Removal): ReportedStep {
  const reason = whole ? 'it is turned off' : `${some(references.map(describeReference))} no longer wanted`;
  return { subject: name, verb: 'remove', reason, disturbs: 'add-on', loses };
}

function planAddOn(given: AddOn, survey: Basis): PlannedAddOn {
  const keepVersion = (part: Part): Part => {
    const id = idOf(referenceOf(part));
    const running = survey.entries.get(id)?.version ?? survey.strangers.get(id);
    return isRelease(part) && part.pinned && running ? { ...part, chart: { ...part.chart, version: running } } : part;
  };
  const stages = survey.stages.get(given.name) ?? given.stages;
  const addOn = { ...given, stages: stages.map((stage) => stage.map(keepVersion)) };
  const parts = partsOf(addOn).map((part) => planPart(part, survey));
  const changes = parts.flatMap(({ change, edits }) => change ?? edits.flatMap(({ what, undo }) => (undo ? what : [])));
  if (changes.length === 0) return { addOn, parts };

  const isNew = !survey.inventory.some(({ name }) => name === addOn.name);
  const verb = parts.some(({ id }) => survey.strangers.has(id)) ? 'take-over' : isNew ? 'install' : 'update';
  const version = versionOf(addOn);
  const reason = verb === 'install' && version ? `version ${version} is not installed` : some(changes);
  return {
    addOn,
    parts,
    step: { subject: addOn.name, verb, reason, disturbs: verb === 'install' ? 'nothing' : 'add-on' },
  };
}

function planPart(part: Part, { releases, strangers, edits, entries, timeout }: Basis): PlannedPart {
  const reference = referenceOf(part);
  const id = idOf(reference);
  const known = entries.get(id);
  const digest = sha256(JSON.stringify(isRelease(part) ? [part.chart, part.values] : part));
  const version = isRelease(part) ? part.chart.version : undefined;

  const damage = damageTo(releases.get(id), known);
  const repairs = isRelease(part) ? (known?.repairs ?? 0) + Number(damage !== undefined) : undefined;
  const entry = { reference, digest, version, repairs };
  const change = strangers.has(id) ? "is somebody else's" : (damage ?? nodeRemoval(entry, known));
  const running = known?.version ?? strangers.get(id);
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

function nodeRemoval({ version = '', digest }: Entry, known: Entry | undefined): string | undefined {
  if (!known) return 'is new';
  if (known.digest === undefined) return 'is unfinished';
  if (known.digest === digest) return undefined;
  return (known.version ?? version) === version ? 'differs' : `goes from ${known.version ?? ''} to ${version}`;
}

function takeOvers(spec: PlatformSpec, { strangers }: PlatformSurvey): Loss[] {
  return spec.addOns.flatMap((addOn) => {
    const theirs = partsOf(addOn)
      .map(referenceOf)
      .filter((reference) => strangers.has(idOf(reference)));
    const message = `would take over and overwrite what this tool did not install: ${andList(theirs.map(describeReference))}.`;
    return theirs.length > 0 ? [{ kind: 'add-on', subject: addOn.name, message }] : [];
  });
}

function skippedMinors({ addOn, parts }: PlannedAddOn): Problem[] {
  return parts.flatMap(({ entry: { version }, running }) => {
    const [from, to] = [semver.parse(running), semver.parse(version)];
    if (!addOn.minorSteps || !from || !to) return [];
    const distance = to.major === from.major ? to.minor - from.minor : (to.major - from.major) * Infinity;
    const refusal = (message: string): Problem[] => [
      { subject: addOn.name, message: `runs ${from.raw}, and ${message}` },
    ];
    if (addOn.minorSteps === 'forwards' && semver.lt(to, from)) {
      return refusal(`cannot go back to ${to.raw}. Ask for ${from.raw} or later.`);
    }
    const between = `${from.major}.${from.minor + Math.sign(distance)}`;
    return Math.abs(distance) > 1
      ? refusal(`${to.raw} would skip a minor version. Go to the newest ${between} first.`)
      : [];
  });
}

function newerPin(pinned: AddOn, running: AddOn): Finding[] {
  const [pin = '', kept = ''] = [versionOf(pinned), versionOf(running)];
  if (!semver.valid(pin) || !semver.valid(kept) || !semver.gt(pin, kept)) return [];
  return [notice(pinned.name, `keeps ${kept}; this release pins the newer ${pin}. Set its version to upgrade.`)];
}

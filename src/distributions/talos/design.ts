// One node's image and configuration, from the settings and from what the machine has.
import type { Assignment, Difference, RestoreMark } from '../../cluster/distribution.ts';
import { messageOf } from '../../system/errors.ts';
import type { NodeSettings } from './node-settings.ts';
import { configChanges, configDifference, conflicts, imageDifferences, needsBoot, obstacles } from './compare.ts';
import { parseDocuments } from './documents.ts';
import { installerOf, type Build, type Factory } from './factory.ts';
import type { Generator } from './generator.ts';
import { chooseDisk, type Attachment, type Choice } from './hardware.ts';
import { isControlPlane, type Inspection } from './inspection.ts';
import type { Machine } from './machine.ts';
import { markerIn } from './marker.ts';
import { fixedAsFound, statedDocuments, type Rendering } from './render.ts';
import { installedFrom } from './static-address.ts';
import { unstatedKeys } from './unstated.ts';
import { olderOf, PINNED_TALOS, talosProblem } from './versions.ts';

export interface Subject {
  readonly nodeSettings: NodeSettings;
  readonly inspection: Inspection;
  readonly attachment: Choice<Attachment>;
  readonly machine: Machine;
  readonly generator: Generator;
  readonly factory: Factory;
}

/** Without a version in the settings, a node keeps its own, and a new one gets the cluster's. */
export async function buildFor({ nodeSettings, inspection, factory }: Subject, { fixed }: Assignment): Promise<Build> {
  const { image, configured, systemDisk } = inspection;
  const installed = systemDisk && !talosProblem(image.version) ? image.version : PINNED_TALOS;
  const version = nodeSettings.version ?? (configured ? image.version : (fixed['talos-version'] ?? installed));
  return {
    version,
    platform: image.platform,
    secureBoot: nodeSettings.secureBoot ?? image.secureBoot,
    schematic: await factory.schematicFor(nodeSettings, image, version),
  };
}

export async function configFor(
  subject: Subject,
  assignment: Assignment,
  mark: RestoreMark | undefined,
): Promise<string> {
  return subject.generator.config(await renderingFor(subject, assignment, mark));
}

async function renderingFor(
  subject: Subject,
  assignment: Assignment,
  mark: RestoreMark | undefined,
): Promise<Rendering> {
  const { nodeSettings, inspection, attachment } = subject;
  const disk = chooseDisk(nodeSettings, inspection);
  if (!attachment.chosen || !disk.chosen) throw new Error(attachment.problem ?? disk.problem);
  const build = await buildFor(subject, assignment);
  const { platform, version } = inspection.image;
  return {
    nodeSettings,
    assignment,
    attachment: attachment.chosen,
    platform,
    disk: disk.chosen,
    installer: installerOf(build),
    talosVersion: olderOf(version, build.version),
    mark,
    installedFrom: installedFrom(subject),
  };
}

export function unfitness({ nodeSettings, inspection, attachment }: Subject): string[] {
  return [attachment.problem, chooseDisk(nodeSettings, inspection).problem].flatMap((problem) => problem ?? []);
}

/** `target` is the version of Kubernetes that it is to have in the end. */
export async function differencesOf(
  subject: Subject,
  assignment: Assignment,
  target: string,
  mark: RestoreMark | undefined,
): Promise<Difference[]> {
  const { image, systemDisk, configured } = subject.inspection;
  if (!configured && unfitness(subject).length > 0) return [];
  try {
    const build = await buildFor(subject, assignment);
    const inTheWay = obstacles(subject.inspection, build, { now: assignment.version, target });
    if (inTheWay.length > 0) return inTheWay;
    const ofConfig = await configDifferences(subject, await renderingFor(subject, assignment, mark));
    return [...(systemDisk === undefined ? [] : imageDifferences(image, build)), ...ofConfig];
  } catch (error) {
    return [{ what: messageOf(error), effect: 'impossible' }];
  }
}

async function configDifferences(
  { nodeSettings, inspection: { configured }, machine, generator }: Subject,
  rendering: Rendering,
): Promise<Difference[]> {
  const config = await generator.config(rendering);
  if (!configured) return [];
  const { active, persistent } = configured;
  const immutable = conflicts(nodeSettings.cluster, isControlPlane(active) ? fixedAsFound(active) : {});
  if (immutable.length > 0) return immutable.map((what) => ({ what, effect: 'immutable' }));
  // A node that changes its role is wiped first.
  if (isControlPlane(active) !== (nodeSettings.node.role === 'control-plane')) return [];

  const wanted = parseDocuments(config);
  const changes = configChanges(active, wanted);
  if (changes.length === 0) {
    const isStaged = configChanges(active, persistent).length > 0;
    return isStaged ? [{ what: 'another configuration is staged for its next boot', effect: 'live' }] : [];
  }
  const reboots = needsBoot(changes) || (await machine.wouldReboot(config));
  const unstated = markerIn(active) ? [] : unstatedKeys(active, wanted, statedDocuments(rendering));
  return [...unstated, ...configDifference(changes, reboots)];
}

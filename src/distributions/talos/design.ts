// One node's image and configuration, from the settings and from what the machine has.
import type { Assignment, Difference, RestoreMark } from '../../cluster/distribution.ts';
import { messageOf } from '../../system/errors.ts';
import type { Blueprint } from './blueprint.ts';
import {
  configChanges,
  configDifference,
  conflicts,
  imageDifferences,
  needsBoot,
  obstacles,
  unstatedKeys,
} from './compare.ts';
import { parseDocuments } from './documents.ts';
import { installerOf, type Build, type Factory } from './factory.ts';
import type { Generator } from './generator.ts';
import { chooseDisk, type Attachment, type Choice } from './hardware.ts';
import { isControlPlane, type Image, type Inspection } from './inspection.ts';
import type { Machine } from './machine.ts';
import { markerIn } from './marker.ts';
import { fixedAsFound } from './render.ts';
import { PINNED_TALOS, talosProblem } from './versions.ts';

export interface Subject {
  readonly blueprint: Blueprint;
  readonly inspection: Inspection;
  readonly attachment: Choice<Attachment>;
  readonly machine: Machine;
  readonly generator: Generator;
  readonly factory: Factory;
}

/** Without a version in the settings, a node keeps its own, and a new one gets the cluster's. */
export async function buildFor({ blueprint, inspection, factory }: Subject, { fixed }: Assignment): Promise<Build> {
  const { image, configured, systemDisk } = inspection;
  const installed = systemDisk && !talosProblem(image.version) ? image.version : PINNED_TALOS;
  return {
    version: blueprint.version ?? (configured ? image.version : (fixed['talos-version'] ?? installed)),
    platform: image.platform,
    secureBoot: blueprint.secureBoot ?? image.secureBoot,
    schematic: await factory.schematicFor(blueprint, image),
  };
}

export async function configFor(
  subject: Subject,
  assignment: Assignment,
  mark: RestoreMark | undefined,
): Promise<string> {
  const { blueprint, inspection, attachment, generator } = subject;
  const disk = chooseDisk(blueprint, inspection);
  if (!attachment.chosen || !disk.chosen) throw new Error(attachment.problem ?? disk.problem);
  const installer = installerOf(await buildFor(subject, assignment));
  const { platform } = inspection.image;
  return generator.config({
    blueprint,
    assignment,
    attachment: attachment.chosen,
    platform,
    disk: disk.chosen,
    installer,
    mark,
  });
}

export function unfitness({ blueprint, inspection, attachment }: Subject): string[] {
  return [attachment.problem, chooseDisk(blueprint, inspection).problem].flatMap((problem) => problem ?? []);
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
    const installed: Image | undefined = systemDisk === undefined ? undefined : image;
    const inTheWay = obstacles(installed, build, [assignment.version, target]);
    if (inTheWay.length > 0) return inTheWay;
    const config = await configFor(subject, assignment, mark);
    return [...(installed ? imageDifferences(installed, build) : []), ...(await configDifferences(subject, config))];
  } catch (error) {
    return [{ what: messageOf(error), effect: 'impossible' }];
  }
}

async function configDifferences(
  { blueprint, inspection: { configured }, machine }: Subject,
  config: string,
): Promise<Difference[]> {
  if (!configured) return [];
  const { active, persistent } = configured;
  const immutable = conflicts(blueprint.cluster, isControlPlane(active) ? fixedAsFound(active) : {});
  if (immutable.length > 0) return immutable.map((what) => ({ what, effect: 'immutable' }));
  // A node that changes its role is wiped first.
  if (isControlPlane(active) !== (blueprint.node.role === 'control-plane')) return [];

  const changes = configChanges(active, parseDocuments(config));
  if (changes.length === 0) {
    const isStaged = configChanges(active, persistent).length > 0;
    return isStaged ? [{ what: 'another configuration is staged for its next boot', effect: 'live' }] : [];
  }
  const reboots = needsBoot(changes) || (await machine.wouldReboot(config));
  return [...(markerIn(active) ? [] : unstatedKeys(changes)), ...configDifference(changes, reboots)];
}

// The image and configuration that a node should have, and how the node differs from them.
import semver from 'semver';
import type { Assignment, Difference, RestoreMark } from '../../cluster/distribution.ts';
import { isDefined } from '../../system/collections.ts';
import { messageOf } from '../../system/errors.ts';
import type { NodeSettings } from './node-settings.ts';
import {
  adoptionDifferences,
  configChanges,
  configDifference,
  fixedSettingConflicts,
  imageDifferences,
  needsReboot,
  versionObstacles,
} from './differences.ts';
import { installerOf, type Build, type ImageFactory } from './image-factory.ts';
import { installedFrom } from './facts.ts';
import type { ConfigGenerator } from './config-generator.ts';
import { chooseDisk, type Attachment, type Choice } from './device-selection.ts';
import { isControlPlane, type Inspection } from './inspection.ts';
import type { MachineClient } from './machine-client.ts';
import { markerIn } from './annotations.ts';
import { fixedSettingsIn, patchDocuments, type PatchInput } from './config-patches.ts';
import { PINNED_TALOS, talosProblem } from './versions.ts';

export interface ObservedNode {
  readonly nodeSettings: NodeSettings;
  readonly inspection: Inspection;
  readonly attachment: Choice<Attachment>;
  readonly machine: MachineClient;
  readonly generator: ConfigGenerator;
  readonly factory: ImageFactory;
}

/** Without a version in the settings, a configured node keeps its version, and a new node gets the cluster's. */
export async function buildFor(
  { nodeSettings, inspection, factory }: ObservedNode,
  { fixed }: Assignment,
): Promise<Build> {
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

export async function configFor(observed: ObservedNode, assignment: Assignment, mark?: RestoreMark): Promise<string> {
  return observed.generator.config(await patchInputFor(observed, assignment, mark));
}

async function patchInputFor(observed: ObservedNode, assignment: Assignment, mark?: RestoreMark): Promise<PatchInput> {
  const { nodeSettings, inspection, attachment } = observed;
  const disk = chooseDisk(nodeSettings, inspection);
  if (!attachment.chosen || !disk.chosen) throw new Error(attachment.problem ?? disk.problem);
  const build = await buildFor(observed, assignment);
  const { platform, version } = inspection.image;
  return {
    nodeSettings,
    assignment,
    attachment: attachment.chosen,
    platform,
    disk: disk.chosen,
    installer: installerOf(build),
    talosVersion: semver.lt(version, build.version) ? version : build.version,
    mark,
    installedFrom: installedFrom(observed),
  };
}

export function deviceProblems({ nodeSettings, inspection, attachment }: ObservedNode): string[] {
  return [attachment.problem, chooseDisk(nodeSettings, inspection).problem].filter(isDefined);
}

/** `target` is the version of Kubernetes that the node will have after all upgrades. */
export async function differencesOf(
  observed: ObservedNode,
  assignment: Assignment,
  target: string,
  mark: RestoreMark | undefined,
): Promise<Difference[]> {
  const { image, systemDisk, configured } = observed.inspection;
  if (!configured && deviceProblems(observed).length > 0) return [];
  try {
    const build = await buildFor(observed, assignment);
    const obstacles = versionObstacles(observed.inspection, build, { now: assignment.version, target });
    if (obstacles.length > 0) return obstacles;
    const inConfig = await configDifferences(observed, await patchInputFor(observed, assignment, mark));
    return [...(systemDisk === undefined ? [] : imageDifferences(image, build)), ...inConfig];
  } catch (error) {
    return [{ what: messageOf(error), effect: 'impossible' }];
  }
}

async function configDifferences(
  { nodeSettings, inspection: { configured }, machine, generator }: ObservedNode,
  patchInput: PatchInput,
): Promise<Difference[]> {
  const config = await generator.config(patchInput);
  if (!configured) return [];
  const { active, persistent } = configured;
  const immutable = fixedSettingConflicts(nodeSettings.cluster, isControlPlane(active) ? fixedSettingsIn(active) : {});
  if (immutable.length > 0) return immutable.map((what) => ({ what, effect: 'immutable' }));
  // A node that changes its role is wiped first.
  if (isControlPlane(active) !== (nodeSettings.node.role === 'control-plane')) return [];

  const wanted = generator.parse(config);
  const changes = configChanges(active, wanted);
  if (changes.length === 0) {
    const isStaged = configChanges(active, persistent).length > 0;
    return isStaged ? [{ what: 'another configuration is staged for its next boot', effect: 'live' }] : [];
  }
  const reboots = needsReboot(changes) || (await machine.wouldReboot(config));
  const unstated = markerIn(active) ? [] : adoptionDifferences(active, wanted, patchDocuments(patchInput));
  return [...unstated, ...configDifference(changes, reboots)];
}

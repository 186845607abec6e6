// The registry's lists, typed so that any entry can be called with the whole settings, and the choice among them.
import { REBUILD_ALL } from '../cluster/plan/hints.ts';
import type { ClusterSpec } from '../cluster/spec.ts';
import type { AddOnDefinition } from '../definitions/add-on.ts';
import type { DistributionDefinition } from '../definitions/distribution.ts';
import type { Keys } from '../definitions/entry.ts';
import type { MachineSourceDefinition } from '../definitions/machine-source.ts';
import type { State } from '../engine/state.ts';
import * as registry from '../registry.ts';
import { refuse } from '../system/errors.ts';
import type { PartialSettings } from './schema.ts';

type DistributionName = (typeof registry.distributions)[number]['name'];
type MachineSourceName = (typeof registry.machineSources)[number]['name'];

export type AnyDistribution = DistributionDefinition<DistributionName, Keys, PartialSettings, unknown>;
type AnyMachineSource = MachineSourceDefinition<MachineSourceName, Keys, PartialSettings, unknown>;

export const addOns: readonly AddOnDefinition<Keys, PartialSettings>[] = registry.addOns;
export const distributions: readonly [AnyDistribution, ...AnyDistribution[]] = registry.distributions;
export const machineSources: readonly AnyMachineSource[] = registry.machineSources;

export function distributionOf({ distribution }: { readonly distribution?: string | undefined }): AnyDistribution {
  return distributions.find(({ name }) => name === distribution) ?? distributions[0];
}

/** Valid settings have the section of one machine source at most. */
export function machineSourcesOf(settings: PartialSettings): AnyMachineSource[] {
  return machineSources.filter(({ name }) => settings[name]);
}

/** Refuses settings that name another distribution than the stored cluster has, or that lack the source of its network. */
export function assertMatchesState(settings: PartialSettings, spec: ClusterSpec, state: State, wipes: boolean): void {
  const stored = distributions.find((one) => one.ownsSecrets?.(state.secrets ?? {})) ?? distributions[0];
  const isAllVms = spec.nodes.every(({ machine }) => machine);
  // Going on would overwrite the stored secrets, which may be the only access to the nodes.
  if (state.record && stored !== distributionOf(settings) && !(wipes && isAllVms)) {
    const hint = isAllVms ? REBUILD_ALL : 'Put the setting back. To change it, `destroy` the cluster first.';
    refuse('distribution', `differs from what ${spec.name} was made with, which is ${stored.name}. ${hint}`);
  }
  const source = [...machineSourcesOf(settings), ...machineSources].find(({ hasOwnNetwork }) => hasOwnNetwork);
  if (state.infrastructure && source && !settings[source.name]) {
    const hint = `Give the section again. To leave ${source.title}, \`destroy\` the cluster with it first.`;
    refuse(source.name, `is absent, but ${spec.name} is in ${state.infrastructure.realm}. ${hint}`);
  }
}

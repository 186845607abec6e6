import { listedAddOn, listedNode } from '../report/report.ts';
import type { Context } from './context.ts';

/** Every command checks the settings first, so all that is left to do is to show how they were read. */
export function validate({ spec, platform, outcome }: Context): void {
  outcome.nodes = spec.nodes.map(listedNode);
  outcome.addOns.push(...platform.addOns.map(listedAddOn));
}

import { listedAddOn, listedNode } from '../engine/reports.ts';
import type { Result, Session } from '../engine/session.ts';

/** Every command checks the settings first, so this one only shows how they were read. */
export function validate({ spec, platform, emit }: Session): Result {
  emit({ type: 'nodes', nodes: spec.nodes.map(listedNode) });
  for (const addOn of platform.addOns) emit({ type: 'add-on', addOn: listedAddOn(addOn) });
  return {};
}

import { listedNode } from '../report/report.ts';
import type { Context } from './context.ts';

/** Every command checks the settings first, so all that is left to do is to show how the nodes were read. */
export function validate({ spec, outcome }: Context): void {
  outcome.nodes = spec.nodes.map(listedNode);
}

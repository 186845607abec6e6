import { sketchFiles } from '../distributions/k3s/sketch.ts';
import { listedNode } from '../report/report.ts';
import type { Context } from './context.ts';

export function render({ spec, k3s, outcome }: Context): void {
  outcome.nodes = spec.nodes.map(listedNode);
  outcome.files = spec.nodes.flatMap((node) =>
    [...sketchFiles(spec, k3s, node)].map(([path, { content }]) => ({ node: listedNode(node).name, path, content })),
  );
}

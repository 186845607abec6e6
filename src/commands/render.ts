import { partsOf } from '../cluster/platform/add-on.ts';
import { sketchPart } from '../cluster/platform/sketch.ts';
import { sketchFiles } from '../distributions/k3s/sketch.ts';
import { listedNode } from '../report/report.ts';
import type { Context } from './context.ts';
import { validate } from './validate.ts';

export function render(context: Context): void {
  const { spec, k3s, platform, run, outcome } = context;
  validate(context);
  outcome.files = [
    ...(spec.bare ? [] : spec.nodes).flatMap((node) =>
      [...sketchFiles(spec, k3s, node)].map(([path, { content }]) => ({ node: listedNode(node).name, path, content })),
    ),
    ...platform.addOns.flatMap((addOn) =>
      partsOf(addOn).map((part) => ({ node: addOn.name, ...sketchPart(part, run.redactor) })),
    ),
  ];
}

import { partsOf } from '../cluster/platform/add-on.ts';
import { renderPartOffline } from '../cluster/platform/offline-render.ts';
import type { NodeSpec } from '../cluster/spec.ts';
import { renderFilesOffline } from '../distributions/k3s/offline-render.ts';
import { renderPatchesOffline } from '../distributions/talos/offline-render.ts';
import { listedNode } from '../report/report.ts';
import type { Context } from './context.ts';
import { validate } from './validate.ts';

export function render(context: Context): void {
  const { spec, platform, run, outcome } = context;
  validate(context);
  outcome.files = [
    ...(spec.bare ? [] : spec.nodes).flatMap((node) =>
      sketchNode(context, node).map((file) => ({ node: listedNode(node).name, ...file })),
    ),
    ...platform.addOns.flatMap((addOn) =>
      partsOf(addOn).map((part) => ({ node: addOn.name, ...renderPartOffline(part, run.redactor) })),
    ),
  ];
}

function sketchNode({ spec, k3s, talos }: Context, node: NodeSpec): { path: string; content: string }[] {
  return talos
    ? renderPatchesOffline(spec, talos, node)
    : [...renderFilesOffline(spec, k3s, node)].map(([path, { content }]) => ({ path, content }));
}

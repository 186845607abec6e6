import { partsOf } from '../cluster/platform/add-on.ts';
import { renderPartOffline } from '../cluster/platform/offline-render.ts';
import type { NodeSpec } from '../cluster/spec.ts';
import { renderFilesOffline } from '../distributions/k3s/offline-render.ts';
import { renderPatchesOffline } from '../distributions/talos/offline-render.ts';
import { listedNode } from '../engine/reports.ts';
import type { Result } from '../engine/session.ts';
import type { CommandSession } from './session.ts';
import { validate } from './validate.ts';

export function render(session: CommandSession): Result {
  const { spec, platform, run, emit } = session;
  const ofNodes = (spec.bare ? [] : spec.nodes).flatMap((node) =>
    renderNode(session, node).map((file) => ({ node: listedNode(node).name, ...file })),
  );
  const ofAddOns = platform.addOns.flatMap((addOn) =>
    partsOf(addOn).map((part) => ({ node: addOn.name, ...renderPartOffline(part, run.redactor) })),
  );
  emit({ type: 'files', files: [...ofNodes, ...ofAddOns] });
  return validate(session);
}

function renderNode({ spec, k3s, talos }: CommandSession, node: NodeSpec): { path: string; content: string }[] {
  return talos
    ? renderPatchesOffline(spec, talos, node)
    : [...renderFilesOffline(spec, k3s, node)].map(([path, { content }]) => ({ path, content }));
}

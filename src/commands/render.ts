import { partsOf } from '../cluster/platform/add-on.ts';
import { renderPartOffline } from '../cluster/platform/offline-render.ts';
import { listedNode } from '../engine/reports.ts';
import type { Result } from '../engine/session.ts';
import { distributionOf } from '../settings/definitions.ts';
import type { CommandSession } from './session.ts';
import { validate } from './validate.ts';

export async function render(session: CommandSession): Promise<Result> {
  const { settings, spec, platform, run, emit } = session;
  const definition = distributionOf(settings);
  const ofNodes = await Promise.all(
    (spec.bare ? [] : spec.nodes).map(async (node) => {
      const files = await definition.render(session[definition.name], spec, node);
      return files.map((file) => ({ node: listedNode(node).name, ...file }));
    }),
  );
  const ofAddOns = platform.addOns.flatMap((addOn) =>
    partsOf(addOn).map((part) => ({ node: addOn.name, ...renderPartOffline(part, run.redactor) })),
  );
  emit({ type: 'files', files: [...ofNodes.flat(), ...ofAddOns] });
  return validate(session);
}

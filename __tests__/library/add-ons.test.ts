// What the Platform component is given to declare, before the cluster exists.
import { expect, test } from '@jest/globals';
import { runCommand } from '../../src/commands/run-command.ts';
import { resolveAddOns, withoutAddOns } from '../../src/library/add-ons.ts';
import { planPlatform } from '../../src/cluster/platform/plan.ts';
import { NO_PLATFORM } from '../../src/cluster/platform/survey.ts';
import type { CommandSession } from '../../src/commands/session.ts';
import type { Downloads } from '../../src/system/downloads/downloads.ts';
import { scratchFolder } from '../support/scratch.ts';

async function sessionFor(settings: object) {
  let session: CommandSession | undefined;
  const inputs = [{ name: 'command', text: 'validate', label: 'command' }];
  const all = { 'control-planes': '192.0.2.11', ...settings };
  const { errors } = await runCommand({
    invocation: { inputs, settings: all, problems: [], environment: {}, folder: scratchFolder() },
    around: async (opened) => ((session = opened), {}),
  });
  if (!session) throw new Error(JSON.stringify(errors));
  const downloads = { get: async () => ({ path: '/cache/chart.tgz' }) } as unknown as Downloads;
  return { ...session, downloads };
}

const object = (kind: string, name: string) => ({ apiVersion: 'v1', kind, metadata: { name } });

test('releases and Namespaces are protected, and other objects are not', async () => {
  const manifests = [object('Namespace', 'photos'), object('ConfigMap', 'colours')];
  const resolved = await resolveAddOns(await sessionFor({ longhorn: true, 'cert-manager': true, manifests }), false);
  // It must survive the way to the caller's process.
  const { addOns, charts, protectedParts } = structuredClone(resolved);
  const parts = addOns.flatMap((addOn) => addOn.parts);
  const isProtected = Object.fromEntries(parts.map(({ id, entry }) => [entry.reference.name, protectedParts.has(id)]));
  expect(isProtected).toMatchObject({ longhorn: true, photos: true, 'cert-manager': true, colours: false });
  expect([...charts.keys()]).toEqual(parts.filter(({ part }) => part.type === 'release').map(({ id }) => id));
});

test('after-up hooks are refused, since the component would not run them', async () => {
  const session = await sessionFor({ hooks: { 'after-up': 'true' } });
  await expect(resolveAddOns(session, false)).rejects.toThrow('is not run by the Platform component');
});

test('without its add-ons, the cluster still prepares the nodes for them, and removes none that up installed', async () => {
  const { spec, platform } = withoutAddOns(await sessionFor({ longhorn: true }));
  expect(spec.hostNeeds).not.toEqual([]);
  expect(planPlatform(platform, NO_PLATFORM)).toMatchObject({ addOns: [], refusals: [] });
  const inventory = [{ name: 'longhorn', keys: ['longhorn'], entries: [] }];
  expect(planPlatform(platform, { ...NO_PLATFORM, inventory }).refusals).toMatchObject([
    { subject: 'longhorn', message: expect.stringContaining('was installed by `up`') },
  ]);
});

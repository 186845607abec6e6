import { stringify } from 'yaml';
import { idOf } from '../../src/cluster/api/objects.ts';
import { isRelease, partsOf } from '../../src/cluster/platform/add-on.ts';
import { afterApplying } from '../../src/cluster/platform/next-inventory.ts';
import { planPlatform } from '../../src/cluster/platform/plan.ts';
import { NO_PLATFORM, type PlatformSurvey } from '../../src/cluster/platform/survey.ts';
import { derive } from '../../src/settings/derive.ts';
import type { Files } from '../support/scratch.ts';
import { settingsOf } from '../support/settings.ts';

export const NODES = { 'control-planes': ['192.0.2.11', '192.0.2.12', '192.0.2.13'], 'api-vip': '192.0.2.10' };
export const TOKEN = { env: 'TOKEN' };

export function written(settings: object, files: Files = {}) {
  return { file: stringify({ ...NODES, ...settings }), variables: { TOKEN: 'the-token' }, files };
}

export const derived = (settings: object, confirm: string[] = [], files: Files = {}) =>
  derive(settingsOf(written(settings, files)), confirm);

export const addOnFor = (settings: object, name: string) =>
  derived(settings).platform.addOns.filter((addOn) => addOn.name === name)[0];

export function partsFor(settings: object, name: string, files: Files = {}) {
  return derived(settings, [], files)
    .platform.addOns.filter((addOn) => addOn.name === name)
    .flatMap(partsOf);
}

export const valuesFor = (settings: object, name: string) => partsFor(settings, name).find(isRelease)?.values;

export function objectsFor(settings: object, name: string, files: Files = {}) {
  return partsFor(settings, name, files).flatMap((part) => (part.type === 'object' ? [part.object] : []));
}

/** What a survey finds after an `up` with these settings. */
export function installed(settings: object): PlatformSurvey {
  const { platform } = derived(settings);
  const { addOns } = planPlatform(platform, NO_PLATFORM);
  const releases = new Map(
    addOns.flatMap(({ parts }) =>
      parts
        .filter(({ part }) => isRelease(part))
        .map(
          ({ entry: { reference } }) => [idOf(reference), { ...reference, revision: 1, status: 'deployed' }] as const,
        ),
    ),
  );
  const working = platform.addOns.map(({ name }) => name);
  return { ...NO_PLATFORM, releases, inventory: afterApplying(platform, [], addOns, working, releases) };
}

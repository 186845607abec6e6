// While the API is down, k3s is started with its new configuration, and deletes what that disables before it can be listed.
import { lossOf } from '../plan/consent.ts';
import type { Loss } from '../plan/step.ts';
import type { Component } from '../spec.ts';
import { controlPlanesOf, holdsData, type Survey } from '../surveyed.ts';
import type { PlatformSpec } from './add-on.ts';

export function lossesWhileApiIsDown({ droppedStorage, disabledComponents }: PlatformSpec, survey: Survey): Loss[] {
  const controlPlanes = controlPlanesOf(survey).filter(holdsData);
  if (survey.live || controlPlanes.length === 0) return [];
  // One control plane that has it disabled already has deleted it for all.
  const isNewlyDisabled = (component: Component): boolean =>
    controlPlanes.every(({ differences }) => differences.some(({ disables }) => disables?.includes(component)));

  const storage = droppedStorage.map(({ name }) => ({ name, component: 'local-storage' as const }));
  return [...storage, ...disabledComponents].flatMap(({ name, component }) => {
    if (!component || !isNewlyDisabled(component)) return [];
    return lossOf('add-on', name, [
      `k3s's ${component} and whatever depends on it, which cannot be listed or backed up while the API is down.`,
      'To have both, first run `up` with it still turned on.',
    ]);
  });
}

import { z } from 'zod';
import type { KubeObject } from '../cluster/api/objects.ts';
import { FOUNDATIONS, type chartsKeys } from './charts.ts';
import { objects, type Kind, type SettingsOf } from './kind.ts';
import { traefikCrds, type TraefikSettings } from './traefik-crds.ts';

const text = z.string().min(1);
const kubeObject = z.looseObject({
  apiVersion: text,
  kind: text,
  metadata: z.looseObject({ name: text, namespace: text.optional() }),
});

/** By the time that this is checked, each path in the list has been replaced by the objects in its files. */
export const manifestsKeys = {
  manifests: z
    .array(kubeObject)
    .optional()
    .meta({
      opaque: true,
      shortForms: ['string', 'array'],
      description: 'Your own objects: YAML files, or folders of them. One that is no longer there is deleted.',
    }),
};

export const manifests: Kind<SettingsOf<typeof manifestsKeys & typeof chartsKeys> & TraefikSettings> = {
  define({ manifests: given = [], charts = [], ...settings }, surroundings) {
    if (given.length === 0) return [];
    const comesFirst = ({ kind }: KubeObject): boolean => kind === 'Namespace' || kind === 'CustomResourceDefinition';
    const all = given as KubeObject[];
    const stages = [objects(...all.filter(comesFirst)), objects(...all.filter((object) => !comesFirst(object)))];
    return [
      {
        name: 'manifests',
        keys: ['manifests'],
        after: [...FOUNDATIONS, 'flux', ...charts.map(({ name }) => name)],
        prerequisite: traefikCrds(settings, surroundings),
        stages,
      },
    ];
  },
};

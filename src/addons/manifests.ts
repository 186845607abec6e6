import { z } from 'zod';
import type { KubeObject } from '../cluster/api/objects.ts';
import type { AddOnDefinition } from '../definitions/add-on.ts';
import type { SettingsOf } from '../definitions/entry.ts';
import { INSTALLED_BEFORE, type ChartsSettings } from './charts.ts';
import { objects } from './parts.ts';
import { traefikCrds } from './traefik-crds.ts';

const text = z.string().min(1);
const kubeObject = z.looseObject({
  apiVersion: text,
  kind: text,
  metadata: z.looseObject({ name: text, namespace: text.optional() }),
});

/** Before this schema is applied, each path in the list is replaced by the objects in its files. */
const keys = {
  file: {
    manifests: z
      .array(kubeObject)
      .optional()
      .meta({
        opaque: true,
        shortForms: ['string', 'array'],
        description: 'Your own objects: YAML files, or folders of them. One that is no longer there is deleted.',
      }),
  },
};

export type OwnObjectSettings = SettingsOf<typeof keys> & ChartsSettings & { readonly flux?: object | null };

/** The user's own charts, manifests and Flux repository may bring anything, such as a StorageClass. */
export function bringsOwnObjects({ flux, charts = [], manifests = [] }: OwnObjectSettings): boolean {
  return Boolean(flux) || charts.length + manifests.length > 0;
}

export const manifests: AddOnDefinition<typeof keys, OwnObjectSettings> = {
  keys,
  define({ manifests: given = [], charts = [], ...settings }, cluster) {
    if (given.length === 0) return [];
    const comesFirst = ({ kind }: KubeObject): boolean => kind === 'Namespace' || kind === 'CustomResourceDefinition';
    const all = given as KubeObject[];
    const stages = [objects(...all.filter(comesFirst)), objects(...all.filter((object) => !comesFirst(object)))];
    return [
      {
        name: 'manifests',
        keys: ['manifests'],
        after: [...INSTALLED_BEFORE, 'flux', ...charts.map(({ name }) => name)],
        prerequisite: traefikCrds(settings, cluster),
        stages,
      },
    ];
  },
};

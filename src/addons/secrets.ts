import { z } from 'zod';
import { parseName } from '../cluster/value-parsers.ts';
import type { AddOnDefinition } from '../definitions/add-on.ts';
import type { SettingsOf } from '../definitions/entry.ts';
import { listOf, matching, parsed, secret, section } from '../system/fields.ts';
import { objects, secretObject } from './parts.ts';

const secretEntry = section({
  name: parsed(matching(/^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/, "a Secret's name")).describe("The Secret's name."),
  namespace: parsed(parseName).prefault('default').describe('Made if it is missing, and never removed.'),
  type: parsed(matching(/^\S+$/, "a Secret's type")).prefault('Opaque').describe("The Secret's type."),
  data: z.record(z.string().regex(/^[\w.-]+$/), secret).describe('Its keys, each with a reference to its value.'),
});

const keys = {
  file: {
    secrets: listOf(secretEntry, 200)
      .optional()
      .describe('Secrets to have in place before Flux, charts and manifests.'),
  },
};

export type SecretsSettings = SettingsOf<typeof keys>;

export const secrets: AddOnDefinition<typeof keys> = {
  keys,
  // A list of one Secret may be written without brackets, and its paths then have no index.
  isSecret: (path) => path.at(-2) === 'data' && /^secrets(\.\d+)?$/.test(path.slice(0, -2).join('.')),

  define({ secrets: given = [] }) {
    const stage = objects(...given.map(({ namespace, name, data, type }) => secretObject(namespace, name, data, type)));
    return given.length > 0 ? [{ name: 'secrets', keys: ['secrets'], stages: [stage] }] : [];
  },
};

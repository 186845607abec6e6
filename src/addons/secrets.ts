import { z } from 'zod';
import { parseName } from '../cluster/values.ts';
import { listOf, matching, parsed, secret, section } from '../system/fields.ts';
import { objects, secretObject, type Kind, type SettingsOf } from './kind.ts';

const one = section({
  name: parsed(matching(/^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/, "a Secret's name")).describe("The Secret's name."),
  namespace: parsed(parseName).prefault('default').describe('Made if it is missing, and never removed.'),
  type: parsed(matching(/^\S+$/, "a Secret's type")).prefault('Opaque').describe("The Secret's type."),
  data: z.record(z.string().regex(/^[\w.-]+$/), secret).describe('Its keys, each with a reference to its value.'),
});

export const secretsKeys = {
  secrets: listOf(one, 200).optional().describe('Secrets to have in place before Flux, charts and manifests.'),
};

export const secrets: Kind<SettingsOf<typeof secretsKeys>> = {
  define({ secrets: given = [] }) {
    const stage = objects(...given.map(({ namespace, name, data, type }) => secretObject(namespace, name, data, type)));
    return given.length > 0 ? [{ name: 'secrets', keys: ['secrets'], stages: [stage] }] : [];
  },
};

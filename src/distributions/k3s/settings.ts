// k3s's part of the settings schema.
import { z } from 'zod';
import type { Role } from '../../cluster/spec.ts';
import { itemsIn } from '../../definitions/node-config.ts';
import { isRecord, unique } from '../../system/collections.ts';
import { embedded, flag, optionalSecret, parsed, reporting, secret, section, switched } from '../../system/fields.ts';
import { andList, nearest } from '../../system/text.ts';
import { valueProblems } from './config-values.ts';
import {
  AGENT_KEYS,
  OWNED_KEYS,
  PACKAGED_COMPONENTS,
  SECRET_KEYS,
  SERVER_ONLY_KEYS,
  SHARED_SERVER_KEYS,
} from './keys.ts';
import { registries } from './registries.ts';
import { parseVersion, PINNED_VERSION } from './release.ts';
import { parseToken } from './tokens.ts';

const KNOWN_KEYS = [...AGENT_KEYS, ...SERVER_ONLY_KEYS];

const scalar = z.union([z.string(), z.number(), z.boolean()]);
const configValue = z.union([scalar, z.array(scalar)], { error: 'expected a value or a list of values' });

export type K3sConfig = Readonly<Record<string, z.infer<typeof configValue>>>;
type Scope = 'every node' | 'control planes' | 'one control plane' | 'workers';

/** k3s reads an unquoted yes or off as a boolean. Passed on as text, the value would be quoted, and k3s would refuse it. */
function withSwitches(config: unknown): unknown {
  if (!isRecord(config)) return config;
  return Object.fromEntries(
    Object.entries(config).map(([key, value]) => [key, SECRET_KEYS.includes(key) ? value : switched(value)]),
  );
}

const isJoined = (key: string): boolean => key.endsWith('-arg') || key === 'disable';

/** In k3s's drop-in files, a final + adds to a list. These lists are joined here anyway. */
const withoutPlus = (key: string): string => (key.endsWith('+') && isJoined(key.slice(0, -1)) ? key.slice(0, -1) : key);

function keyProblem(key: string, value: unknown, scope: Scope): string | undefined {
  const advice = OWNED_KEYS.get(key);
  if (advice) return `this tool owns that key: ${advice}`;
  if (key.endsWith('+')) return 'leave out the "+": lists from every level are joined anyway';
  if (scope === 'workers' && SERVER_ONLY_KEYS.includes(key)) return 'only control planes have that key';
  if (scope === 'one control plane' && SHARED_SERVER_KEYS.includes(key)) {
    return 'all control planes must agree on that key: set it under k3s.control-planes';
  }
  if (key === 'data-dir' && !/^(\/[\w@+-][\w@+.-]*){2,}$/.test(String(value))) {
    return 'expected a folder for k3s alone, such as /mnt/ssd/k3s, without spaces or a final slash';
  }
  return /^[a-z][a-z0-9-]*$/.test(key) ? undefined : "expected a key of k3s's config.yaml, without leading dashes";
}

function k3sConfig(scope: Scope): z.ZodType<K3sConfig> {
  return z.preprocess(
    (given, context) => withSwitches(embedded(given, context)),
    z
      .record(z.string(), configValue)
      .superRefine((config, context) => {
        for (const [given, value] of Object.entries(config)) {
          const key = withoutPlus(given);
          const problem = keyProblem(key, value, scope);
          for (const message of problem ? [problem] : valueProblems(key, [value].flat().map(String))) {
            context.addIssue({ code: 'custom', path: [given], message });
          }
        }
      })
      .overwrite((config) => {
        const hasPlus = Object.keys(config).some((key) => key !== withoutPlus(key));
        return hasPlus
          ? mergeConfigs(...Object.entries(config).map(([key, value]) => ({ [withoutPlus(key)]: value })))
          : config;
      }),
  );
}

export function* configWarnings(config: K3sConfig): Iterable<string> {
  // A newer k3s may have keys that this release does not know, so an unknown key is passed on.
  for (const key of Object.keys(config).filter((name) => !KNOWN_KEYS.includes(name))) {
    const guess = nearest(key, KNOWN_KEYS);
    yield `${key} is not a key of k3s that this release knows; it is passed on.${guess ? ` Did you mean ${guess}?` : ''}`;
  }
  // `disable` may also name a manifest of the user's, so k3s silently accepts a misspelt name.
  for (const name of itemsIn([config.disable].flat().join()).filter((one) => !PACKAGED_COMPONENTS.includes(one))) {
    const key = `disable-${name}`;
    const hint = KNOWN_KEYS.includes(key) ? `write ${key}: true` : `it has ${andList(PACKAGED_COMPONENTS)}`;
    yield `disable names ${name}, which is no packaged component of k3s; ${hint}.`;
  }
}

export const k3sSection = section({
  config: k3sConfig('every node')
    .prefault({})
    .describe("Keys of k3s's config.yaml for every node. Workers are not given the keys that only servers have."),
  'control-planes': k3sConfig('control planes').prefault({}).describe('The same, for control planes.'),
  workers: k3sConfig('workers').prefault({}).describe('The same, for workers.'),
  registries: registries.optional().meta({ opaque: true, description: "The content of k3s's registries.yaml." }),
  'air-gap': flag.prefault(false).describe("Also send k3s's image archive from the runner to each node."),
});

export const keys = {
  inputs: {
    'k3s-version': parsed(parseVersion)
      .optional()
      .describe(`The k3s release. Default: the one that the cluster runs; for a new cluster, ${PINNED_VERSION}.`),
  },
  credentials: {
    'k3s-token': optionalSecret(
      "The cluster's server token. Default: generated, and kept in state.",
      secret.transform(reporting(parseToken)),
    ),
  },
  file: { k3s: k3sSection.prefault({}).describe("k3s's own configuration.") },
  node: (role: Role) => ({
    k3s: k3sConfig(role === 'worker' ? 'workers' : 'one control plane')
      .prefault({})
      .describe("This node's own keys of k3s's config.yaml."),
  }),
};

export type K3sSettings = z.infer<typeof k3sSection>;

/** Merges levels of configuration, the most general first. Lists are joined; other values are replaced. */
export function mergeConfigs(...levels: readonly K3sConfig[]): K3sConfig {
  const merged: Record<string, K3sConfig[string]> = {};
  for (const [key, value] of levels.flatMap((level) => Object.entries(level))) {
    const earlier = merged[key];
    const isList = Array.isArray(value) || Array.isArray(earlier) || isJoined(key);
    merged[key] = isList ? unique([earlier ?? [], value].flat()) : value;
  }
  return merged;
}

// The schema of k3s's registries.yaml. k3s does not start on a value of the wrong type, and ignores unknown keys.
import { z } from 'zod';
import { isRecord } from '../../system/collections.ts';
import { embedded, switched, type Path } from '../../system/fields.ts';

const SECRET_KEYS = ['password', 'auth', 'identity_token'];

/** k3s reads a number or a boolean as text here. Values are kept as given, so that no node's file changes. */
const text = z.union([z.string(), z.number(), z.boolean()], { error: 'expected text' });

/** The message never quotes the value, which may be a password in the wrong place. */
function keys(shape: z.ZodRawShape, expected: string): z.ZodType {
  const error = ({ code }: { code: string }): string | undefined =>
    code === 'invalid_type' ? `expected ${expected}` : undefined;
  return z.strictObject(shape, { error }).nullish();
}

function byRegistry(entry: z.ZodType): z.ZodType {
  return z.record(z.string(), entry, { error: 'expected one key for each registry, such as docker.io' }).nullish();
}

/** k3s reads an endpoint without a scheme as https. */
function isEndpoint(given: string): boolean {
  const url = given.includes('://') ? given : `https://${given}`;
  return /^https?:\/\/\S+$/i.test(url) && URL.canParse(url);
}

const EXPECTED_URL = 'expected a URL such as https://registry.example.org';

const mirror = keys(
  {
    endpoint: z
      .array(z.string({ error: EXPECTED_URL }).refine(isEndpoint, EXPECTED_URL), { error: 'expected a list of URLs' })
      .nullish(),
    rewrite: z.record(z.string(), text.nullable(), { error: 'expected a replacement for each pattern' }).nullish(),
  },
  'the key endpoint, with the list of URLs under it',
);

const optionalText = text.nullish();

const login = keys(
  { username: optionalText, password: optionalText, auth: optionalText, identity_token: optionalText },
  'the keys username and password, or auth, or identity_token',
);

const tls = keys(
  {
    ca_file: optionalText,
    cert_file: optionalText,
    key_file: optionalText,
    insecure_skip_verify: z.preprocess(switched, z.boolean().nullish()).optional(),
  },
  'the keys ca_file, cert_file, key_file or insecure_skip_verify',
).refine(
  (given) => !isRecord(given) || Boolean(given.cert_file) === Boolean(given.key_file),
  'expected cert_file and key_file together',
);

export const registries = z.preprocess(
  embedded,
  z.strictObject({
    mirrors: byRegistry(mirror).optional(),
    configs: byRegistry(keys({ auth: login.optional(), tls: tls.optional() }, 'the key auth or tls')).optional(),
    auths: byRegistry(login).optional(),
  }),
);

/** A login is at configs.HOST.auth, or at the older auths.HOST. */
export function isRegistrySecret(path: Path): boolean {
  const isLogin = path.at(-2) === 'auth' || path.at(-3) === 'auths';
  return path.includes('registries') && isLogin && SECRET_KEYS.includes(String(path.at(-1)));
}

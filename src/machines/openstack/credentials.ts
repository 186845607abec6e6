// Finds credentials where OpenStack's own clients do: in clouds.yaml, secure.yaml and the OS_* variables.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parseDocument, visit } from 'yaml';
import { isRecord } from '../../system/collections.ts';
import { messageOf, refuse } from '../../system/errors.ts';
import { isOff, switched } from '../../system/fields.ts';
import { decodeText, orList } from '../../system/text.ts';
import { certificatesIn } from '../../system/tls.ts';

/** A cloud's keys, flat, as clouds.yaml spells them. */
type Profile = Readonly<Record<string, string | undefined>>;

export interface Credentials {
  /** Where the credentials were found, for messages. */
  readonly source: string;
  readonly authUrl: string;
  /** The body that Keystone takes. */
  readonly auth: object;
  readonly secret: string;
  readonly region: string | undefined;
  readonly interface: string;
  readonly tls: { readonly ca?: string; readonly rejectUnauthorized: boolean };
}

interface CredentialLookup {
  readonly cloud: string | undefined;
  readonly environment: NodeJS.ProcessEnv;
  /** These folders are searched before the usual ones. The first is the working directory. */
  readonly folders: readonly string[];
}

/** The only keys that variables may add to a named cloud. A stray variable must not choose another user or project. */
const KEYS_FROM_VARIABLES = ['password', 'application_credential_secret', 'region_name', 'interface', 'cacert'];

export function findCredentials(lookup: CredentialLookup): Credentials {
  const { environment, folders } = lookup;
  const variables = profileIn(environment, folders[0] ?? '');
  const cloud = lookup.cloud ?? variables.cloud;
  if (cloud === undefined) {
    if (variables.auth_url) return credentialsOf(variables, 'the OS_* variables');
    refuse('openstack', 'has no credentials. Name an entry of clouds.yaml in cloud or OS_CLOUD, or set OS_AUTH_URL.');
  }
  const { path, profile } = namedCloud(cloud, lookup);
  const fromVariables = Object.fromEntries(KEYS_FROM_VARIABLES.map((key) => [key, variables[key]]));
  return credentialsOf({ ...fromVariables, ...profile }, `${cloud} in ${path}`);
}

function profileIn(environment: NodeJS.ProcessEnv, folder: string): Profile {
  const variables = Object.entries(environment).filter(([name]) => name.startsWith('OS_'));
  return normalised(Object.fromEntries(variables.map(([name, value]) => [name.slice(3).toLowerCase(), value])), folder);
}

function normalised(keys: Readonly<Record<string, unknown>>, folder: string): Profile {
  const entries = Object.entries(keys).flatMap(([written, given]): [string, string][] => {
    const key = written.replaceAll('-', '_').replace(/^tenant_/, 'project_');
    const text = typeof given === 'string' ? given : '';
    const value = key === 'password' ? text.replace(/[\r\n]+$/, '') : text.trim();
    if (value === '') return [];
    return [[key, key === 'cacert' ? resolve(folder, value.replace(/^~(?=\/)/, homedir())) : value]];
  });
  return Object.fromEntries(entries);
}

function namedCloud(cloud: string, { environment, folders }: CredentialLookup): { path: string; profile: Profile } {
  const { XDG_CONFIG_HOME, OS_CLIENT_CONFIG_FILE, OS_CLIENT_SECURE_FILE } = environment;
  const configFolder = [XDG_CONFIG_HOME].find(Boolean) ?? join(environment.HOME ?? homedir(), '.config');
  const places = [...folders, join(configFolder, 'openstack'), '/etc/openstack'];
  const find = (name: string, given: string | undefined): string | undefined =>
    given
      ? resolve(folders[0] ?? '', given)
      : places.flatMap((place) => ['yaml', 'yml', 'json'].map((end) => join(place, `${name}.${end}`))).find(existsSync);

  const path =
    find('clouds', OS_CLIENT_CONFIG_FILE) ??
    refuse('openstack.cloud', `is ${cloud}, but there is no clouds.yaml in ${orList([...new Set(places)])}.`);
  const clouds = cloudsIn(path);
  if (!isRecord(clouds[cloud])) {
    refuse('openstack.cloud', `${path} has no cloud ${cloud}; it has ${orList(Object.keys(clouds)) || 'none'}.`);
  }
  const secure = find('secure', OS_CLIENT_SECURE_FILE);
  const flat = (entry: unknown, file: string): Profile =>
    isRecord(entry) ? normalised({ ...entry, ...(isRecord(entry.auth) && entry.auth) }, dirname(file)) : {};
  return { path, profile: { ...flat(clouds[cloud], path), ...(secure && flat(cloudsIn(secure)[cloud], secure)) } };
}

/** Every value is read as text, so that a password of digits keeps its zeros. */
function cloudsIn(path: string): Readonly<Record<string, unknown>> {
  try {
    const document = parseDocument(decodeText(readFileSync(path)), { schema: 'failsafe', merge: true });
    const [error] = document.errors;
    // The parser's own message quotes the line, which may hold the password.
    if (error) throw new Error(`line ${error.linePos?.[0].line ?? 1} is not valid YAML`);
    visit(document, {
      Alias(_key, alias) {
        if (!alias.resolve(document)) throw new Error('a value begins with "*"; put it in quotes');
      },
    });
    const content: unknown = document.toJS();
    return isRecord(content) && isRecord(content.clouds) ? content.clouds : {};
  } catch (error) {
    return refuse('openstack.cloud', `cannot read ${path}: ${messageOf(error)}.`);
  }
}

function credentialsOf(profile: Profile, source: string): Credentials {
  const need = (...keys: string[]): string =>
    keys.map((key) => profile[key]).find(Boolean) ?? refuse('openstack', `${orList(keys)} is missing from ${source}.`);
  const url = need('auth_url').replace(/\/+$/, '');
  if (!/^https?:\/\/[^@]+$/.test(url) || !URL.canParse(url)) {
    refuse('openstack', `auth_url in ${source} is not a URL such as https://cloud.example:5000/v3.`);
  }
  const isApplication = Boolean(profile.application_credential_id ?? profile.application_credential_name);
  const method = (profile.auth_type ?? (isApplication ? 'applicationcredential' : 'password')).replace(/^v3/, '');
  if (method !== 'password' && method !== 'applicationcredential') {
    refuse('openstack', `auth_type in ${source} is ${method}. Use a password or an application credential.`);
  }
  const secret = need(method === 'password' ? 'password' : 'application_credential_secret');
  const isInsecure = isOff(profile.verify) || switched(profile.insecure) === true;
  return {
    source,
    secret,
    region: profile.region_name,
    authUrl: /\/v3(\.\d+)?$/.test(url) ? url : `${url}/v3`,
    auth: authOf(profile, method, secret, need),
    interface: (profile.interface ?? profile.endpoint_type ?? 'public').replace(/URL$/, ''),
    tls: { ...(profile.cacert && { ca: authoritiesIn(profile.cacert) }), rejectUnauthorized: !isInsecure },
  };
}

function authOf(profile: Profile, method: string, secret: string, need: (...keys: string[]) => string): object {
  const named = (kind: 'user' | 'project', nameKey: string): object => {
    const id = profile[`${kind}_id`];
    if (id) return { id };
    const name = need(nameKey, `${kind}_id`);
    const [domainId, domainName] = ['id', 'name'].map((by) => profile[`${kind}_domain_${by}`]);
    const shared = profile.domain_name ? { name: profile.domain_name } : undefined;
    const fallback = shared ?? { id: profile.domain_id ?? profile.default_domain ?? 'default' };
    return { name, domain: domainId ? { id: domainId } : domainName ? { name: domainName } : fallback };
  };
  if (method === 'password') {
    return {
      identity: { methods: ['password'], password: { user: { ...named('user', 'username'), password: secret } } },
      scope: { project: named('project', 'project_name') },
    };
  }
  // An application credential has its own project, and Keystone refuses any other scope.
  const id = profile.application_credential_id;
  const which = id
    ? { id }
    : { name: need('application_credential_name', 'application_credential_id'), user: named('user', 'username') };
  return { identity: { methods: ['application_credential'], application_credential: { ...which, secret } } };
}

function authoritiesIn(path: string): string {
  try {
    const pem = decodeText(readFileSync(path));
    if (certificatesIn(pem).length === 0) throw new Error('it holds no certificate in PEM form');
    return pem;
  } catch (error) {
    return refuse('openstack', `cannot use the cacert ${path}: ${messageOf(error)}.`);
  }
}

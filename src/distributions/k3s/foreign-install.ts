// Reads the flags that k3s runs with on a host that another installer set up.
import type { FixedSettings, Foreign } from '../../cluster/distribution.ts';
import { API_PORT, type Role } from '../../cluster/spec.ts';
import { isTrue } from '../../definitions/node-config.ts';
import { isRecord, unique } from '../../system/collections.ts';
import { structured, switched } from '../../system/fields.ts';
import { OWNED_KEYS, SECRET_KEYS, words } from './keys.ts';
import * as paths from './paths.ts';
import type { Probe } from './probe.ts';
import type { NodeFiles } from './render.ts';

/** Each flag's values, as text. A switch has "true" or "false". */
type Flags = Readonly<Record<string, readonly string[]>>;

/** The short forms of flags, and the names of their variables. */
const ALIASES = Object.entries({
  token: ['t', 'cluster-secret'],
  server: ['s', 'url'],
  config: ['c', 'config-file'],
  'node-ip': ['i'],
  'data-dir': ['d'],
  'write-kubeconfig': ['o', 'kubeconfig-output'],
  'write-kubeconfig-mode': ['kubeconfig-mode'],
  'write-kubeconfig-group': ['kubeconfig-group'],
});
const COMMA_SEPARATED = ['disable', 'tls-san', 'node-ip', 'cluster-cidr', 'service-cidr'];
const REPEATABLE = /-arg$|^node-(label|taint|external-ip|\w+-dns)$|^cluster-dns$|^airgap-extra-registry$/;
const SECRETS = ['token', 'agent-token', ...SECRET_KEYS];

/** The keys of OWNED_KEYS that do not block an adoption, because this tool sets them from its own settings. */
const TAKEN_OVER = words(`
  token token-file agent-token agent-token-file server cluster-init node-name node-label node-taint node-ip
  flannel-iface tls-san cluster-cidr service-cidr`);

/** The keys of OWNED_KEYS that have no effect while they have these values. */
const DEFAULTS: Readonly<Record<string, string>> = {
  config: paths.CONFIG,
  'write-kubeconfig': paths.KUBECONFIG,
  'private-registry': paths.REGISTRIES,
  'https-listen-port': String(API_PORT),
};

// The installer copies every K3S_ variable of its shell, but only these stand for flags.
const VARIABLE_NAMES = String.raw`(?:AGENT_)?TOKEN(?:_FILE)? URL CLUSTER_(?:SECRET|INIT|RESET) NODE_NAME DATA_DIR
  CONFIG_FILE KUBECONFIG_(?:OUTPUT|MODE|GROUP) DATASTORE_(?:ENDPOINT|CAFILE|CERTFILE|KEYFILE) KINE_TLS DEBUG SELINUX
  RESOLV_CONF VPN_AUTH(?:_FILE)? SYSTEM_DEFAULT_REGISTRY (?:LB_SERVER|SUPERVISOR|APISERVER)_PORT APISERVER_BIND_ADDRESS`;
const VARIABLE = new RegExp(`^K3S_(${VARIABLE_NAMES.replace(/\s+/g, '|')})=(.*)\\n?`, 'gm');
const QUOTED = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/g;
const WORD = new RegExp(`(?:${QUOTED.source}|[^\\s'"\\\\])+`, 'g');

type Entry = readonly [name: string, value: string];

export function foreignOf({ files, readings }: Probe, role: Role): Foreign {
  const flags = liveFlags(files, role);
  const isInUse = (key: string): boolean => flags[key]?.some((value) => value !== (DEFAULTS[key] ?? 'false')) ?? false;
  const owned = [...OWNED_KEYS].filter(([key]) => isInUse(key) && !TAKEN_OVER.includes(key));
  const overridden = overriddenFlags(files, role);
  return {
    name: (flags['node-name']?.at(-1) ?? readings.hostName.trim()).toLowerCase(),
    obstacles: [
      ...owned.map(([key, advice]) => `it runs with ${key}, which this tool does not allow: ${advice}.`),
      ...overridden.map((key) => `both its unit and a file in ${paths.DROP_INS} set ${key}. Keep it in one place.`),
    ],
  };
}

export function fixedAsFound({ files, readings }: Probe, role: Role): FixedSettings {
  const flags = liveFlags(files, role);
  const backend = flags['flannel-backend']?.at(-1) ?? 'vxlan';
  const ofServers = {
    'pod-cidr': flags['cluster-cidr']?.join(',') ?? '10.42.0.0/16',
    'service-cidr': flags['service-cidr']?.join(',') ?? '10.43.0.0/16',
    ...(backend === 'none' ? { cni: 'none' } : { cni: 'flannel', 'flannel-backend': backend }),
    'secrets-encryption': String(isTrue(flags['secrets-encryption']?.at(-1) ?? '')),
  };
  const dataDir = (flags['data-dir']?.at(-1) ?? readings.dataDir).replace(/\/+$/, '');
  return { 'data-dir': dataDir, ...(role === 'control-plane' && ofServers) };
}

/** Every flag that k3s runs with. */
function liveFlags(files: NodeFiles, role: Role): Flags {
  return mergedFlags(files, role, [paths.CONFIG, ...dropIns(files)]);
}

/** The flags in the files that adoption replaces: the unit, its variables and config.yaml. config.yaml.d stays. */
export function replacedFlags(files: NodeFiles, role: Role): Flags {
  return mergedFlags(files, role, [paths.CONFIG]);
}

/** The unit's flags that a drop-in would override if they were moved to config.yaml. */
function overriddenFlags(files: NodeFiles, role: Role): string[] {
  const kept = flagsInFiles(files, dropIns(files));
  const isReplaced = (name: string): boolean =>
    dropIns(files).some((path) => fileEntries(files, path).some(([key]) => key === name));
  return Object.entries(flagsOf(unitEntries(files, role)))
    .filter(([name, values]) => isReplaced(name) && values.some((value) => !kept[name]?.includes(value)))
    .map(([name]) => name);
}

export function flagsIn(config: unknown): Flags {
  return flagsOf(configEntries(config));
}

/** Other variables, such as proxy settings, stay. */
export function withoutK3sVariables(environment: string): string {
  return environment.replace(VARIABLE, '');
}

const isScalar = (value: unknown): boolean => ['string', 'number', 'boolean'].includes(typeof value);
const textOf = (files: NodeFiles, path: string): string => files.get(path)?.content ?? '';

function dropIns(files: NodeFiles): string[] {
  return [...files.keys()].filter((path) => path.startsWith(`${paths.DROP_INS}/`) && path !== paths.JOIN).sort();
}

/** As in k3s, the unit's flags take precedence over the configuration files, and those over the variables. */
function mergedFlags(files: NodeFiles, role: Role, configs: readonly string[]): Flags {
  return {
    ...flagsOf(variableEntries(files, role)),
    ...flagsOf([...configEntries(flagsInFiles(files, configs)), ...unitEntries(files, role)]),
  };
}

/** A later file's key replaces an earlier one's, unless it ends in a plus. */
function flagsInFiles(files: NodeFiles, configs: readonly string[]): Flags {
  return configs.reduce<Flags>((earlier, path) => {
    const entries = fileEntries(files, path);
    return flagsOf([...configEntries(earlier).filter(([name]) => !entries.some(([key]) => key === name)), ...entries]);
  }, {});
}

function flagsOf(entries: readonly Entry[]): Flags {
  const flags = new Map<string, string[]>();
  for (const [given, value] of entries) {
    const name = fullName(given);
    const earlier = flags.get(name) ?? [];
    if (COMMA_SEPARATED.includes(name)) flags.set(name, unique([...earlier, ...(value.match(/[^\s,]+/g) ?? [])]));
    else if (REPEATABLE.test(name)) flags.set(name, unique([...earlier, value]));
    else flags.set(name, [name === 'node-name' ? value : String(switched(value))]);
  }
  return Object.fromEntries(flags);
}

function fullName(given: string): string {
  const name = given.replace(/\+$/, '');
  return ALIASES.find(([, aliases]) => aliases.includes(name))?.[0] ?? name;
}

function configEntries(config: unknown): Entry[] {
  return Object.entries(isRecord(config) ? config : {}).flatMap(([name, value]) =>
    [value].flat().flatMap((item: unknown): Entry[] => (isScalar(item) ? [[name, String(item)]] : [])),
  );
}

const fileEntries = (files: NodeFiles, path: string): Entry[] => configEntries(structured(textOf(files, path)));

function variableEntries(files: NodeFiles, role: Role): Entry[] {
  return [...textOf(files, paths.environmentOf(role)).matchAll(VARIABLE)]
    .map(([, name = '', value = '']): Entry => [name.toLowerCase().replaceAll('_', '-'), unquoted(value.trim())])
    .filter(([, value]) => value !== '');
}

function unitEntries(files: NodeFiles, role: Role): Entry[] {
  const command = /^ExecStart=(.*)$/m.exec(textOf(files, paths.unitOf(role)).replace(/\\\n/g, ' '))?.[1] ?? '';
  const args = (command.match(WORD) ?? []).map(unquoted);
  const entries: Entry[] = [];
  for (let word = args.shift(); word !== undefined; word = args.shift()) {
    const [, name, value] = /^--?([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (name === undefined) continue;
    // The value of --kubelet-arg, or a token, may itself look like a flag.
    const takesNext = name.endsWith('-arg') || SECRETS.includes(fullName(name)) || !args[0]?.startsWith('-');
    entries.push([name, value ?? (takesNext ? args.shift() : undefined) ?? 'true']);
  }
  return entries;
}

function unquoted(word: string): string {
  return word.replace(
    QUOTED,
    (_whole, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\(.)/g, '$1') ?? escaped ?? '',
  );
}

// What must be true of the settings before a node of another installer can be adopted as it is.
import { stringify } from 'yaml';
import type { Difference, FixedSettings, Foreign } from '../../cluster/distribution.ts';
import type { Role } from '../../cluster/spec.ts';
import type { Inspection } from './inspection.ts';
import { OWNED_KEYS, SECRET_KEYS } from './keys.ts';
import { dropInFlags, flagsIn, replacedFlags, withoutK3sVariables, type Flags } from './live-flags.ts';
import { environmentOf } from './paths.ts';
import type { Probe } from './probe.ts';
import type { NodeFiles } from './render.ts';

/** Owned keys that this tool has its own way of giving. */
const TAKEN_OVER = [
  ...['token', 'token-file', 'agent-token', 'agent-token-file', 'server', 'cluster-init', 'node-name', 'node-label'],
  ...['node-taint', 'node-ip', 'flannel-iface', 'tls-san', 'cluster-cidr', 'service-cidr'],
];

const allFlags = ({ files }: Probe, role: Role): Flags => ({ ...dropInFlags(files), ...replacedFlags(files, role) });

export function foreignOf(probe: Probe, role: Role): Foreign {
  const flags = allFlags(probe, role);
  const obstacles = [...OWNED_KEYS].filter(([key]) => key in flags && !TAKEN_OVER.includes(key));
  return {
    name: (flags['node-name']?.at(-1) ?? probe.readings.hostName.trim()).toLowerCase(),
    obstacles: obstacles.map(([key, advice]) => `it runs with ${key}, and under this tool ${advice}.`),
  };
}

export function fixedAsFound(probe: Probe, role: Role): FixedSettings {
  const flags = allFlags(probe, role);
  const backend = flags['flannel-backend']?.at(-1) ?? 'vxlan';
  const ofServers = {
    'pod-cidr': flags['cluster-cidr']?.join(',') ?? '10.42.0.0/16',
    'service-cidr': flags['service-cidr']?.join(',') ?? '10.43.0.0/16',
    ...(backend === 'none' ? { cni: 'none' } : { cni: 'flannel', 'flannel-backend': backend }),
    'secrets-encryption': flags['secrets-encryption']?.at(-1) ?? 'false',
  };
  return { 'data-dir': probe.readings.dataDir, ...(role === 'control-plane' && ofServers) };
}

/** `config` and `fixed` are what the node would be given. */
export function unstatedSettings(inspection: Inspection, config: unknown, fixed: FixedSettings): Difference[] {
  const { blueprint, files, network, installedAs: role = blueprint.node.role } = inspection;
  const live = replacedFlags(files, role);
  const wanted = flagsIn(config);
  const lacking = (key: string): string[] => live[key]?.filter((value) => !wanted[key]?.includes(value)) ?? [];

  // Any pod network but flannel looks the same to k3s.
  const found = Object.entries(inspection.fixed ?? {});
  const misfits = found.filter(
    ([key, value]) =>
      key in fixed && fixed[key] !== value && !(key === 'cni' && value === 'none' && fixed.cni !== 'flannel'),
  );
  const isOwnSetting = ([key]: readonly [string, unknown]): boolean =>
    ['pod-cidr', 'service-cidr', 'cni'].includes(key);
  const names = lacking('tls-san').filter((name) => !network.addresses.some(({ ip }) => ip === name));
  const passedOn = Object.keys(live)
    .filter((key) => !OWNED_KEYS.has(key) && !(key in fixed) && key !== 'flannel-backend' && lacking(key).length > 0)
    .map((key) => [key, shown(key, lacking(key))] as const);
  const k3sKeys = [...misfits.filter((entry) => !isOwnSetting(entry)), ...passedOn];

  const settings = {
    ...Object.fromEntries(misfits.filter(isOwnSetting)),
    ...(names.length > 0 && { 'api-names': [...blueprint.cluster.apiNames, ...names] }),
    ...(k3sKeys.length > 0 && {
      k3s: { [role === 'worker' ? 'workers' : 'control-planes']: Object.fromEntries(k3sKeys) },
    }),
  };
  const lines = [
    ...(Object.keys(settings).length > 0 ? [stringify(settings).trimEnd()] : []),
    ...lacking('node-ip').map((ip) => `# in this node's entry:\nnode-ip: ${ip}`),
    ...lacking('flannel-iface').map((name) => `# in this node's entry:\ninterface: ${name}`),
  ];
  return lines.length > 0 ? [{ what: lines.join('\n'), effect: 'unstated' }] : [];
}

function shown(key: string, values: readonly string[]): unknown {
  if (SECRET_KEYS.includes(key)) return { env: key.toUpperCase().replaceAll('-', '_') };
  const safe = values.map((value) => value.replace(/(secret|password|token)=.*/i, '$1=…'));
  if (safe.length > 1 || key === 'disable' || key.endsWith('-arg')) return safe;
  return safe[0] === 'true' ? true : safe[0];
}

/** The installer's variables would override the configuration, and hold a copy of the token. */
export function clearedEnvironment({ foreign, files, installedAs }: Inspection): NodeFiles {
  const path = foreign && installedAs ? environmentOf(installedAs) : '';
  const file = files.get(path);
  return new Map(file && [[path, { ...file, content: withoutK3sVariables(file.content) }]]);
}

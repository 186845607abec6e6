// Lists what the settings must add before a node of another installer can be adopted as it is.
import { stringify } from 'yaml';
import type { Difference, FixedSettings } from '../../cluster/distribution.ts';
import { canonical } from '../../system/address.ts';
import { switched } from '../../system/fields.ts';
import type { Inspection } from './inspection.ts';
import { OWNED_KEYS, SECRET_KEYS, SERVER_ONLY_KEYS } from './keys.ts';
import { flagsIn, replacedFlags, withoutK3sVariables } from './foreign-install.ts';
import { environmentOf } from './paths.ts';
import type { NodeFiles } from './render.ts';

/** The keys whose value belongs to one node. */
const PER_NODE = /^node-|(advertise|bind)-address$/;

/** `config` and `fixed` are what the node would be given. */
export function unstatedSettings(inspection: Inspection, config: unknown, fixed: FixedSettings): Difference[] {
  const { nodeSettings, files, network, installedAs: role = nodeSettings.node.role } = inspection;
  const live = replacedFlags(files, role);
  const wanted = flagsIn(config);
  // An agent ignores a server's keys, and the settings would refuse them for a worker.
  const isIgnored = (key: string): boolean => role === 'worker' && [...SERVER_ONLY_KEYS, 'tls-san'].includes(key);
  const lacking = (key: string): string[] =>
    (isIgnored(key) ? [] : (live[key] ?? []))
      .map((value) => (['tls-san', 'node-ip'].includes(key) ? canonical(value) : value))
      .filter((value) => !wanted[key]?.includes(value));

  const mismatches = mismatchesOf(inspection.fixed ?? {}, fixed);
  const isTopLevel = ([key]: [string, string]): boolean => ['pod-cidr', 'service-cidr', 'cni'].includes(key);
  const names = lacking('tls-san').filter((name) => !network.addresses.some(({ ip }) => ip === name));
  const passedOn = Object.keys(live)
    .filter((key) => !OWNED_KEYS.has(key) && !(key in fixed) && key !== 'flannel-backend' && lacking(key).length > 0)
    .map((key) => [key, withoutSecrets(key, lacking(key))] as const);
  const k3sKeys = [
    ...mismatches.filter((entry) => !isTopLevel(entry)),
    ...passedOn.filter(([key]) => !PER_NODE.test(key)),
  ];
  const nodeKeys = passedOn.filter(([key]) => PER_NODE.test(key));

  const settings = {
    ...Object.fromEntries(mismatches.filter(isTopLevel)),
    ...(names.length > 0 && { 'api-names': [...nodeSettings.cluster.apiNames, ...names] }),
    ...(k3sKeys.length > 0 && { k3s: { [`${role}s`]: Object.fromEntries(k3sKeys) } }),
  };
  const [[nodeIp], [link]] = [lacking('node-ip'), lacking('flannel-iface')];
  const entry = {
    ...(nodeIp && { 'node-ip': nodeIp }),
    ...(link && { interface: link }),
    ...(nodeKeys.length > 0 && { k3s: Object.fromEntries(nodeKeys) }),
  };
  const lines = [
    ...(Object.keys(settings).length > 0 ? [stringify(settings).trimEnd()] : []),
    ...(Object.keys(entry).length > 0 ? [`# in this node's entry:\n${stringify(entry).trimEnd()}`] : []),
  ];
  return lines.length > 0 ? [{ what: lines.join('\n'), effect: 'unstated' }] : [];
}

function mismatchesOf(found: FixedSettings, fixed: FixedSettings): [string, string][] {
  const given: FixedSettings = { ...('cni' in fixed && { 'flannel-backend': 'vxlan' }), ...fixed };
  // k3s's flags show only that flannel is off, and not which pod network replaces it.
  return Object.entries(found).filter(
    ([key, value]) =>
      key in given && given[key] !== value && !(key === 'cni' && value === 'none' && given.cni !== 'flannel'),
  );
}

function withoutSecrets(key: string, values: readonly string[]): unknown {
  if (SECRET_KEYS.includes(key)) return { env: key.toUpperCase().replaceAll('-', '_') };
  const safe = values.map((value) =>
    value.replace(/(secret|password|token)=.*/is, '$1=…').replace(/:\/\/.*@/s, '://…@'),
  );
  return safe.length > 1 || key === 'disable' || key.endsWith('-arg') ? safe : switched(safe[0]);
}

/** The installer's variables would override the configuration, and hold a copy of the token. */
export function clearedEnvironment({ foreign, files, installedAs }: Inspection): NodeFiles {
  const path = foreign && installedAs ? environmentOf(installedAs) : '';
  const file = files.get(path);
  return new Map(file && [[path, { ...file, content: withoutK3sVariables(file.content) }]]);
}

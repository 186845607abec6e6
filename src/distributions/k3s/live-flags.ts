// The flags that k3s runs with on a host that another installer set up.
import type { Role } from '../../cluster/spec.ts';
import { isRecord } from '../../system/collections.ts';
import { structured } from '../../system/fields.ts';
import * as paths from './paths.ts';
import type { NodeFiles } from './render.ts';

/** Each flag's values, as text. A switch has "true". */
export type Flags = Readonly<Record<string, readonly string[]>>;

const OTHER_NAMES: Readonly<Record<string, string>> = {
  ...{ t: 'token', s: 'server', i: 'node-ip', d: 'data-dir', o: 'write-kubeconfig', c: 'config' },
  ...{ url: 'server', 'kubeconfig-mode': 'write-kubeconfig-mode', 'kubeconfig-group': 'write-kubeconfig-group' },
  ...{ 'kubeconfig-output': 'write-kubeconfig', 'config-file': 'config' },
};
const COMMA_SEPARATED = ['disable', 'tls-san', 'node-ip', 'cluster-cidr', 'service-cidr'];
const VARIABLE = /^K3S_(\w+)=(.*)\n?/gm;

type Entry = readonly [name: string, value: string];

/** From the unit, its variables and config.yaml, which adoption replaces. */
export function replacedFlags(files: NodeFiles, role: Role): Flags {
  const textOf = (path: string): string => files.get(path)?.content ?? '';
  return {
    ...flagsOf(inVariables(textOf(paths.environmentOf(role)))),
    ...flagsIn(structured(textOf(paths.CONFIG))),
    ...flagsOf(inUnit(textOf(paths.unitOf(role)))),
  };
}

/** From config.yaml.d, which stays. */
export function dropInFlags(files: NodeFiles): Flags {
  const dropIns = [...files].filter(([path]) => path.startsWith(`${paths.DROP_INS}/`) && path !== paths.JOIN);
  return Object.assign({}, ...dropIns.map(([, { content }]) => flagsIn(structured(content)))) as Flags;
}

export function flagsIn(config: unknown): Flags {
  const entries = Object.entries(isRecord(config) ? config : {});
  return flagsOf(
    entries.flatMap(([name, value]) => [value].flat().map((item): Entry => [name.replace(/\+$/, ''), String(item)])),
  );
}

/** Proxy settings and the like stay. */
export function withoutK3sVariables(environment: string): string {
  return environment.replace(VARIABLE, '');
}

function flagsOf(entries: readonly Entry[]): Flags {
  const flags = new Map<string, string[]>();
  for (const [given, value] of entries) {
    const name = Object.hasOwn(OTHER_NAMES, given) ? (OTHER_NAMES[given] ?? given) : given;
    const values = COMMA_SEPARATED.includes(name) ? value.split(',').map((item) => item.trim()) : [value];
    flags.set(name, [...(flags.get(name) ?? []), ...values]);
  }
  return Object.fromEntries(flags);
}

function inVariables(environment: string): Entry[] {
  return [...environment.matchAll(VARIABLE)]
    .map(([, name = '', value = '']): Entry => [name.toLowerCase().replaceAll('_', '-'), unquoted(value)])
    .filter(([, value]) => value !== '');
}

function inUnit(unit: string): Entry[] {
  const command = /^ExecStart=(.*)$/m.exec(unit.replace(/\\\n/g, ' '))?.[1] ?? '';
  const words = (command.match(/(?:'[^']*'|"[^"]*"|[^\s'"])+/g) ?? []).map(unquoted);
  // The value of a flag such as --kubelet-arg may itself look like a flag.
  const isValue = (index: number): boolean =>
    /^--[\w-]+-arg$/.test(words[index - 1] ?? '') || !words[index]?.startsWith('-');
  return words.flatMap((word, index): Entry[] => {
    if (isValue(index)) return [];
    const [, name = '', value] = /^--?([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    return [[name, value ?? (isValue(index + 1) ? words[index + 1] : undefined) ?? 'true']];
  });
}

function unquoted(word: string): string {
  return word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2');
}

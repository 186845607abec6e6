import { existsSync, readdirSync } from 'node:fs';
import { parse } from 'yaml';
import { read } from '../../shared/files.ts';

export type Setting = [name: string, value: string];

function asText(value: unknown): string {
  return typeof value === 'string' ? value : value === null ? '' : JSON.stringify(value);
}

/** Reads the file and then its drop-ins: a later key replaces an earlier one, and `key+` adds to it. */
export function readConfigFile(chosen: string | undefined): Setting[] {
  const main = chosen ?? '/etc/rancher/k3s/config.yaml';
  const dropIns = (existsSync(`${main}.d`) ? readdirSync(`${main}.d`) : [])
    .filter((name) => /\.ya?ml$/i.test(name))
    .sort()
    .map((name) => `${main}.d/${name}`);
  const mustExist = chosen !== undefined && dropIns.length === 0;

  const values = new Map<string, unknown[]>();
  for (const file of mustExist || existsSync(main) ? [main, ...dropIns] : dropIns) {
    // k3s reads YAML 1.1, where `no` is false and 0644 is 420.
    const content: unknown = parse(read(file), { version: '1.1', uniqueKeys: false }) ?? {};
    if (typeof content !== 'object' || Array.isArray(content)) throw new Error(`yaml: ${file} is not a mapping`);
    for (const [key, value] of Object.entries(content as Record<string, unknown>)) {
      const name = key.replace(/\+$/, '');
      const earlier = name === key ? [] : (values.get(name) ?? []);
      values.set(name, earlier.concat(value));
    }
  }
  return [...values].flatMap(([name, list]) => list.map((value): Setting => [name, asText(value)]));
}

import { log, notImplemented } from '../../shared/log.ts';
import { readConfigFile, type Setting } from './config-file.ts';
import { findFlag, flagOfVariable, type Flag, type Role } from './flags.ts';

const onValues = ['1', 't', 'T', 'true', 'True', 'TRUE'];
const offValues = ['0', 'f', 'F', 'false', 'False', 'FALSE'];
const patternOfKind: Partial<Record<Flag['kind'], RegExp>> = {
  integer: /^[-+]?\d+$/,
  duration: /^[-+]?(0|((\d+\.?\d*|\.\d+)(ns|us|µs|ms|s|m|h))+)$/,
};

export class Options {
  readonly #settings: Setting[];

  constructor(settings: Setting[]) {
    this.#settings = settings;
  }

  list(name: string): string[] {
    return this.#settings.filter((setting) => setting[0] === name).map(([, value]) => value);
  }

  /** A list whose entries may also be separated by commas. */
  items(name: string): string[] {
    return this.list(name).flatMap((value) => value.split(/\s*,\s*/).filter(Boolean));
  }

  text(name: string): string | undefined {
    const value = this.list(name).at(-1);
    return value === '' ? undefined : value;
  }

  isOn(name: string): boolean {
    return onValues.includes(this.text(name) ?? '');
  }

  /** The flags as k3s shows them on the Node, without secrets. */
  redacted(): string[] {
    return this.#settings.flatMap(([name, value]) => [
      `--${name}`,
      /(token|s3-access-key|s3-secret-key)$/.test(name) ? '********' : value,
    ]);
  }
}

function requireFlag(role: Role, name: string): Flag {
  const flag = findFlag(role, name);
  if (!flag) throw new Error(`flag provided but not defined: -${name}`);
  return flag;
}

function fromCommandLine(role: Role, args: string[]): Setting[] {
  const settings: Setting[] = [];
  const rest = [...args];
  // Like any Go program, k3s stops reading flags at the first word that is not one.
  while (rest[0]?.startsWith('-')) {
    const [, name = '', inline] = /^--?([^=]*)(?:=(.*))?$/s.exec(rest.shift() ?? '') ?? [];
    const flag = requireFlag(role, name);
    const value = inline ?? (flag.kind === 'switch' ? 'true' : rest.shift());
    if (value === undefined) throw new Error(`flag needs an argument: -${name}`);
    settings.push([flag.name, value]);
  }
  return settings;
}

// A server skips a key that it does not know; an agent fails on it as an unknown flag.
function fromConfigFile(role: Role, file: string | undefined): Setting[] {
  return readConfigFile(file).flatMap(([name, value]): Setting[] => {
    if (role === 'agent' || findFlag(role, name)) return [[requireFlag(role, name).name, value]];
    log('warning', `Unknown flag --${name} found in config.yaml, skipping\n`);
    return [];
  });
}

function fromVariables(role: Role): Setting[] {
  return Object.entries(flagOfVariable).flatMap(([variable, name]): Setting[] => {
    const value = process.env[variable];
    return value && findFlag(role, name) ? [[name, value]] : [];
  });
}

function check(flag: Flag, value: string): void {
  if (flag.kind === 'switch' && ![...onValues, ...offValues].includes(value)) {
    throw new Error(`invalid boolean value "${value}" for -${flag.name}: parse error`);
  }
  if (patternOfKind[flag.kind]?.test(value) === false) {
    throw new Error(`invalid value "${value}" for flag -${flag.name}: parse error`);
  }
  const used = flag.kind === 'switch' ? onValues.includes(value) : value !== '';
  if (flag.support === 'missing' && used) throw notImplemented(`--${flag.name}`);
}

/** The command line overrides the file, which overrides the variables. Lists are concatenated. */
export function readOptions(role: Role, args: string[]): Options {
  const commandLine = fromCommandLine(role, args);
  const file = process.env.K3S_CONFIG_FILE ?? new Options(commandLine).text('config');
  const settings = [...fromVariables(role), ...fromConfigFile(role, file), ...commandLine];
  for (const [name, value] of settings) check(requireFlag(role, name), value);
  return new Options(settings);
}

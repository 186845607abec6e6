// Appends a made-up entry to each list of the registry, and changes nothing else of the product.
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, jest, test } from '@jest/globals';
import type { AddOnDefinition } from '../../src/definitions/add-on.ts';
import type { DistributionDefinition } from '../../src/definitions/distribution.ts';
import type { SettingsOf } from '../../src/definitions/entry.ts';
import type { MachineSourceDefinition } from '../../src/definitions/machine-source.ts';
import { objects, privilegedNamespace, secretObject } from '../../src/addons/parts.ts';
import { EMPTY_STATE, type State } from '../../src/engine/state.ts';
import * as registry from '../../src/registry.ts';
import { count, flag, issue, orOff, secret, section, verbatim } from '../../src/system/fields.ts';
import { openPool } from '../../src/system/ssh/access.ts';
import { printedBy } from '../support/printed.ts';
import { recordedRun } from '../support/run.ts';
import { scratchFolder, setVariables } from '../support/scratch.ts';

const greeterKeys = {
  inputs: { greeter: flag.optional().describe('true installs the greeter.') },
  file: { greeting: section({ replicas: count, password: orOff(secret, 'Protects it.') }).optional() },
};

const greeter: AddOnDefinition<typeof greeterKeys> = {
  keys: greeterKeys,
  switches: ['greeting.password'],
  isSecret: (path) => path.join('.') === 'greeting.password',
  *issues({ greeting }, { schedulable }) {
    if (greeting && greeting.replicas > schedulable) {
      yield issue(['greeting', 'replicas'], `expected at most ${schedulable}`);
    }
  },
  define({ greeter: isOn, greeting }, cluster) {
    const login = secretObject('greeter', 'login', { password: greeting?.password ?? '' });
    const stages = [privilegedNamespace(cluster, 'greeter'), objects(login)];
    return isOn ? [{ name: 'greeter', keys: ['greeter'], stages }] : [];
  },
};

const garageKeys = {
  credentials: { 'garage-token': secret.optional().meta({ secret: true }) },
  file: { garage: section({ slots: count }).optional() },
  node: () => ({ garage: section({ slot: count }).optional() }),
};
type GarageOptions = { token?: string; slots: number; machines: { key: string; slot: number }[] };

const garage: MachineSourceDefinition<'garage', typeof garageKeys, SettingsOf<typeof garageKeys>, GarageOptions> = {
  name: 'garage',
  title: 'the garage',
  keys: garageKeys,
  optionsOf({ garage: given, 'garage-token': token }, nodes) {
    const machines = nodes.flatMap(({ name = '', garage: own }) => (own ? [{ key: name, slot: own.slot }] : []));
    return given && { token, slots: given.slots, machines };
  },
  *issues({ slots }, nodes) {
    for (const { path, garage: own } of nodes) {
      if (own && own.slot > slots) yield issue([...path, 'garage'], 'has no such slot');
    }
  },
  open: async ({ token, machines }, { spec }) => ({
    survey: async () =>
      machines.map(({ key, slot }) => ({
        key,
        title: `slot ${slot} of ${spec.name}, seen with ${token}`,
        place: 'garage',
        owned: true,
        state: 'missing',
        differences: [],
      })),
    settle: async () => undefined,
    preflight: async () => [],
    perform: async () => undefined,
    leaseOf: async () => '192.0.2.99',
  }),
};

const tinyKeys = { file: { tiny: section({ domain: verbatim }).optional() } };

const tiny: DistributionDefinition<'tiny', typeof tinyKeys, SettingsOf<typeof tinyKeys>, { domain?: string }> = {
  name: 'tiny',
  title: 'Tiny',
  configKey: 'tiny',
  usesSsh: false,
  isOperatingSystem: false,
  needsSecretsToConnect: false,
  schedulesOnControlPlanes: true,
  enforcesPodSecurity: true,
  hasBuiltInIngress: false,
  hasBuiltInLocalPath: false,
  localApi: { port: 6443, isPreferredToVip: false },
  keys: tinyKeys,
  configOf: () => () => [],
  kubernetesVersion: () => undefined,
  localPathFolder: () => '/srv/volumes',
  issues: () => [],
  issuesIfUnused: (settings) => (settings.tiny ? [issue(['tiny'], 'needs distribution: tiny')] : []),
  optionsOf: (settings) => ({ domain: settings.tiny?.domain }),
  render: async ({ domain }, _spec, node) => [{ path: '/etc/tiny.conf', content: `${node.name}.${domain}\n` }],
  open: async ({ domain }) => ({
    distribution: {
      name: 'tiny',
      pinnedVersion: 'v1.36.0',
      chooseSecrets: () => ({ tinyKey: `key of ${domain}` }),
      observe: async () => ({ absence: { kind: 'silent', cause: 'it is made up' } }),
      conflictsWith: () => [],
    },
    hasKnownSecrets: false,
  }),
  ownsSecrets: (secrets) => 'tinyKey' in secrets,
};

jest.unstable_mockModule('../../src/registry.ts', () => ({
  ...registry,
  addOns: [...registry.addOns, greeter],
  distributions: [...registry.distributions, tiny],
  machineSources: [...registry.machineSources, garage],
}));
const { main } = await import('../../src/cli/main.ts');
const { connect } = await import('../../src/commands/connect.ts');
const { derive } = await import('../../src/settings/derive.ts');
const { ONE_NODE, problemsOf, settingsOf } = await import('../support/settings.ts');

const variables = { PASSWORD: 'open-sesame', HOMELAB_K8S_GARAGE_TOKEN: 'garage-key' };
const IN_GARAGE = 'control-planes: [{name: cp, address: dhcp, garage: {slot: 2}}]\n';
const GARAGE = `${IN_GARAGE}garage: {slots: 2}\n`;
const TINY = 'distribution: tiny\ntiny: {domain: home.arpa}\n';
const GREETING = 'greeting: {replicas: 1, password: {env: PASSWORD}}\n';

async function render(file: string, ...flags: string[]) {
  setVariables(variables);
  const cwd = jest.spyOn(process, 'cwd').mockReturnValue(scratchFolder({ 'cluster.yaml': file }));
  const { result, stdout } = await printedBy(() => main(['render', ...flags])).finally(() => cwd.mockRestore());
  expect(result).toBe(0);
  return stdout;
}

function connectTo(file: string, state: Partial<State> = {}, command = 'up') {
  const settings = settingsOf({ file, variables });
  const request = { command, nodes: [], folder: '.' };
  const configuration = { ...derive(settings), settings, request, run: recordedRun(), environment: {}, folder: '.' };
  return connect(configuration, { ...EMPTY_STATE, ...state }, openPool({ knownHosts: [], pins: {} }));
}

describe('a new add-on', () => {
  test('gets a flag, is rendered, and has its secret redacted', async () => {
    const output = await render(ONE_NODE + GREETING, '--greeter', 'true');
    expect(output).toContain('name: login');
    expect(output).not.toMatch(new RegExp(`open-sesame|${btoa('open-sesame')}`));
    expect(await render(ONE_NODE + GREETING)).not.toContain('name: login');
  });

  test('has its nested setting turned off by false', () => {
    const { platform } = derive(settingsOf({ file: `${ONE_NODE}greeting: {replicas: 1, password: false}` }));
    expect(platform.switches.get('greeting.password')).toBe(false);
  });
});

describe('a new machine source', () => {
  test('makes a node a machine, whose address is not known yet', () => {
    const { nodes } = derive(settingsOf({ file: GARAGE })).spec;
    expect(nodes).toMatchObject([{ machine: 'cp', leased: true, address: 'cp.invalid' }]);
  });

  test('is opened with its options', async () => {
    const { machineManager } = await connectTo(GARAGE + TINY);
    expect((await machineManager?.survey())?.get('cp')?.title).toBe('slot 2 of homelab, seen with garage-key');
  });

  test('is enough for distribution: none', () => {
    expect(problemsOf({ file: `${GARAGE}distribution: none` })).toEqual([]);
  });
});

describe('a new distribution', () => {
  test('renders its files, and add-ons follow its capabilities', async () => {
    const output = await render(`${GARAGE}${TINY}greeter: true\nlocal-path: true`);
    for (const text of ['cp.home.arpa', 'pod-security.kubernetes.io/enforce', '/srv/volumes']) {
      expect(output).toContain(text);
    }
  });

  test('is opened with its options', async () => {
    const { distribution } = await connectTo(ONE_NODE + TINY);
    expect(distribution.chooseSecrets(undefined)).toEqual({ tinyKey: 'key of home.arpa' });
  });
});

test.each([
  [`${ONE_NODE}greeter: maybe`, 'cluster.yaml:2: greeter: expected true or false, not "maybe"'],
  [`${ONE_NODE}greetr: true`, 'cluster.yaml:2: greetr: unknown key; did you mean greeter?'],
  [`${ONE_NODE}greeting: {replicas: 2}`, 'cluster.yaml:2: greeting.replicas: expected at most 1'],
  [`${ONE_NODE}greeting: {replicas: 1, password: a}`, 'greeting.password: a secret must not be written in the file'],
  [`${ONE_NODE}charts: [{name: greeter, chart: 'oci://a/b', version: 1.0.0}]`, 'greeter is the name of an add-on'],
  [IN_GARAGE, 'cluster.yaml:1: control-planes[0].garage: needs the section garage'],
  [`${IN_GARAGE}garage: {slots: 1}`, 'cluster.yaml:1: control-planes[0].garage: has no such slot'],
  [`${GARAGE}garage-token: a`, 'garage-token: a secret must not be written in the file'],
  [`${GARAGE}proxmox: {hosts: {pve: {url: 192.0.2.2, token: {env: PVE}}}}`, 'proxmox: cannot stand beside garage'],
  [`${ONE_NODE}distribution: none`, 'so it needs proxmox, openstack or garage'],
  [`${ONE_NODE}tiny: {domain: a}`, 'tiny: needs distribution: tiny'],
  [`${ONE_NODE}${TINY}k3s: {config: {debug: true}}`, 'k3s: has no effect on Tiny; use tiny'],
])('%j is refused', (file, message) => {
  expect(problemsOf({ file, variables: { PVE: 'a@pve!b=c' } })).toEqual([expect.stringContaining(message)]);
});

describe('settings that do not match the stored cluster', () => {
  const record = { id: 'a-cluster' };

  test.each([
    ['k3s', { token: 'a' }, TINY],
    ['talos', { bundle: 'a' }, ''],
    ['tiny', { tinyKey: 'a' }, ''],
  ])('are refused if it was made with %s', async (name, secrets, settings) => {
    await expect(connectTo(ONE_NODE + settings, { record, secrets })).rejects.toThrow(`made with, which is ${name}.`);
  });

  test('may destroy a cluster of another distribution only if all its nodes are VMs', async () => {
    const state = { record, secrets: { token: 'a' } };
    await expect(connectTo(GARAGE + TINY, state)).rejects.toThrow('which is k3s');
    await expect(connectTo(ONE_NODE + TINY, state, 'destroy')).rejects.toThrow('which is k3s');
    expect((await connectTo(GARAGE + TINY, state, 'destroy')).distribution.name).toBe('tiny');
  });

  test('are refused if they lack the source that made its network', async () => {
    const connection = connectTo(GARAGE + TINY, { infrastructure: { realm: 'the project lab' } });
    await expect(connection).rejects.toThrow('openstack: is absent, but homelab is in the project lab.');
  });
});

test('only the registry imports a distribution or a machine source', () => {
  const src = new URL('../../src/', import.meta.url);
  const importers = readdirSync(src, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.ts'))
    .filter((path) =>
      /\/(distributions|machines)\/[\w-]+\/[\w/-]+\.ts'/.test(readFileSync(new URL(path, src), 'utf8')),
    );
  expect(importers).toEqual(['registry.ts']);
});

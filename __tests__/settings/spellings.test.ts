import { describe, expect, test } from '@jest/globals';
import { invocationIn } from '../../src/action/invocation.ts';
import { parseArguments } from '../../src/cli/arguments.ts';
import { collectSettings, type Invocation } from '../../src/settings/collect.ts';
import { loadSettings } from '../../src/settings/load.ts';
import { variableOf } from '../../src/settings/schema.ts';
import { Redactor } from '../../src/system/redaction.ts';
import { scratchFolder } from '../support/scratch.ts';
import { ONE_NODE, problemsOf, settingsOf } from '../support/settings.ts';

type Inputs = Record<string, string>;

const mapped = (inputs: Inputs, change: (name: string, text: string) => [string, string]): Inputs =>
  Object.fromEntries(Object.entries(inputs).map((input) => change(...input)));

const CHANNELS: Record<string, (inputs: Inputs, folder: string) => Invocation | undefined> = {
  inputs: (inputs, folder) =>
    invocationIn(
      mapped(inputs, (name, text) => [`INPUT_${name.toUpperCase()}`, text]),
      folder,
    ),
  variables: (inputs, folder) =>
    parseArguments(
      [],
      mapped(inputs, (name, text) => [variableOf(name), text]),
      folder,
    )?.invocation,
  flags: ({ command, ...inputs }, folder) =>
    parseArguments([command, ...Object.entries(inputs).flatMap(([name, text]) => [`--${name}`, text])], {}, folder)
      ?.invocation,
};

function load(invocation: Invocation | undefined) {
  if (!invocation) throw new Error('expected settings, not help');
  const redactor = new Redactor();
  return loadSettings(collectSettings(invocation, redactor), new Map(), redactor);
}

const CASELESS: Inputs = {
  command: 'validate',
  'cluster-name': 'attic',
  'control-planes': 'cp1=192.0.2.11, cp2.home.example',
  workers: '[192.0.2.21, 192.0.2.22]',
  'api-vip': '192.0.2.10',
  distribution: 'k3s',
  'k3s-version': 'v1.36.5+k3s1',
  cni: 'cilium',
  longhorn: 'true',
  'cert-manager': 'yes',
  'load-balancer-pool': '192.0.2.50-192.0.2.99',
  'ingress-vip': '192.0.2.49',
  'ssh-jump': 'gate.home.example:2222',
  timeout: '5m',
  'fail-on-drift': 'off',
};
const CLEAN: Inputs = {
  ...CASELESS,
  'ssh-user': 'pi',
  'letsencrypt-email': 'me@example.org',
  nfs: 'nas:/Tank',
  mirror: 'https://mirror.example',
  'state-backend': 's3://state',
};

describe.each(Object.entries(CHANNELS))('%s', (_channel, give) => {
  test.each<[string, (text: string, name: string) => string]>([
    ['stray spaces', (text) => ` \t${text} \r\n`],
    ['double quotes', (text) => `"${text}"`],
    ['single quotes', (text) => ` '${text}' `],
    ['a comment', (text) => `${text} # as agreed, for now`],
    ['a trailing comma', (text) => `${text},`],
    ['a comma and a comment', (text) => `${text}, # as agreed`],
    ['quotes and a comment', (text) => `"${text}" # as agreed`],
    ['a comment on the line before', (text) => `# as agreed\n${text}\n`],
    [
      'capitals',
      (text, name) =>
        name in CASELESS ? text.toUpperCase() : text.replace(/^\w+:\/\//, (scheme) => scheme.toUpperCase()),
    ],
  ])('with %s mean the same', (_name, spell) => {
    const folder = scratchFolder();
    const spelt = mapped(CLEAN, (name, text) => [name, spell(text, name)]);
    expect(load(give(spelt, folder))).toEqual(load(give(CLEAN, folder)));
  });
});

test('an input that is commented out is not given, so it removes nothing', () => {
  expect(settingsOf({ file: ONE_NODE, inputs: { workers: '# [192.0.2.21]' } }).workers).toBeUndefined();
});

test.each([
  ['[{address: 192.0.2.21, address: 192.0.2.22}]', 'its line 1: the key address is repeated; keep one'],
  ['- address: 192.0.2.21\n\tuser: pi', 'its line 2: indented with a tab; YAML takes spaces only'],
])('a mistake in the YAML of an input is named: %j', (workers, message) => {
  expect(problemsOf({ file: ONE_NODE, inputs: { workers } })).toEqual([`input workers: ${message}`]);
});

test('a folder and a script keep their quotes, their "#" and their comma', () => {
  const script = '"$HOME/bin/tune" --for "k3s" # a, "b"';
  const file = `${ONE_NODE}mirror: "/mnt/disk #2,"\nhooks: {before-join: ${JSON.stringify(script)}}`;
  expect(settingsOf({ file })).toMatchObject({ mirror: '/mnt/disk #2,', hooks: { 'before-join': [{ run: script }] } });
});

describe.each(['\n', '\r\n', '\r', '\n\n'])('a secret that ends in %j', (end) => {
  const secret = '# "Pass", ';

  test('is the same from an input, a variable, a flag and a reference', () => {
    const folder = scratchFolder({ 'cluster.yaml': ONE_NODE, secret: secret + end });
    const referring = (to: string) => `${ONE_NODE}sudo-password: ${to}`;
    const all = [
      settingsOf({ file: ONE_NODE, inputs: { 'sudo-password': secret + end } }),
      settingsOf({ file: ONE_NODE, variables: { HOMELAB_K8S_SUDO_PASSWORD: secret + end } }),
      load(parseArguments(['validate', '--sudo-password-file', 'secret'], {}, folder)?.invocation),
      settingsOf({ file: referring('{env: IT}'), variables: { IT: secret + end } }),
      settingsOf({ file: referring('{file: it}'), files: { it: secret + end } }),
    ];
    expect(all.map((settings) => settings['sudo-password'])).toEqual(all.map(() => secret));
  });
});

describe.each(['8G', '8GB', '8Gi', '8 gib', '8192M'])('the size %s', (size) => {
  const same = (fileOf: (size: string) => string, variables = {}) =>
    expect(settingsOf({ file: fileOf(size), variables })).toEqual(settingsOf({ file: fileOf('8GiB'), variables }));

  test('is 8 GiB on Proxmox', () => {
    const proxmox = 'proxmox:\n  hosts: {pve: {url: 192.0.2.2}}';
    same((it) => `${ONE_NODE}${proxmox}\n  defaults: {memory: ${it}, disk: ${it}}`, {
      HOMELAB_K8S_PROXMOX_API_TOKEN: 'a@pve!b=1234-5678',
    });
  });

  test('is 8 GiB on OpenStack', () => {
    const openstack = 'openstack: {external-network: ext, allow-from: 198.51.100.0/24}';
    same((it) => `control-planes: [{name: cp, openstack: {flavor: a, image: b, volume: ${it}}}]\n${openstack}`);
  });

  test('is 8 GiB on Talos', () => {
    same((it) => `${ONE_NODE}distribution: talos\ntalos: {install-disk: {size: "> ${it}"}}`);
  });
});

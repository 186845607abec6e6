import { describe, expect, test } from '@jest/globals';
import { derive } from '../../src/settings/derive.ts';
import { collectFrom, ONE_NODE, problemsOf, settingsOf } from '../support/settings.ts';

describe('where a setting comes from', () => {
  const file = `${ONE_NODE}ssh-user: file\n`;
  const variables = { HOMELAB_K8S_SSH_USER: 'variable' };

  test.each([
    ['the default', { file: ONE_NODE }, 'ubuntu'],
    ['the file overrides the default', { file }, 'file'],
    ['a variable overrides the file', { file, variables }, 'variable'],
    ['an input overrides a variable', { file, variables, inputs: { 'ssh-user': 'input' } }, 'input'],
    ['an empty input is not given', { file, variables, inputs: { 'ssh-user': ' \n' } }, 'variable'],
    ['an empty variable is not given', { file, variables: { HOMELAB_K8S_SSH_USER: '' } }, 'file'],
    ['a key without a value is not given', { file: `${ONE_NODE}ssh-user:\n` }, 'ubuntu'],
  ])('%s', (_name, written, user) => {
    expect(settingsOf(written)['ssh-user']).toBe(user);
  });

  test('paths are relative to the file that holds them', () => {
    const files = { 'home/lab.yaml': `${ONE_NODE}mirror: downloads\nstate-backend: state\n` };
    expect(settingsOf({ files, inputs: { config: 'home/lab.yaml' } })).toMatchObject({
      mirror: expect.stringMatching(/^\/.*\/home\/downloads$/),
      'state-backend': expect.stringMatching(/^file:\/\/\/.*\/home\/state$/),
    });
  });

  test('a named file that is missing is the only problem reported', () => {
    expect(problemsOf({ inputs: { config: 'lab.yaml' } })).toEqual(['lab.yaml: there is no such file']);
  });

  test.each(['command: up', 'config: other.yaml'])('"%s" is refused in the file', (line) => {
    expect(problemsOf({ file: ONE_NODE + line })).toEqual([
      expect.stringMatching(/^cluster.yaml:2: .*belongs to one run/),
    ]);
  });

  test('a misspelt variable gets a warning', () => {
    const { findings } = collectFrom({ variables: { HOMELAB_K8S_WORKER: '192.0.2.21' } });
    expect(findings).toMatchObject([{ subject: 'HOMELAB_K8S_WORKER', message: expect.stringContaining('workers?') }]);
  });

  test.each([
    ['', ['workers', 'api-vip']],
    ['workers: []\napi-vip: false', []],
    ['workers: false\napi-vip: off', []],
  ])('a missing setting is distinguished from one that is turned off: %j', (lines, absent) => {
    const { spec } = derive(settingsOf({ file: ONE_NODE + lines }));
    expect(spec).toMatchObject({ absent, vip: undefined, nodes: [{ address: '192.0.2.11' }] });
  });

  test('inputs may have stray spaces, quotes and capitals', () => {
    const inputs = { 'cluster-name': ' "Attic" ', distribution: 'K3S\n', 'k3s-version': "'1.36.5'", timeout: '2 Min' };
    expect(settingsOf({ file: ONE_NODE, inputs })).toMatchObject({
      'cluster-name': 'attic',
      distribution: 'k3s',
      'k3s-version': 'v1.36.5+k3s1',
      timeout: 120_000,
    });
  });
});

describe('bad settings', () => {
  test('are all reported at once, each with its place and what was expected', () => {
    const file = 'control-planes:\n  - 192.0.2.11\n  - address: 192.0.2.12\n    prot: 22\nwokers: []\ncni: flanel\n';
    const written = {
      file,
      inputs: { 'api-vip': '192.0.2.300', ssh_user: 'pi' },
      variables: { HOMELAB_K8S_TIMEOUT: '10' },
    };
    expect(problemsOf(written).sort()).toEqual([
      'HOMELAB_K8S_TIMEOUT: expected a time from 1s to 24h with its unit, such as 90s or 10m, not "10"',
      'cluster.yaml:4: control-planes[1].prot: unknown key; did you mean port?',
      'cluster.yaml:5: wokers: unknown key; did you mean workers?',
      'cluster.yaml:6: cni: expected flannel, cilium or none, not "flanel"; did you mean flannel?',
      'input api-vip: expected an IP address, not "192.0.2.300"',
      'input ssh_user: unknown input; did you mean ssh-user?',
    ]);
  });

  test('no settings at all are reported as missing control planes', () => {
    expect(problemsOf({})).toEqual(['control-planes: is required']);
  });

  test('up asks for the passphrase', () => {
    expect(problemsOf({ file: ONE_NODE, inputs: { command: 'up' } })).toEqual([
      expect.stringMatching(/^state-passphrase: is required by up/),
    ]);
  });

  test.each([
    ['workers: 192.0.2.11', /workers\[0\]: the address 192.0.2.11 is listed twice/],
    ['workers: a=192.0.2.21, A=192.0.2.22', /workers\[1\]: the name a is listed twice/],
    ['workers: ["fd00::1", "FD00:0::1"]', /the address fd00::1 is listed twice/],
    ['api-vip: 192.0.2.11', /api-vip: 192.0.2.11 is a node's address/],
    ['pod-cidr: 192.0.0.0/16', /pod-cidr: 192.0.0.0\/16 holds 192.0.2.11/],
    ['pod-cidr: 10.42.1.0/16', /expected the start of its range, 10.42.0.0\/16/],
    ['pod-cidr: 10.1.0.0/16, 10.2.0.0/16', /pod-cidr: expected one range, or one of each family/],
    ['service-cidr: 10.42.8.0/24', /service-cidr: .* overlap/],
    ['pod-cidr: 10.42.0.0/16\nservice-cidr: fd00:43::/112', /the same address families/],
    ['pod-cidr: 10.42.0.0/16\napi-vip: fd00::10', /not of the family of the first pod-cidr/],
    ['ssh-jump: none', /ssh-jump.address: expected an IP address or a DNS name/],
  ])('%j is refused as inconsistent', (lines, problem) => {
    expect(problemsOf({ file: ONE_NODE + lines })).toContainEqual(expect.stringMatching(problem));
  });
});

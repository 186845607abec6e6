import { expect, test } from '@jest/globals';
import { mergeConfigs } from '../../src/distributions/k3s/settings.ts';
import { derive } from '../../src/settings/derive.ts';
import { ONE_NODE, problemsOf, settingsOf } from '../support/settings.ts';

test.each([
  ['config: {cluster-init: true}', /this tool owns that key: founding and joining/],
  ['config: {token: abc}', /this tool owns that key: use k3s-token$/],
  ['control-planes: {tls-san: [a]}', /use api-names/],
  ['workers: {node-label: [a=b]}', /use the node's labels/],
  ['workers: {disable: [traefik]}', /only control planes have that key/],
  ['config: {cluster-domain+: a}', /leave out the "\+"/],
  ['config: {--debug: true}', /without leading dashes/],
  ['config: {data-dir: /mnt}', /a folder for k3s alone/],
  ['config: {flannel-backend: none}', /use cni: cilium or cni: none/],
  ['config: {kubelet-arg: {max-pods: 200}}', /expected a value or a list/],
  ['registries: {mirror: {}}', /did you mean mirrors/],
])('k3s: {%s} is refused, with what to do instead', (text, problem) => {
  expect(problemsOf({ file: `${ONE_NODE}k3s: {${text}}` })).toEqual([expect.stringMatching(problem)]);
});

test('a key that all control planes must agree on is refused on one of them', () => {
  const file = 'control-planes: [{address: 192.0.2.11, k3s: {cluster-domain: home}}]';
  expect(problemsOf({ file })).toEqual([expect.stringContaining('set it under k3s.control-planes')]);
});

test('a key that this release does not know is passed on, with a warning', () => {
  const { k3s, findings } = derive(settingsOf({ file: `${ONE_NODE}k3s: {config: {kubelet-args: [a]}}` }));
  expect(k3s.settings.config).toEqual({ 'kubelet-args': ['a'] });
  expect(findings).toMatchObject([{ severity: 'warning', message: expect.stringContaining('mean kubelet-arg?') }]);
});

test("a node's lists add to the cluster's, and its other values replace them", () => {
  expect(mergeConfigs({ 'kubelet-arg': 'a=1', debug: true }, { 'kubelet-arg': 'b=2', debug: false })).toEqual({
    'kubelet-arg': ['a=1', 'b=2'],
    debug: false,
  });
});

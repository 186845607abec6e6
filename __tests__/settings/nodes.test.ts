import { expect, test } from '@jest/globals';
import { derive } from '../../src/settings/derive.ts';
import { ONE_NODE, problemsOf, settingsOf } from '../support/settings.ts';

const nodesOf = (text: string) => settingsOf({ inputs: { 'control-planes': text } })['control-planes'];

test.each([
  ['192.0.2.11', { address: ['192.0.2.11'], port: 22 }],
  ['CP1=pi@192.0.2.11:2222', { name: 'cp1', user: 'pi', address: ['192.0.2.11'], port: 2222 }],
  ['me@corp.example@Pi.Home.Example.', { user: 'me@corp.example', address: ['pi.home.example'] }],
  ['2001:DB8:0::11', { address: ['2001:db8::11'], port: 22 }],
  ['[2001:db8::11]', { address: ['2001:db8::11'], port: 22 }],
  ['[2001:db8::11]:2222', { address: ['2001:db8::11'], port: 2222 }],
  ['a=root@[2001:db8::11]:2222', { name: 'a', user: 'root', address: ['2001:db8::11'], port: 2222 }],
  ['[{name: 007, address: 192.0.2.11}]', { name: '007' }],
])('a node may be written %s', (text, node) => {
  expect(nodesOf(text)).toMatchObject([node]);
});

test.each([
  '192.0.2.11,2001:db8::12',
  ' 192.0.2.11 , 2001:db8::12, ',
  '192.0.2.11 [2001:db8::12]:22',
  '192.0.2.11 # attic, left\r\n# 192.0.2.99\r\n2001:db8::12\r\n',
  '"192.0.2.11, 2001:db8::12"',
  '["192.0.2.11", "2001:db8::12"]',
  '[192.0.2.11, 2001:db8::12,]',
  '- 192.0.2.11\n- address: 2001:db8::12\n',
  '# ours\r\n- 192.0.2.11\r\n- 2001:db8::12\r\n',
])('a list may be written %j', (text) => {
  expect(nodesOf(text).flatMap(({ address }) => address)).toEqual(['192.0.2.11', '2001:db8::12']);
});

test.each([
  ['010.0.0.1', /leading zero/],
  ['192.0.2', /expected an IP address/],
  ['192.0.2.11/24', /expected an IP address/],
  ['192.0.2.11:70000', /expected a port/],
  ['my_node=192.0.2.11', /expected a name/],
  ['-oProxyCommand@192.0.2.11', /expected a user name/],
  ['cp1=', /expected \[name=\]\[user@\]address/],
  ['[]', /at least one control plane/],
  [',', /at least one/],
])('the control plane %s is refused', (text, problem) => {
  expect(problemsOf({ inputs: { 'control-planes': text } })[0]).toMatch(problem);
});

test('a cluster of IPv6 addresses gets IPv6 ranges', () => {
  const { spec } = derive(settingsOf({ inputs: { 'control-planes': '2001:db8::11' } }));
  expect(spec).toMatchObject({ podCidrs: ['fd00:42::/56'], serviceCidrs: ['fd00:43::/112'] });
});

test.each([
  ['workers: 192.0.2.21', [{ key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' }]],
  ['workers: []', []],
])('control planes are tainted only if there are workers: %s', (line, taints) => {
  const { spec } = derive(settingsOf({ file: `${ONE_NODE}schedule-on-control-planes: no\n${line}` }));
  expect(spec.nodes[0].taints).toEqual(taints);
});

test.each([
  ['labels: {homelab-k8s/role: x}', /this tool owns the labels/],
  ['labels: {rack: top shelf}', /expected a label value/],
  ['taints: [gpu=yes]', /expected key\[=value\]:effect/],
  ['interface: {mac: 00-11}', /expected a MAC address/],
])('a node with %s is refused', (line, problem) => {
  const file = `control-planes:\n  - address: 192.0.2.11\n    ${line}\n`;
  expect(problemsOf({ file })).toEqual([expect.stringMatching(problem)]);
});

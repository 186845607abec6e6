import { expect, test } from '@jest/globals';
import { lossesWhileApiIsDown } from '../../src/cluster/platform/removals.ts';
import type { Survey } from '../../src/cluster/survey.ts';
import { compare } from '../../src/distributions/k3s/compare.ts';
import { assignment, bareHost, nodeSettingsFor, filesFor, RUNNING } from '../k3s/host.ts';
import { derived } from './platform.ts';

/** Each control plane was last configured with one of `before`. */
function lostAddOns(before: object[], settings: object, live?: object) {
  const nodes = before.map((earlier) => {
    const host = bareHost(nodeSettingsFor(settings), RUNNING, filesFor(nodeSettingsFor(earlier)));
    return { spec: { role: 'control-plane' }, facts: { holds: 'data' }, differences: compare(host, assignment) };
  });
  const survey = { nodes, live } as unknown as Survey;
  return lossesWhileApiIsDown(derived(settings).platform, survey).map(({ subject }) => subject);
}

test.each([
  [{ traefik: false }, ['ingress']],
  [{ k3s: { config: { disable: ['traefik'] } } }, ['ingress']],
  [{ 'local-path': false }, ['local-path']],
  [{ longhorn: true }, []],
])('while the API is down, newly setting %j needs consent for %j', (settings, names) => {
  expect(lostAddOns([{}, {}], settings)).toEqual(names);
});

test('no consent is needed if a control plane already has the components disabled', () => {
  const off = { traefik: false, 'local-path': false };
  expect(lostAddOns([off], { ...off, 'ingress-vip': false, 'load-balancer-pool': '192.0.2.50' })).toEqual([]);
  expect(lostAddOns([{}, off], off)).toEqual([]);
});

test('while the API is up, only what it lists counts as lost', () => {
  expect(lostAddOns([{}], { traefik: false }, {})).toEqual([]);
});

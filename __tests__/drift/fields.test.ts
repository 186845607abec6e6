import { describe, expect, test } from '@jest/globals';
import { addedFields, covers, differingFields, ownPart } from '../../src/cluster/platform/fields.ts';

const deployment = (spec: object, owners: Record<string, object> = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: {
    name: 'web',
    managedFields: Object.entries(owners).map(([manager, fieldsV1]) => ({ manager, fieldsV1 })),
  },
  spec,
});
const specOf = (object: object) => (object as { spec: object }).spec;

describe('fields that controllers own are not drift', () => {
  test.each(['kube-controller-manager', 'k3s', 'keda-operator'])('replicas that %s has scaled', (manager) => {
    const live = deployment({ replicas: 5, paused: false }, { [manager]: { 'f:spec': { 'f:replicas': {} } } });
    expect(specOf(ownPart(deployment({ replicas: 1, paused: false }), live))).toEqual({ paused: false });
  });

  test.each(['kubectl', 'kubectl-edit', 'node-fetch'])('but those that %s has scaled are', (manager) => {
    const live = deployment({ replicas: 5 }, { [manager]: { 'f:spec': { 'f:replicas': {} } } });
    expect(specOf(ownPart(deployment({ replicas: 1 }), live))).toEqual({ replicas: 1 });
  });

  test("and so is an edit of the backup job in Longhorn's UI", () => {
    const job = { apiVersion: 'longhorn.io/v1beta2', kind: 'RecurringJob' };
    const live = { ...deployment({ retain: 1 }, { 'longhorn-manager': { 'f:spec': { 'f:retain': {} } } }), ...job };
    expect(specOf(ownPart({ ...deployment({ retain: 7 }), ...job }, live))).toEqual({ retain: 7 });
  });

  test('a bundle that was injected into one item of a list, which keeps its name', () => {
    const owned = { 'f:spec': { 'f:hooks': { 'k:{"name":"a"}': { '.': {}, 'f:name': {}, 'f:bundle': {} } } } };
    const wanted = deployment({ hooks: ['a', 'b'].map((name) => ({ name, bundle: 'placeholder' })) });
    expect(specOf(ownPart(wanted, deployment({}, { 'cert-manager-cainjector': owned })))).toEqual({
      hooks: [{ name: 'a' }, { name: 'b', bundle: 'placeholder' }],
    });
  });
});

test("a chart's nulls and status ask for nothing, and the API's defaults are no difference", () => {
  const wanted = { ...deployment({ strategy: null, ports: [{ port: 80 }], resources: {} }), status: { replicas: 0 } };
  const live = deployment({ strategy: { type: 'Recreate' }, ports: [{ port: 80, protocol: 'TCP' }] });
  expect(covers(live, ownPart(wanted, live))).toBe(true);
  expect(covers(deployment({ ports: [{ port: 81 }] }), ownPart(wanted, live))).toBe(false);
});

test('differences are named by field and by the names of list items, whatever their order', () => {
  const one = deployment({ env: [{ name: 'A', value: 'secret' }, { name: 'B' }], args: ['a'] });
  const other = deployment({ env: [{ name: 'B' }, { name: 'A', value: 'other' }], args: ['a', 'b'] }, { helm: {} });
  expect(differingFields(one, other)).toEqual(['spec.env[A].value', 'spec.args']);
});

test('what kubectl edit has added is named; a restart or a label is not', () => {
  const edited = {
    'f:metadata': { 'f:labels': { 'f:mine': {} } },
    'f:spec': {
      'f:replicas': {},
      'f:nodeSelector': {},
      'f:env': { 'k:{"name":"A"}': { 'f:value': {} }, 'k:{"name":"B"}': { '.': {} } },
    },
  };
  const live = deployment({}, { 'kubectl-edit': edited, 'kubectl-rollout': { 'f:spec': { 'f:template': {} } } });
  const wanted = deployment({ replicas: 1, env: [{ name: 'A', value: '1' }] });
  expect(addedFields(wanted, live)).toEqual(['spec.nodeSelector', 'spec.env[B]']);
});

// A host key belongs to a machine, not to its address.
import { expect, test } from '@jest/globals';
import { MachineManager, type MachineRecords } from '../../src/cluster/machines/manager.ts';
import type { Machine, MachineSource } from '../../src/cluster/machines/source.ts';
import type { NodeSpec } from '../../src/cluster/spec.ts';
import type { Endpoint } from '../../src/system/address.ts';

const [HERE, THERE] = ['192.0.2.21', '192.0.2.22'];
const KNOWN = { identity: 'uuid', address: HERE, hostKey: 'old key', traits: {} };
const LEASED = { address: 'w1.invalid', leased: true };

/** Surveys and locates the machines as a run does, with "old key" pinned at HERE. */
async function surveyWith(records: MachineRecords, found: Partial<Machine>[], listed: Partial<NodeSpec> = {}) {
  const pins = new Map<string, string | undefined>([[HERE, 'old key']]);
  const source = { survey: async () => found.map((one) => ({ key: 'w1', owned: true, identity: 'uuid', ...one })) };
  const machineManager = new MachineManager(
    source as unknown as MachineSource,
    {
      pinOf: ({ address }) => pins.get(address),
      setPin: ({ address }, key) => pins.set(address, key),
      probePort: async () => false,
    },
    records,
  );
  const node = { address: HERE, port: 22, ...listed } as NodeSpec;
  const nodes = [...(await machineManager.survey()).values()].map((machine) => machineManager.locate(node, machine));
  return { pins, nodes, machineManager };
}

test.each([
  ['the same machine keeps its key', { w1: KNOWN }, {}, 'old key'],
  ['a machine that was replaced may have another key', { w1: KNOWN }, { identity: 'new', owned: false }, undefined],
  ['a machine whose host is down keeps its key', { w1: KNOWN }, { identity: undefined }, 'old key'],
  ['a plain host that is now listed as an existing VM keeps its key', {}, { owned: false }, 'old key'],
  ['a new VM does not inherit the key of its address', {}, {}, undefined],
])('%s', async (_, records, machine, key) => {
  expect((await surveyWith(records, [machine])).pins.get(HERE)).toBe(key);
});

test('a key follows its machine to a new lease', async () => {
  const { pins, machineManager } = await surveyWith({ w1: KNOWN }, [{ address: THERE }], LEASED);
  expect(pins.get(THERE)).toBe('old key');
  expect(machineManager.records.w1).toMatchObject({ address: THERE, hostKey: 'old key' });
});

test('a stopped machine whose lease has passed to another keeps its own key, and so does the other', async () => {
  const records = { w1: KNOWN, w2: { ...KNOWN, address: THERE, hostKey: 'key of w2' } };
  const { pins, machineManager } = await surveyWith(records, [{ key: 'w2', address: HERE }, { key: 'w1' }], LEASED);
  expect(pins.get(HERE)).toBe('key of w2');
  expect(machineManager.records).toMatchObject({ w1: { hostKey: 'old key' }, w2: { hostKey: 'key of w2' } });
});

test('while the guest agent is silent, the last lease is tried only with a key to check it by', async () => {
  expect((await surveyWith({ w1: KNOWN }, [{}], LEASED)).nodes).toMatchObject([{ address: HERE, leased: false }]);
  expect((await surveyWith({ w1: { ...KNOWN, hostKey: undefined } }, [{}], LEASED)).nodes).toMatchObject([LEASED]);
});

test("an address is taken by a Talos node whose firewall lets only Talos's port through", async () => {
  const probePort = async ({ address, port }: Endpoint) => address === HERE && port === 50000;
  const machineManager = new MachineManager(
    {} as MachineSource,
    { pinOf: () => undefined, setPin: () => {}, probePort, systemPort: 50000 },
    {},
  );
  expect(await machineManager.isTaken({ address: HERE, port: 22 })).toBe(true);
  expect(await machineManager.isTaken({ address: THERE, port: 22 })).toBe(false);
});

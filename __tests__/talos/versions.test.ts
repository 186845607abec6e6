import { expect, test } from '@jest/globals';
import { buildFor, configFor, type ObservedNode } from '../../src/distributions/talos/desired-state.ts';
import { EMPTY_SCHEMATIC } from '../../src/distributions/talos/image-factory.ts';
import { ConfigGenerator } from '../../src/distributions/talos/config-generator.ts';
import type { Configured } from '../../src/distributions/talos/inspection.ts';
import type { Talosctl } from '../../src/distributions/talos/talosctl.ts';
import { talosctl } from '../../src/system/downloads/tools.ts';
import { IMAGE, machine, renderingsOf } from './fixtures.ts';

/** Records which release of talosctl runs which command. */
function nodeThatBooted(version: string, settings: object, traits: object = {}) {
  const calls: string[] = [];
  const talosctlFor = (talos: string) => {
    const call = async ([command]: string[]) =>
      calls.push(`${talosctl({ platform: 'linux', arch: 'x64' }, talos).version} ${command}`) && '';
    return { call, text: call } as unknown as Talosctl;
  };
  const [{ nodeSettings, assignment, attachment }] = renderingsOf(settings);
  const subject = {
    nodeSettings,
    attachment: { chosen: attachment },
    inspection: machine({ image: { ...IMAGE, version }, ...traits }),
    generator: new ConfigGenerator(async (talos) => talosctlFor(talos), ''),
    factory: { schematicFor: async () => EMPTY_SCHEMATIC },
  } as unknown as ObservedNode;
  return { subject, assignment, calls };
}

test.each([
  ['v1.13.2', 'v1.13.9', '1.13'],
  ['v1.12.6', 'v1.13.9', '1.12'],
  ['v1.13.2', 'v1.12.11', '1.12'],
])(
  'on a node that has booted %s and should run %s, patches are read by talosctl %s',
  async (booted, wanted, series) => {
    const { subject, assignment, calls } = nodeThatBooted(booted, { 'talos-version': wanted });
    await configFor(subject, assignment, undefined);
    expect(calls.map((call) => call.replace(/\.\d+ /, ' '))).toEqual([
      '1.12 gen',
      `${series} machineconfig`,
      `${series} validate`,
    ]);
  },
);

test('talosctl runs once for the same configuration, and again for another', async () => {
  const { subject, assignment, calls } = nodeThatBooted('v1.12.6', {});
  await configFor(subject, assignment);
  await configFor(subject, assignment);
  expect(calls).toHaveLength(3);
  await configFor(subject, { ...assignment, name: 'other' });
  expect(calls[3]).toMatch(/machineconfig$/);
});

test("without talos-version, a member keeps its Talos and a new node gets the cluster's, whatever the default is", async () => {
  const member = nodeThatBooted('v1.12.6', {}, { systemDisk: '/dev/sda', configured: {} as Configured });
  const newcomer = nodeThatBooted('v1.12.9', {});
  const assignment = { ...member.assignment, fixed: { 'talos-version': 'v1.12.6' } };
  expect((await buildFor(member.subject, member.assignment)).version).toBe('v1.12.6');
  expect((await buildFor(newcomer.subject, assignment)).version).toBe('v1.12.6');
});

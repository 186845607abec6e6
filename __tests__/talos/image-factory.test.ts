import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { parse, stringify } from 'yaml';
import {
  diskImageOf,
  ImageFactory,
  installerOf,
  EMPTY_SCHEMATIC,
} from '../../src/distributions/talos/image-factory.ts';
import type { Image } from '../../src/distributions/talos/inspection.ts';
import { sha256 } from '../../src/system/text.ts';
import { listen } from '../support/loopback.ts';
import { recordedRun } from '../support/run.ts';
import { setVariables } from '../support/scratch.ts';
import { allNodeSettingsOf, IMAGE, PROXMOX } from './fixtures.ts';

const official = (...names: string[]) => names.map((name) => `siderolabs/${name}`);
const having = (...names: string[]) => ({ systemExtensions: { officialExtensions: official(...names) } });

const OFFERED = official('i915', 'iscsi-tools', 'qemu-guest-agent', 'util-linux-tools', 'zfs');
const PI = { overlay: { name: 'rpi_generic' }, customization: { extraKernelArgs: ['quiet'], ...having('zfs') } };
const PI_ID = 'b'.repeat(64);
const ON_PI: Image = { ...IMAGE, schematic: PI_ID, extensions: official('zfs') };

async function startFactory(...failures: number[]) {
  setVariables({});
  const stored = new Map([[PI_ID, stringify(PI)]]);
  const calls: string[] = [];
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      calls.push(request.method ?? '');
      const failure = failures.shift();
      if (failure) return response.writeHead(failure).end('out of order');
      if (request.method === 'POST') {
        stored.set(sha256(body), body);
        return response.writeHead(201).end(JSON.stringify({ id: sha256(body) }));
      }
      if (request.url === `/factory.talos.dev/version/${IMAGE.version}/extensions/official`) {
        return response.end(JSON.stringify(OFFERED.map((name) => ({ name }))));
      }
      const found = stored.get(request.url?.split('/').at(-1) ?? '');
      return response.writeHead(found ? 200 : 404).end(found ?? 'schematic not found');
    });
  });
  const { address, port } = await listen(server);
  const factory = new ImageFactory(recordedRun(), `http://${address}:${port}`);
  const idFor = (settings: object, running?: Image) =>
    factory.schematicFor(allNodeSettingsOf(settings)[1], running, IMAGE.version);
  const contentFor = async (settings: object, running?: Image) =>
    parse(stored.get(await idFor(settings, running)) ?? '');
  return { calls, idFor, contentFor };
}

test('a node that lacks nothing keeps its schematic, and the Factory is not asked', async () => {
  const { calls, idFor } = await startFactory();
  expect(await idFor({})).toBe(EMPTY_SCHEMATIC);
  expect(await idFor({}, ON_PI)).toBe(PI_ID);
  expect(await idFor({ talos: { extensions: ['zfs'] } }, ON_PI)).toBe(PI_ID);
  expect(await idFor({ talos: { schematic: PI_ID } }, IMAGE)).toBe(PI_ID);
  expect(calls).toEqual([]);
});

test("what Longhorn and Proxmox need is added to the user's extensions, and asked for once", async () => {
  const { calls, contentFor } = await startFactory();
  const workers = [{ name: 'w', count: 1, address: 'dhcp' }];
  const settings = { longhorn: true, proxmox: PROXMOX, workers, talos: { extensions: ['zfs'] } };
  const wanted = { customization: having('iscsi-tools', 'qemu-guest-agent', 'util-linux-tools', 'zfs') };
  expect([await contentFor(settings), await contentFor(settings), calls]).toEqual([wanted, wanted, ['POST', 'GET']]);
});

test.each<[string, object, Image]>([
  ['it runs', {}, ON_PI],
  ['is given by its ID', { schematic: PI_ID }, IMAGE],
  ['is written out', { schematic: PI }, IMAGE],
])(
  'a schematic that %s keeps its overlay, arguments and extensions as it gains more',
  async (_title, talos, running) => {
    const { contentFor } = await startFactory();
    const customization = { ...PI.customization, ...having('iscsi-tools', 'util-linux-tools', 'zfs') };
    expect(await contentFor({ longhorn: true, talos }, running)).toEqual({ ...PI, customization });
  },
);

test('extensions that are given take the place of those that a node has', async () => {
  const { contentFor } = await startFactory();
  const customization = { ...PI.customization, ...having('i915') };
  expect(await contentFor({ talos: { extensions: ['i915'] } }, ON_PI)).toEqual({ ...PI, customization });
});

test('an image that is not from the Factory keeps its extensions too', async () => {
  const { contentFor } = await startFactory();
  expect(await contentFor({}, { ...ON_PI, schematic: undefined })).toEqual({ customization: having('zfs') });
});

test.each([{ extensions: ['zfs', 'iscsi-tool'] }, { schematic: { customization: having('iscsi-tool') } }])(
  'the misspelt extension in %j is refused, with the name that was meant',
  async (talos) => {
    const { idFor } = await startFactory();
    await expect(idFor({ talos })).rejects.toThrow(
      /has no extension siderolabs\/iscsi-tool \(did you mean siderolabs\/iscsi-tools\?\)$/,
    );
  },
);

test("an extension's former name, which the Factory still builds, is accepted", async () => {
  const { contentFor } = await startFactory();
  expect(await contentFor({ talos: { extensions: ['i915-ucode'] } })).toEqual({ customization: having('i915-ucode') });
});

test('a server error from the Factory is retried, and a refusal is quoted', async () => {
  const { calls, contentFor, idFor } = await startFactory(503);
  expect(await contentFor({ talos: { extensions: ['zfs'] } })).toEqual({ customization: having('zfs') });
  await expect(idFor({ longhorn: true, talos: { schematic: 'c'.repeat(64) } })).rejects.toThrow(/404.*not found/);
  expect(calls).toEqual(['POST', 'POST', 'GET', 'GET']);
});

test.each([
  [false, ''],
  [true, '-secureboot'],
])('with Secure Boot %s, the installer and the disk image come from the same build', (secureBoot, variant) => {
  const build = { version: 'v1.12.6', platform: 'nocloud', secureBoot, schematic: PI_ID };
  expect(installerOf(build)).toBe(`factory.talos.dev/nocloud-installer${variant}/${PI_ID}:v1.12.6`);
  expect(diskImageOf(build)).toBe(`https://factory.talos.dev/image/${PI_ID}/v1.12.6/nocloud-amd64${variant}.qcow2`);
});

import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, jest, test } from '@jest/globals';
import { probeNode } from '../../src/distributions/talos/probe.ts';
import { MachineClient } from '../../src/distributions/talos/machine-client.ts';
import { NodeApi, type Identity } from '../../src/distributions/talos/node-api.ts';
import { Talosctl } from '../../src/distributions/talos/talosctl.ts';
import { recordedRun } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';

/** A shell script replaces talosctl. */
function talosctl(script: string) {
  const program = join(scratchFolder({ talosctl: `#!/bin/sh\n${script}` }), 'talosctl');
  chmodSync(program, 0o700);
  return new Talosctl(recordedRun(), program);
}

const IDENTITY = { talosconfig: '{}' } as Identity;
const nodeBehind = (script: string, address = '127.0.0.1') => new NodeApi(talosctl(script), address, IDENTITY);

test('a node that is listed by name is called by its address, which a worker knows as its own', async () => {
  expect(await nodeBehind('echo "$@"', 'localhost').text(['version'])).toMatch(/--nodes 127\.0\.0\.1$/m);
});

test.each(['remote error: tls: expired certificate', 'ssl/tls alert certificate expired'])(
  "a node whose clock is just behind the runner's, and says '%s', is asked again",
  async (message) => {
    const refusal = `echo "${message}" >&2; exit 1`;
    const node = nodeBehind(`test -e "$0.asked" || { : >"$0.asked"; ${refusal}; }; echo fine`);
    expect(await node.text(['version'])).toBe('fine\n');
  },
);

test("an error leaves out the diff that follows Talos's message", async () => {
  const node = nodeBehind(
    `printf 'rpc error: code = InvalidArgument desc = not now\\ndiff:\\n+ token: a\\n' >&2; exit 1`,
  );
  await expect(node.text(['apply-config'])).rejects.toThrow(/^InvalidArgument: not now$/);
});

const OTHER_AUTHORITY = 'unable to verify the first certificate';

test.each([
  [OTHER_AUTHORITY, 'tlsv13 alert certificate required', 'tlsv13 alert certificate required', 'locked-out'],
  [OTHER_AUTHORITY, 'write EPIPE', 'read ECONNRESET', 'locked-out'],
  ['self-signed certificate in certificate chain', 'read ECONNRESET', 'read ECONNRESET', 'locked-out'],
  [OTHER_AUTHORITY, 'write EPIPE', 'connect ECONNREFUSED', 'silent'],
  ['read ECONNRESET', 'read ECONNRESET', 'read ECONNRESET', 'silent'],
])(
  'a node that answers "%s" with a client certificate, and "%s" and "%s" without, is %s',
  async (authenticated, first, second, kind) => {
    const machine = new MachineClient(talosctl(''), IDENTITY, { name: 'cp', address: '127.0.0.1' });
    jest.spyOn(machine.api, 'list').mockRejectedValue(new Error(authenticated));
    jest.spyOn(machine, 'inMaintenance').mockRejectedValueOnce(new Error(first)).mockRejectedValue(new Error(second));
    expect(await probeNode(machine)).toMatchObject({ kind });
  },
);

import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { look } from '../../src/distributions/talos/look.ts';
import { Machine } from '../../src/distributions/talos/machine.ts';
import { NodeApi, Talosctl } from '../../src/distributions/talos/talosctl.ts';
import { recordedRun } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';

/** In talosctl's place stands a shell script. */
function talosctl(script: string) {
  const program = join(scratchFolder({ talosctl: `#!/bin/sh\n${script}` }), 'talosctl');
  chmodSync(program, 0o700);
  return new Talosctl(recordedRun(), program);
}

const nodeBehind = (script: string, address = '127.0.0.1') => new NodeApi(talosctl(script), address, '{}');

test('a node that is listed by name is called by its address, which a worker knows as its own', async () => {
  expect(await nodeBehind('echo "$@"', 'localhost').text(['version'])).toMatch(/--nodes 127\.0\.0\.1$/m);
});

test("a node whose clock is a moment behind the runner's is asked again", async () => {
  const refusal = 'echo "remote error: tls: expired certificate" >&2; exit 1';
  const node = nodeBehind(`test -e "$0.asked" || { : >"$0.asked"; ${refusal}; }; echo fine`);
  expect(await node.text(['version'])).toBe('fine\n');
});

test("an error leaves out the diff that follows Talos's complaint", async () => {
  const node = nodeBehind(
    `printf 'rpc error: code = InvalidArgument desc = not now\\ndiff:\\n+ token: a\\n' >&2; exit 1`,
  );
  await expect(node.text(['apply-config'])).rejects.toThrow(/^InvalidArgument: not now$/);
});

test('a table is read by its columns, though a cell is empty', async () => {
  const node = nodeBehind(`printf 'ID   HOSTNAME   PEER URLS\\nab              https://a\\n'`);
  expect(await node.table(['etcd', 'members'])).toEqual([{ ID: 'ab', HOSTNAME: '', 'PEER URLS': 'https://a' }]);
});

test.each([
  ['tls: certificate required', 'tls: certificate required', 'locked-out'],
  ['write: broken pipe', 'write: broken pipe', 'locked-out'],
  ['write: broken pipe', 'connect: connection refused', 'silent'],
])('a node of another authority that answers "%s" and then "%s" is %s', async (first, second, kind) => {
  const script = `case "$*" in
*--insecure*) test -e "$0.asked" && echo '${second}' || { : >"$0.asked"; echo '${first}'; } ;;
*) echo 'x509: certificate signed by unknown authority' ;;
esac >&2; exit 1`;
  const whereabouts = { subject: 'cp', address: '127.0.0.1', firstAddress: undefined };
  expect(await look(new Machine(recordedRun(), talosctl(script), '{}', whereabouts))).toMatchObject({ kind });
});

import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { NodeApi, Talosctl } from '../../src/distributions/talos/talosctl.ts';
import { recordedRun } from '../support/run.ts';
import { scratchFolder } from '../support/scratch.ts';

/** In talosctl's place stands a shell script. */
function nodeBehind(script: string, address = '127.0.0.1') {
  const program = join(scratchFolder({ talosctl: `#!/bin/sh\n${script}` }), 'talosctl');
  chmodSync(program, 0o700);
  return new NodeApi(new Talosctl(recordedRun(), program), address, '{}');
}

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

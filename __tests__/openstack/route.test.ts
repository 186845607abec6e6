import { expect, test } from '@jest/globals';
import { LockedOut } from '../../src/system/ssh/errors.ts';
import { hello, poolWith, startHost } from '../support/ssh-host.ts';

// A host forwards to its own loopback, so an address in this subnet answers only through one.
const [subnet, address] = ['127.0.1.0/24', '127.0.1.5'];

test('a node is reached through the admin host, and that through ssh-jump', async () => {
  const [jump, gateway, node] = await Promise.all([startHost(), startHost(), startHost()]);
  const pool = poolWith({ jump, route: { subnet, gateway, publicAddresses: {} } });
  expect(await hello(pool, { ...node, address })).toBe('hello');
  expect([jump.seen.forwarded, gateway.seen.forwarded]).toEqual([[gateway.port], [node.port]]);
});

test('what is outside the subnet, or has a floating IP, is reached directly', async () => {
  const [gateway, node] = await Promise.all([startHost(), startHost()]);
  const pool = poolWith({ route: { subnet, gateway, publicAddresses: { [address]: node.address } } });
  expect(await Promise.all([hello(pool, node), hello(pool, { ...node, address })])).toEqual(['hello', 'hello']);
  expect(gateway.seen.connections).toEqual([]);
});

test("without an admin host, the address is not tried on the runner's own network", async () => {
  const pool = poolWith({ route: { subnet: '127.0.0.0/24', gateway: undefined, publicAddresses: {} } });
  const bystander = await startHost();
  await expect(hello(pool, bystander)).rejects.toThrow('there is no way to 127.0.0.1');
  expect(bystander.seen.connections).toEqual([]);
});

test('an admin host that forbids forwarding is blamed, and not the node', async () => {
  const [gateway, node] = await Promise.all([startHost({ forwarding: false }), startHost()]);
  const greeting = hello(poolWith({ route: { subnet, gateway, publicAddresses: {} } }), { ...node, address });
  await expect(greeting).rejects.toThrow(LockedOut);
  await expect(greeting).rejects.toThrow(`127.0.0.1:${gateway.port} cannot be used`);
});

// Whether `up` repairs what is found among virtual machines, on the model of a cluster.
import { expect, test } from '@jest/globals';
import { VmWorld } from '../plan/model/hypervisor.ts';

async function driftOf(world: VmWorld) {
  const { report } = await world.command('drift');
  return report.findings.flatMap(({ repair, subject, message }) => (repair ? `${repair} ${subject}: ${message}` : []));
}

test('a stopped machine is started without consent, and does not hide that a removal needs it', async () => {
  const world = VmWorld.running();
  world.powerOff('w1');
  world.listVms('cp1', 'cp2', 'cp3', 'w1');
  expect(await driftOf(world)).toEqual(
    expect.arrayContaining(['up w1: the VM of w1 is stopped', 'consent w2: is in the cluster, and is not listed']),
  );
});

test('a machine that its source could not make is not promised, and the reason is given', async () => {
  const world = VmWorld.running();
  world.deleteVms('w1');
  world.obstacles.push({ subject: 'pve', message: 'has no room' });
  const found = await driftOf(world);
  expect(found).toContain('manual pve: has no room');
  expect(found.filter((line) => !line.startsWith('manual '))).toEqual([]);
});

test("a resize that must wait for etcd's quorum is not promised along with a change that need not", async () => {
  const world = VmWorld.running();
  // Its VM runs, and cannot be reached.
  Object.assign(world.hosts.cp1, { address: '192.0.2.250' });
  world.differInVm(['cp2'], 'live');
  world.differInVm(['cp2'], 'reboot');
  const repairs = (await driftOf(world)).filter((line) => line.includes(' cp2: ')).map((line) => line.split(' ')[0]);
  expect(repairs).toEqual(['up', 'manual']);
});

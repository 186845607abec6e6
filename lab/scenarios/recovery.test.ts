// `up` on a cluster whose services fail, are stopped, or have lost their data.
import { expect } from '@jest/globals';
import { etcdMembers, eventually, knownHostsLine, lab, on, onEach, startTimes, touches, VIP } from './support/lab.ts';
import { clusterId, expectExit, readyNodes, up } from './support/product.ts';
import { leaveCluster, NODES, SETTINGS, takeCluster, testOnCluster } from './support/shared-cluster.ts';
import { story } from './support/story.ts';

const DATA = '/var/lib/rancher/k3s';
const step = story();

testOnCluster('a configuration that the first control plane rejects is rolled back and goes no further', async () => {
  const others = NODES.slice(1);
  const [original, before] = await Promise.all([on('h1', 'cat /etc/rancher/k3s/config.yaml'), touches(others)]);
  const rejected = { ...SETTINGS, k3s: { config: { 'kubelet-arg': ['no-such-flag=1'] } } };
  const { steps, errors } = await expectExit(1, 'up', rejected);

  expect(steps).toEqual(['restart h1 (failed)', ...others.map((host) => `restart ${host} (skipped)`)]);
  expect(errors).toMatch(/^h1: restart failed: k3s keeps exiting[^]*no-such-flag[^]*old configuration was put back/);
  expect(await on('h1', 'cat /etc/rancher/k3s/config.yaml')).toBe(original);
  expect(await touches(others)).toEqual(before);
  await eventually(async () => expect((await expectExit(0, 'preview', SETTINGS)).steps).toEqual([]));
});

step('stopped services start together, and a control plane whose disk is not mounted is left alone', async () => {
  await takeCluster();
  const members = await etcdMembers('h2');
  await Promise.all([
    on('h1', `k3s-killall.sh && mv ${DATA} ${DATA}-unmounted`),
    onEach(['h2', 'h3', 'h4'], 'systemctl stop "k3s*"'),
  ]);
  const before = await touches(['h1']);

  const { steps, errors, report } = await expectExit(1, 'up', SETTINGS);
  expect(steps.toSorted()).toEqual(['start h2', 'start h3', 'start h4']);
  expect(errors).toMatch(/^h1: had joined the cluster, but its data is missing[^\n]*$/);
  expect(report.endpoint).toBe(`https://${VIP}:6443`);
  expect(await readyNodes()).toEqual(expect.arrayContaining(['h2', 'h3', 'h4']));
  expect(await etcdMembers('h2')).toEqual(members);
  expect(await touches(['h1'])).toEqual(before);
  await on('h1', `mv -T ${DATA}-unmounted ${DATA}`);
});

step('the uninstall scripts remove everything but mounted data', async () => {
  const share = `${DATA}/storage/share`;
  await on(
    'h4',
    `mkdir -p /root/share ${share} && echo precious >/root/share/file && mount --bind /root/share ${share}`,
  );
  await Promise.all([on('h1', 'k3s-uninstall.sh'), on('h4', 'k3s-agent-uninstall.sh')]);

  expect(await on('h4', `cat ${share}/file`)).toBe('precious');
  const leftovers = `ls -d /etc/rancher/k3s ${DATA} /usr/local/bin/*; pgrep -l containerd; ip -o address show to ${VIP}`;
  expect(await on('h1', `{ ${leftovers}; } 2>/dev/null`)).toBe('');
});

step("a host that shows another node's host key is refused as swapped", async () => {
  const keyOfH3 = await on('h3', 'tar -cC /etc/ssh ssh_host_ed25519_key ssh_host_ed25519_key.pub | base64');
  await on('h4', 'base64 -d | tar -xC /etc/ssh && systemctl restart ssh', keyOfH3);
  expect((await expectExit(3, 'up', SETTINGS)).errors).toMatch(
    /^h4: 10\.77\.0\.14 shows the host key of the node listed at 10\.77\.0\.13.*swapped/,
  );
});

step('the uninstalled founder and a reinstalled worker rejoin, once ssh-known-hosts has the new key', async () => {
  const [id, members, others] = await Promise.all([clusterId(), etcdMembers('h2'), startTimes(['h2', 'h3'])]);
  await lab(['wipe', 'h4']);
  expect((await expectExit(3, 'up', SETTINGS)).errors).toMatch(
    /^h4: 10\.77\.0\.14:22 shows the host key ssh-ed25519 SHA256:.*ssh-known-hosts/,
  );

  const { steps } = await up({ ...SETTINGS, 'ssh-known-hosts': await knownHostsLine('h4') });
  expect(steps.filter((one: string) => !one.startsWith('install'))).toEqual([
    'forget h1',
    'forget h4',
    'join h1',
    'join h4',
  ]);
  expect([await clusterId(), await readyNodes()]).toEqual([id, NODES]);
  expect(await etcdMembers('h2')).toEqual([expect.not.stringMatching(members[0]), members[1], members[2]]);
  expect(await startTimes(['h2', 'h3'])).toEqual(others);
  // The new key is pinned now.
  expect((await expectExit(0, 'preview', SETTINGS)).steps).toEqual([]);
  leaveCluster();
});

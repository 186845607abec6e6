import { expect } from '@jest/globals';
import {
  addressOf,
  CONTROL_PLANES,
  etcdMembers,
  HOSTS,
  knownHostsLine,
  lab,
  on,
  onEach,
  startTimes,
  touches,
} from './support/lab.ts';
import { clusterId, expectExit, onUsualCluster, readyNodes, up, usual } from './support/product.ts';

onUsualCluster('situation 17: services that are all stopped are started together', async () => {
  await onEach(HOSTS, 'systemctl stop "k3s*"');
  const { steps } = await up();
  expect(steps.toSorted()).toEqual(HOSTS.map((host) => `start ${host}`));
  expect(await readyNodes()).toEqual(HOSTS);
});

onUsualCluster(
  'situations 18, 19 and 20: with nodes off, the rest is done and no control plane is disturbed',
  async () => {
    await lab(['power-off', 'h1', 'h5']);
    const before = await startTimes(['h2', 'h3']);
    const { steps, errors, report } = await expectExit(1, 'up', {
      ...usual,
      k3s: { config: { 'kubelet-arg': ['max-pods=98'] } },
    });

    expect(steps).toEqual(['restart h4']);
    expect(errors).toMatch(
      /^h1: does not answer.*\nh5: does not answer.*\nh2: restart .* is put off.*\nh3: restart .* is put off[^\n]*$/,
    );
    expect(await startTimes(['h2', 'h3'])).toEqual(before);
    expect(report.endpoint).toBe('https://10.77.0.10:6443');
    expect(await readyNodes()).toEqual(expect.arrayContaining(['h2', 'h3', 'h4']));

    await lab(['power-off', 'h2']);
    expect((await expectExit(3, 'up')).errors).toMatch(
      /etcd has lost its quorum: only 1 of its 3 members can run.*`restore`/,
    );

    await lab(['power-on', 'h1', 'h2', 'h5']);
    await up();
    expect(await readyNodes()).toEqual(HOSTS);
  },
);

onUsualCluster('situation 21: the founder and a worker, uninstalled, rejoin the same cluster', async () => {
  const [id, members, others] = [await clusterId(), await etcdMembers('h2'), await startTimes(['h2', 'h3', 'h5'])];
  const share = '/var/lib/rancher/k3s/storage/share';
  await on(
    'h4',
    `mkdir -p /root/share ${share} && echo precious >/root/share/file && mount --bind /root/share ${share}`,
  );
  await Promise.all([on('h1', 'k3s-uninstall.sh'), on('h4', 'k3s-agent-uninstall.sh && rm -r /etc/rancher/node')]);

  expect(await on('h4', `cat ${share}/file && umount ${share}`)).toBe('precious');
  const leftovers =
    'ls -d /etc/rancher/k3s /var/lib/rancher/k3s /usr/local/bin/*; pgrep -l containerd; ip -o address show to 10.77.0.10';
  expect(await on('h1', `{ ${leftovers}; } 2>/dev/null`)).toBe('');

  const { steps } = await up();
  expect(steps.filter((step: string) => !step.startsWith('install'))).toEqual([
    'forget h1',
    'forget h4',
    'join h1',
    'join h4',
  ]);
  expect(await clusterId()).toBe(id);
  expect(await readyNodes()).toEqual(HOSTS);
  expect(await etcdMembers('h2')).toEqual([expect.not.stringMatching(members[0]), members[1], members[2]]);
  expect(await startTimes(['h2', 'h3', 'h5'])).toEqual(others);
});

onUsualCluster('situation 22: a new host key stops the run until ssh-known-hosts has it', async () => {
  await lab(['wipe', 'h5']);
  expect((await expectExit(3, 'up')).errors).toMatch(
    /^h5: 10\.77\.0\.15:22 shows the host key ssh-ed25519 SHA256:.*ssh-known-hosts/,
  );

  const { steps } = await up({ ...usual, 'ssh-known-hosts': await knownHostsLine('h5') });
  expect(steps).toEqual(['install h5', 'forget h5', 'join h5']);
  expect((await up()).steps).toEqual([]);
});

onUsualCluster('situation 42: a control plane whose disk is not mounted is left alone, with its member', async () => {
  const members = await etcdMembers('h2');
  await on('h1', 'k3s-killall.sh && mv /var/lib/rancher/k3s /var/lib/rancher/unmounted');
  const before = await touches(CONTROL_PLANES);

  const { steps, errors } = await expectExit(1, 'up');
  expect(steps).toEqual([]);
  expect(errors).toMatch(/^h1: had joined the cluster, but its data is missing[^\n]*$/);
  expect(await etcdMembers('h2')).toEqual(members);
  expect(await touches(CONTROL_PLANES)).toEqual(before);

  await on('h1', 'mv -T /var/lib/rancher/unmounted /var/lib/rancher/k3s');
  expect((await up()).steps).toEqual(['start h1']);
});

onUsualCluster('situation 48: swapped addresses are named, by host key and by marker', async () => {
  const named = { ...usual, workers: [`h5=${addressOf('h4')}`, `h4=${addressOf('h5')}`] };
  expect((await expectExit(3, 'up', named)).errors).toMatch(
    /h5: 10\.77\.0\.14 now shows the node h4, which is listed at 10\.77\.0\.15/,
  );

  const keyOfH4 = await on('h4', 'tar -cC /etc/ssh ssh_host_ed25519_key ssh_host_ed25519_key.pub | base64');
  await on('h5', 'cp -a /etc/ssh /root && base64 -d | tar -xC /etc/ssh && systemctl restart ssh', keyOfH4);
  const { errors } = await expectExit(3, 'up');
  await on('h5', 'cp -a /root/ssh /etc && systemctl restart ssh');
  expect(errors).toMatch(/^h5: 10\.77\.0\.15 shows the host key of the node listed at 10\.77\.0\.14.*swapped/);
});

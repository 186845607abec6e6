import { existsSync } from 'node:fs';
import { expect } from '@jest/globals';
import { addressOf, expectUntouched, HOSTS, lab, on, STATE, VIP } from './support/lab.ts';
import { expectExit, onEmptyHosts, usual } from './support/product.ts';

const fakeProgram = (host: string, name: string, script: string) =>
  on(host, `cat >/usr/local/bin/${name} && chmod +x /usr/local/bin/${name}`, `#!/bin/sh\n${script}\n`);

onEmptyHosts('situation 2: no cluster is founded while a control plane does not answer', async () => {
  await lab(['power-off', 'h3']);
  const { errors, log } = await expectExit(3, 'up', { ...usual, timeout: '15s' });

  expect(log).toMatch(/10\.77\.0\.13: does not answer .*waiting up to/);
  expect(errors).toMatch(/^10\.77\.0\.13: does not answer .* might hold a cluster/);
  await expectUntouched(['h1', 'h2', 'h4', 'h5']);
  expect(existsSync(`${STATE}/.pulumi/stacks`)).toBe(false);
});

onEmptyHosts('situation 8: every preflight failure of every host is listed before any change', async () => {
  await Promise.all([
    fakeProgram('h1', 'uname', '[ "$1" = -m ] && echo armv7l || /usr/bin/uname "$@"'),
    fakeProgram('h1', 'date', '/usr/bin/date -d "+1 hour" "$@"'),
    on('h2', 'mkdir /var/lib/rancher && mount -t tmpfs -o size=64m small /var/lib/rancher'),
    on('h2', 'systemd-run --quiet systemd-socket-activate --listen 6443 true'),
  ]);
  const workers = ['guest@10.77.0.14', 'careful@10.77.0.15', 'twin=fd77::13'];
  const { errors } = await expectExit(3, 'up', { ...usual, workers });

  expect(errors).toMatch(/h1: its architecture is armv7l/);
  expect(errors).toMatch(/h1: its clock is (59|60) min .* ahead/);
  expect(errors).toMatch(/h2: its disk has 0\.1 GiB free/);
  expect(errors).toMatch(/h2: port 6443 is in use by systemd-socket/);
  expect(errors).toMatch(/10\.77\.0\.14: sudo asks guest for a password/);
  expect(errors).toMatch(/10\.77\.0\.15: sudo asks careful for a password\. Give sudo-password/);
  expect(errors).toMatch(/10\.77\.0\.13 and fd77::13 have the same machine ID/);
  await expectUntouched(HOSTS);

  await on('h5', 'hostname H3.home.example');
  const second = await expectExit(
    3,
    'up',
    { 'control-planes': ['10.77.0.13'], workers: ['10.77.0.15', 'careful@10.77.0.14', 'nobody@10.77.0.12'] },
    { HOMELAB_K8S_SUDO_PASSWORD: 'not-the-password' },
  );
  expect(second.errors).toMatch(/h3: 10\.77\.0\.13 and 10\.77\.0\.15 have the same name/);
  expect(second.errors).toMatch(/sudo did not accept sudo-password for careful/);
  expect(second.errors).toMatch(/does not accept ssh-private-key for the user nobody/);
});

onEmptyHosts(
  'situation 9: a VIP that is taken or off the subnet, or a release that is not there, changes nothing',
  async () => {
    const three = { 'control-planes': usual['control-planes'] };
    expect((await expectExit(3, 'up', { ...three, 'api-vip': addressOf('h5') })).errors).toMatch(
      /another machine answers on it/,
    );

    await on('h2', `ip address add ${VIP}/24 dev eth0`);
    expect((await expectExit(3, 'up', { ...three, 'api-vip': VIP })).errors).toMatch(/is an address of h2/);

    const offSubnet = await expectExit(3, 'up', { 'control-planes': ['10.77.0.11'], 'api-vip': '10.78.0.10' });
    expect(offSubnet.errors).toMatch(/is not on the subnet of h1 \(10\.77\.0\.0\/24\)/);

    const missing = await expectExit(1, 'up', three, { HOMELAB_K8S_K3S_VERSION: '1.34.99' });
    expect(missing.errors).toMatch(/cannot get .*v1\.34\.99.*404/);
    await expectUntouched(HOSTS);
  },
);

// Hosts that cannot become nodes. The product changes none of them, so the tests share one set of empty hosts.
import { globSync } from 'node:fs';
import { beforeAll, expect, test } from '@jest/globals';
import { addressOf, CONTROL_PLANES, expectUntouched, HOSTS, on, STATE, useEmptyHosts } from './support/lab.ts';
import { expectExit } from './support/product.ts';

const fakeProgram = (host: string, name: string, script: string) =>
  on(host, `cat >/usr/local/bin/${name} && chmod +x /usr/local/bin/${name}`, `#!/bin/sh\n${script}\n`);

beforeAll(() => useEmptyHosts(HOSTS));

test('up lists every preflight failure of every host, changes none, and leaves no state', async () => {
  await Promise.all([
    fakeProgram('h1', 'uname', '[ "$1" = -m ] && echo armv7l || /usr/bin/uname "$@"'),
    fakeProgram('h1', 'date', '/usr/bin/date -d "+1 hour" "$@"'),
    on('h2', 'mkdir /var/lib/rancher && mount -t tmpfs -o size=64m small /var/lib/rancher'),
    on('h2', 'systemd-run --quiet systemd-socket-activate --listen 6443 true'),
    on('h5', 'ip address add 10.77.0.40/24 dev eth0'),
  ]);
  const { errors } = await expectExit(3, 'up', {
    'control-planes': CONTROL_PLANES.map(addressOf),
    workers: ['guest@10.77.0.14', 'careful@10.77.0.15', 'twin=fd77::13'],
    'api-vip': '10.77.0.40',
  });

  expect(errors).toMatch(/h1: its architecture is armv7l/);
  expect(errors).toMatch(/h1: its clock is (59|60) min .* ahead/);
  expect(errors).toMatch(/h2: its disk has 0\.1 GiB free/);
  expect(errors).toMatch(/h2: port 6443 is in use by systemd-socket/);
  expect(errors).toMatch(/10\.77\.0\.14: sudo asks guest for a password/);
  expect(errors).toMatch(/10\.77\.0\.15: sudo asks careful for a password\. Give sudo-password/);
  expect(errors).toMatch(/10\.77\.0\.13 and fd77::13 have the same machine ID/);
  expect(errors).toMatch(/api-vip: 10\.77\.0\.40 is taken: another machine answers on it/);
  await expectUntouched(HOSTS);
  expect(globSync(`${STATE}/.pulumi/stacks/*/*.json`)).toEqual([]);
});

test('a refused key or sudo password, a host name used twice and a VIP that a node has are each named', async () => {
  await Promise.all([on('h5', 'hostname H3.home.example'), on('h3', 'ip address add 10.77.0.41/24 dev eth0')]);
  const settings = {
    'control-planes': ['10.77.0.13'],
    workers: ['10.77.0.15', 'careful@10.77.0.14', 'nobody@10.77.0.12'],
    'api-vip': '10.77.0.41',
  };
  const { errors } = await expectExit(3, 'preview', settings, { HOMELAB_K8S_SUDO_PASSWORD: 'not-the-password' });

  expect(errors).toMatch(/h3: 10\.77\.0\.13 and 10\.77\.0\.15 have the same name/);
  expect(errors).toMatch(/sudo did not accept sudo-password for careful/);
  expect(errors).toMatch(/does not accept ssh-private-key for the user nobody/);
  expect(errors).toMatch(/api-vip: 10\.77\.0\.41 is an address of h3/);
});

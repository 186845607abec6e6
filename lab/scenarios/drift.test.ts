// Drift of the hosts and the cluster. The add-ons' drift is in add-ons.test.ts.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { expect } from '@jest/globals';
import { eventually, execute, on, onEach, startTimes, touches, VIP } from './support/lab.ts';
import { expectDrift, expectExit, expectNoDrift, kubectl, kubeObject, readyNodes, up } from './support/product.ts';
import { etcdctl, NODES, SERVER_FOLDER, SETTINGS, testOnCluster } from './support/shared-cluster.ts';

const CONFIG = '/etc/rancher/k3s/config.yaml';
const CERTIFICATE = `${SERVER_FOLDER}/tls/client-admin.crt`;
const routeToVip = (verb: 'add' | 'delete') => execute('ip', ['route', verb, 'unreachable', VIP]);

testOnCluster('drift names what up cannot repair', async () => {
  const backups = mkdtempSync(`${process.env.HOME}/backups-`);
  writeFileSync(`${backups}/homelab-20200101T030000Z.backup`, '');
  const [storage, dropIn] = ['/var/lib/rancher/k3s/storage', `${CONFIG}.d/99-mine.yaml`];
  const hostKey = '/etc/ssh/ssh_host_ed25519_key';
  await Promise.all([
    on('h2', `echo 'debug: true' >${dropIn}`),
    on(
      'h3',
      `mkdir -p ${storage} && mount -t tmpfs -o size=1m none ${storage} && head -c 950k /dev/zero >${storage}/big`,
    ),
    on(
      'h4',
      `cp -p ${hostKey} /root/key && yes | ssh-keygen -q -N '' -t ed25519 -f ${hostKey} && systemctl restart ssh`,
    ),
    kubectl('cordon h1'),
  ]);
  // etcd takes a new member only when the others have been connected for five seconds.
  const added = await eventually(() => etcdctl('member add stray --learner --peer-urls https://10.77.0.99:2380'));
  const [, stray] = /Member +(\w+) added/.exec(added) ?? [];
  await routeToVip('add');

  try {
    await expectDrift({ ...SETTINGS, backups: { to: backups } }, {}, [
      /^hosts manual h2: \S+99-mine.yaml is not from this tool/,
      /^time manual h3: the disk at \S+storage is 9\d% full/,
      /^hosts manual h4: \S+ shows the host key/,
      /^cluster manual h1: its Node is cordoned/,
      /^cluster manual etcd-\w+: is a member of etcd at 10.77.0.99 that no node explains/,
      /^cluster manual api-vip: the API does not answer on 10.77.0.10/,
      /^time manual backups: the newest, homelab-20200101T030000Z, is \d+ days old/,
    ]);
  } finally {
    await routeToVip('delete');
  }

  await Promise.all([
    etcdctl(`member remove ${stray}`),
    on('h2', `rm ${dropIn}`),
    on('h3', `umount ${storage}`),
    on('h4', `mv /root/key ${hostKey} && ssh-keygen -y -f ${hostKey} >${hostKey}.pub && systemctl restart ssh`),
  ]);
  expect((await expectExit(0, 'drift', { ...SETTINGS, 'fail-on-drift': false })).report.drift).toBe(true);
  await eventually(() => kubectl('uncordon h1'));
});

testOnCluster('drift and preview name edits by hand, and up repairs them with one restart at a time', async () => {
  const shortenCertificate = `cd ${SERVER_FOLDER}/tls &&
    openssl x509 -in ${CERTIFICATE} -CA client-ca.crt -CAkey client-ca.key -days 30 -out short && mv short ${CERTIFICATE}`;
  await Promise.all([
    on('h1', `rm /usr/local/bin/k3s-killall.sh && chmod 644 ${CONFIG} && systemctl disable --quiet k3s`),
    on('h2', `echo 'resolv-conf: /hush-hush' >>${CONFIG} && echo Nice=5 >>/etc/systemd/system/k3s.service`),
    on('h3', `cd /usr/local/bin && cp k3s edited && echo >>edited && mv edited k3s && ${shortenCertificate}`),
    // Only the running service shows this edit.
    on(
      'h4',
      `cp -p ${CONFIG} /root && echo 'kubelet-arg: [max-pods=99]' >>${CONFIG} && systemctl restart k3s-agent &&
       cp -p /root/config.yaml ${CONFIG}`,
    ),
  ]);
  await kubectl('label node h1 --overwrite rack=cellar theirs=kept');
  await kubectl('taint node h1 slow:PreferNoSchedule- theirs=kept:PreferNoSchedule');
  const podCapacity = async () => (await kubeObject('node/h4')).status.capacity.pods;
  await eventually(async () => expect([await podCapacity(), await readyNodes()]).toEqual(['99', NODES]));

  const before = await touches(NODES);
  const { json } = await expectDrift(SETTINGS, {}, [
    /^hosts up h1: the service is not enabled/,
    /^hosts up h1: k3s-killall.sh is missing/,
    /^hosts up h1: config.yaml /,
    /^hosts up h2: config.yaml differs in resolv-conf/,
    /^hosts up h2: k3s.service differs/,
    /^hosts up h3: k3s \S+ is not as released/,
    /^time up h3: a certificate expires in 29 days/,
    /^hosts up h4: the service still runs an older configuration/,
    /^cluster up h1: its label rack differs/,
    /^cluster up h1: its taint slow:PreferNoSchedule differs/,
  ]);
  expect(json).not.toContain('hush-hush');
  const previewed = await expectExit(0, 'preview', SETTINGS);
  expect(previewed.report.steps).toContainEqual(
    expect.objectContaining({ subject: 'h2', verb: 'restart', disturbs: 'control-plane' }),
  );
  expect(await touches(NODES)).toEqual(before);

  const steps = (await up(SETTINGS)).steps.toSorted();
  expect(steps).toEqual(['install h3', 'label h1', 'restart h2', 'restart h3', 'restart h4', 'update h1']);
  expect(previewed.steps.toSorted()).toEqual(steps);
  expect(await startTimes(['h1'])).toEqual({ h1: before.starts.h1 });

  // The hosts share one monotonic clock, so their times can be compared.
  const shown = await onEach(
    ['h2', 'h3', 'h4'],
    'systemctl show --value -p ActiveExitTimestampMonotonic,ActiveEnterTimestampMonotonic "k3s*" | sort -n',
  );
  const stopsAndStarts = Object.values(shown).join('\n').split('\n').map(Number);
  expect(stopsAndStarts).toHaveLength(6);
  expect(stopsAndStarts).toEqual(stopsAndStarts.toSorted((a, b) => a - b));

  const { metadata, spec } = await kubeObject('node/h1');
  expect(metadata.labels).toMatchObject({ rack: 'attic', theirs: 'kept' });
  expect(spec.taints.map(({ key }: { key: string }) => key)).toEqual(expect.arrayContaining(['slow', 'theirs']));
  expect(await on('h3', `openssl x509 -in ${CERTIFICATE} -checkend ${300 * 86400}`)).toContain('will not expire');
  await eventually(async () => expect(await podCapacity()).toBe('110'));
  await eventually(() => expectNoDrift(SETTINGS));
});

// Drift of hosts, of the cluster and through time. That of add-ons is in add-ons.test.ts, which has them all.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { expect } from '@jest/globals';
import protobuf from 'protobufjs';
import { addressOf, contentsOf, eventually, execute, on, STATE, touches, VIP } from './support/lab.ts';
import { expectDrift, expectExit, expectNoDrift, kubectl, onUsualCluster, up, usual } from './support/product.ts';

const TLS = '/var/lib/rancher/k3s/server/tls';
const ETCD_LOGIN = `--cacert ${TLS}/etcd/server-ca.crt --cert ${TLS}/etcd/client.crt --key ${TLS}/etcd/client.key`;
const etcdctl = (words: string) => on('h1', `/opt/lab/runtime/bin/etcdctl ${ETCD_LOGIN} ${words}`);
const unreachable = (verb: string, ...addresses: string[]) =>
  Promise.all(addresses.map((address) => execute('ip', ['route', verb, 'unreachable', address])));

/** etcdctl can only disarm one, so this is the gRPC call itself: action ACTIVATE, the member, and NOSPACE. */
function raiseNoSpaceAlarm(member: bigint) {
  const message = protobuf.Writer.create()
    .uint32(8)
    .uint32(1)
    .uint32(16)
    .uint64(String(member))
    .uint32(24)
    .uint32(1)
    .finish();
  const frame = Buffer.from([0, 0, 0, 0, message.length, ...message]).toString('base64');
  const curl = `curl -fsS --http2 ${ETCD_LOGIN} -H content-type:application/grpc --data-binary @- --output /dev/null`;
  return on('h1', `echo ${frame} | base64 -d | ${curl} https://127.0.0.1:2379/etcdserverpb.Maintenance/Alarm`);
}

onUsualCluster('drift reads an untouched cluster, writes nothing, and never calls blindness health', async () => {
  const before = [contentsOf(STATE), await touches()];
  const { findings } = await expectNoDrift();
  expect(findings).toMatch(/^state: only this runner's disk holds/m);
  expect([contentsOf(STATE), await touches()]).toEqual(before);

  const blind = [
    await expectExit(1, 'drift', usual, { HOMELAB_K8S_STATE_PASSPHRASE: 'another' }),
    await expectExit(1, 'drift', { 'control-planes': [`${addressOf('h1')}:2222`] }),
  ];
  expect(blind.map(({ report }) => report.drift)).toEqual([undefined, undefined]);
});

onUsualCluster('what was done by hand is named, up repairs it, and then there is no drift', async () => {
  const [h1, ...others] = usual['control-planes'];
  const marked = { address: h1, labels: { rack: 'attic' }, taints: ['slow:PreferNoSchedule'] };
  const settings = { ...usual, 'control-planes': [marked, ...others] };
  await up(settings);

  const older = `${process.env.HOMELAB_K8S_MIRROR}/github.com/k3s-io/k3s/releases/download/v1.33.4%2Bk3s1/k3s`;
  await Promise.all([
    on('h2', 'systemctl disable --quiet k3s; rm /usr/local/bin/k3s-killall.sh'),
    on(
      'h3',
      `cd /usr/local/bin && cp k3s new && echo >>new && mv new k3s && cd ${TLS} && ` +
        'openssl x509 -in client-admin.crt -CA client-ca.crt -CAkey client-ca.key -days 30 -out short && mv short client-admin.crt',
    ),
    on(
      'h4',
      `systemctl stop k3s-agent && curl -fsS -o /usr/local/bin/k3s ${older} && ` +
        "echo 'Nice=5' >>/etc/systemd/system/k3s-agent.service && echo 'resolv-conf: /hush-hush' >>/etc/rancher/k3s/config.yaml",
    ),
    on('h5', '/usr/local/bin/k3s-agent-uninstall.sh'),
  ]);
  await kubectl('delete node h4');
  await kubectl('label node h1 --overwrite rack=cellar');
  await kubectl('taint node h1 slow:PreferNoSchedule-');
  await kubectl(
    'patch node h5 --subresource status --patch {"status":{"conditions":[{"type":"Ready","status":"False"}]}}',
  );

  const { json } = await expectDrift(settings, {}, [
    /^hosts up h2: the service is not enabled/,
    /^hosts up h2: k3s-killall.sh is missing/,
    /^hosts up h3: k3s \S+ is not as released/,
    /^time up h3: a certificate expires in 29 days/,
    /^hosts up h4: its service is not running/,
    /^hosts up h4: config.yaml differs in resolv-conf/,
    /^hosts up h4: k3s-agent.service differs/,
    /^hosts up h5: was wiped/,
    /^cluster up h4: its Node is missing/,
    /^cluster up h5: its Node is NotReady/,
    /^cluster up h1: its label rack differs/,
    /^cluster up h1: its taint slow:PreferNoSchedule differs/,
    /^cluster up h4: runs v1.33.4\+k3s1, not v1.34.3\+k3s1/,
  ]);
  expect(json).not.toContain('hush-hush');

  await up(settings);
  await eventually(() => expectNoDrift(settings));
  await up();
});

onUsualCluster('what up cannot repair is named as such', async () => {
  const shelf = mkdtempSync(`${process.env.HOME}/backups-`);
  writeFileSync(`${shelf}/homelab-20200101T030000Z.backup`, '');
  const [storage, dropIn] = ['/var/lib/rancher/k3s/storage', '/etc/rancher/k3s/config.yaml.d/99-mine.yaml'];
  const hostKey = '/etc/ssh/ssh_host_ed25519_key';
  await Promise.all([
    on('h2', `echo 'debug: true' >${dropIn}`),
    on(
      'h3',
      `mkdir -p ${storage} && mount -t tmpfs -o size=1m none ${storage} && head -c 950k /dev/zero >${storage}/big`,
    ),
    on(
      'h4',
      `cp -p ${hostKey} /root/key && yes | ssh-keygen -q -N '' -t ed25519 -f ${hostKey} && systemctl reload ssh`,
    ),
    kubectl('cordon h1'),
  ]);
  const added = await etcdctl('member add stray --learner --peer-urls https://10.77.0.99:2380');
  const [, stray] = /Member +(\w+) added/.exec(added) ?? [];
  const [h1] = /^\w+(?=, started, h1)/m.exec(await etcdctl('member list')) ?? [];
  await unreachable('add', addressOf('h5'), VIP);
  await raiseNoSpaceAlarm(BigInt(`0x${h1}`));

  try {
    await expectDrift({ ...usual, backups: { to: shelf } }, {}, [
      /^hosts manual h2: \S+99-mine.yaml is not from this tool/,
      /^time manual h3: the disk at \S+storage is 9\d% full/,
      /^hosts manual h4: \S+ shows the host key/,
      /^hosts manual h5: does not answer/,
      /^cluster manual h1: its Node is cordoned/,
      /^cluster manual etcd-\w+: is a member of etcd at 10.77.0.99 that no node explains/,
      /^cluster manual h1: etcd has raised the alarm NOSPACE/,
      /^cluster manual api-vip: the API does not answer on 10.77.0.10/,
      /^time manual backups: the newest, homelab-20200101T030000Z, is \d+ days old/,
    ]);
  } finally {
    await etcdctl('alarm disarm');
    await unreachable('delete', addressOf('h5'), VIP);
  }

  await Promise.all([
    etcdctl(`member remove ${stray}`),
    on('h2', `rm ${dropIn}`),
    on('h3', `umount ${storage}`),
    on('h4', `mv /root/key ${hostKey} && ssh-keygen -y -f ${hostKey} >${hostKey}.pub && systemctl reload ssh`),
  ]);
  const lenient = await expectExit(0, 'drift', { ...usual, 'fail-on-drift': false });
  expect(lenient.report.drift).toBe(true);
  await eventually(() => kubectl('uncordon h1'));
  await eventually(() => expectNoDrift());
});

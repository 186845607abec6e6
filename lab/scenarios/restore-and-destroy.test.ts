// One cluster is backed up, lost in three ways, restored each time, and then destroyed.
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { afterAll, expect } from '@jest/globals';
import protobuf from 'protobufjs';
import {
  etcdNodes,
  eventually,
  expectUntouched,
  lab,
  on,
  startTimes,
  STATE,
  touches,
  useEmptyHosts,
  VIP,
} from './support/lab.ts';
import { begin, clusterId, confirming, expectExit, killAt, kubectl, readyNodes, up } from './support/product.ts';
import { startS3, type S3 } from './support/s3.ts';
import { ETCD_LOGIN, etcdctl, takeCluster, TWO_CONTROL_PLANES as SETTINGS } from './support/shared-cluster.ts';
import { story } from './support/story.ts';

const NODES = ['h2', 'h4', 'h5'];
const step = story();
const from = (snapshot: string, confirm = 'homelab') => confirming(confirm, { HOMELAB_K8S_SNAPSHOT: snapshot });
const write = (name: string) => kubectl(`create secret generic ${name} --from-literal word=${name}`);
/** The API server can list the Secrets only if it can decrypt them. */
const written = async () =>
  (await kubectl('get secrets --output jsonpath={.items[*].data.word}')).split(' ').map(atob).sort();

let s3: S3;
let id: string;
afterAll(() => s3?.stop());

const withBackupsInS3 = () => ({
  ...SETTINGS,
  backups: {
    to: `s3://${s3.bucket}/home`,
    keep: 1,
    s3: {
      endpoint: s3.endpoint,
      'access-key': { env: 'AWS_ACCESS_KEY_ID' },
      'secret-key': { env: 'AWS_SECRET_ACCESS_KEY' },
    },
  },
});
const s3Login = () => ({ AWS_ACCESS_KEY_ID: s3.accessKey, AWS_SECRET_ACCESS_KEY: s3.secretKey });
const stateInS3 = () => ({
  ...s3Login(),
  HOMELAB_K8S_STATE_BACKEND: `s3://${s3.bucket}/state?endpoint=${s3.endpoint}&region=${s3.region}&use_path_style=true`,
});
const keysInS3 = async () => (await s3.request('GET', '?list-type=2')).match(/(?<=<Key>)[^<]+/g);

/** etcdctl cannot raise an alarm, so this makes the gRPC call, with the action ACTIVATE, the member and NOSPACE. */
async function raiseNoSpaceAlarm(host: string) {
  const [member] = new RegExp(`^\\w+(?=, started, ${host})`, 'm').exec(await etcdctl('member list', host)) ?? [];
  const message = protobuf.Writer.create()
    .uint32(8)
    .uint32(1)
    .uint32(16)
    .uint64(String(BigInt(`0x${member}`)))
    .uint32(24)
    .uint32(1)
    .finish();
  const frame = Buffer.from([0, 0, 0, 0, message.length, ...message]).toString('base64');
  const curl = `curl -fsS --http2 ${ETCD_LOGIN} -H content-type:application/grpc --data-binary @- --output /dev/null`;
  return on(host, `echo ${frame} | base64 -d | ${curl} https://127.0.0.1:2379/etcdserverpb.Maintenance/Alarm`);
}

step('a backup is encrypted, and a wrong byte or passphrase is refused before any node is touched', async () => {
  await takeCluster(SETTINGS);
  id = await clusterId();
  await write('early');
  const [{ name, location }] = (await expectExit(0, 'backup', SETTINGS)).report.backups;
  const file = readFileSync(location);
  expect(location).toBe(`${STATE}/backups/${name}.backup`);
  expect(file.includes('/registry/')).toBe(false);

  const before = await touches(NODES);
  const folder = mkdtempSync(`${process.env.HOME}/damaged-`);
  file[5000] ^= 1;
  writeFileSync(`${folder}/copy.backup`, file);
  const otherPassphrase = { HOMELAB_K8S_STATE_BACKEND: `${folder}/state`, HOMELAB_K8S_STATE_PASSPHRASE: 'another' };
  const [damaged, locked] = await Promise.all([
    expectExit(3, 'restore', SETTINGS, from(`${folder}/copy.backup`)),
    expectExit(3, 'restore', SETTINGS, { ...from(location), ...otherPassphrase }),
  ]);
  expect(damaged.errors).toMatch(/copy\.backup is damaged/);
  expect(locked.errors).toMatch(/does not open with state-passphrase/);
  expect(await touches(NODES)).toEqual(before);
});

step('a restore in place that is killed blocks up, and is resumed without a second reset', async () => {
  await write('late');
  const worker = await startTimes(['h4']);
  const { log } = await killAt('h5: join:', begin('restore', SETTINGS, from('latest')));
  expect(log).toMatch(/wrote \S+\/before-restore\//);
  await eventually(() => on('h2', 'k3s kubectl create secret generic between --from-literal word=between'));
  expect((await expectExit(3, 'up', SETTINGS)).errors).toMatch(
    /^cluster: a restore from homelab-\S+Z was left unfinished/,
  );

  const { steps } = await expectExit(0, 'restore', SETTINGS, from(''));
  expect(steps).not.toContain('restore h2');
  expect([await written(), await clusterId(), await readyNodes()]).toEqual([['between', 'early'], id, NODES]);
  expect(await startTimes(['h4'])).not.toEqual(worker);
  expect((await expectExit(0, 'preview', SETTINGS)).steps).toEqual([]);
});

step('a backup to S3 prunes the older one', async () => {
  s3 = await startS3();
  await s3.request('PUT', 'home/homelab-20200101T030000Z.backup', '--data', 'old');
  const [{ name }] = (await expectExit(0, 'backup', withBackupsInS3(), s3Login())).report.backups;
  expect(await keysInS3()).toEqual([`home/${name}.backup`]);
});

step("after the quorum is lost for good, the cluster is restored from the survivor's own data", async () => {
  await write('newest');
  await lab(['power-off', 'h2']);
  await eventually(() => on('h5', '! k3s kubectl get --raw /readyz --request-timeout 2s'));
  expect((await expectExit(3, 'up', SETTINGS)).errors).toMatch(/lost its quorum.*`restore` with `snapshot: h5`/);

  await expectExit(0, 'restore', SETTINGS, from('h5', 'homelab,h2'));
  expect([await written(), await clusterId()]).toEqual([['between', 'early', 'newest'], id]);
  expect(await etcdNodes('h5')).toEqual(['h5']);
});

step('with every host and the state gone, the backup in S3 brings the data and the cluster ID back', async () => {
  await useEmptyHosts(NODES);
  const { report } = await expectExit(0, 'restore', withBackupsInS3(), { ...stateInS3(), ...from('latest') });
  expect([await written(), report.clusterId, await readyNodes()]).toEqual([['between', 'early'], id, NODES]);
  expect(await etcdNodes('h2')).toEqual(['h2', 'h5']);
  expect(await on('h5', 'cat /etc/rancher/k3s/config.yaml')).toContain('etcd-s3-folder: home/k3s');
  expect((await up(withBackupsInS3(), stateInS3())).steps).toEqual([]);
  expect(await keysInS3()).toContainEqual(expect.stringContaining('state/.pulumi/stacks/'));
});

step("by default, backups go beside the state, on the server that AWS's variables name", async () => {
  const env = {
    ...s3Login(),
    AWS_ENDPOINT_URL: s3.endpoint,
    AWS_DEFAULT_REGION: s3.region,
    HOMELAB_K8S_STATE_BACKEND: `s3://${s3.bucket}/state?use_path_style=true`,
  };
  const [{ name }] = (await expectExit(0, 'backup', SETTINGS, env)).report.backups;
  expect(await keysInS3()).toContain(`state/backups/${name}.backup`);
});

// During the alarm the controllers lose their Leases and k3s restarts, so only `destroy` may follow this test.
step('drift names an alarm of etcd', async () => {
  await raiseNoSpaceAlarm('h2');
  await eventually(async () => {
    const { report } = await expectExit(2, 'drift', withBackupsInS3(), stateInS3());
    const message = expect.stringContaining('etcd has raised the alarm NOSPACE');
    expect(report.findings).toContainEqual(
      expect.objectContaining({ layer: 'cluster', repair: 'manual', subject: 'h2', message }),
    );
  });
  await eventually(() => etcdctl('alarm disarm', 'h2'));
});

step('destroy works with a dead host and a dead API, spares mounts and backups, and can be repeated', async () => {
  const volumes = '/var/lib/kubelet/pods/0000/volumes';
  const [share, memory] = [`${volumes}/kubernetes.io~nfs/share`, `${volumes}/kubernetes.io~csi/data/mount`];
  await on(
    'h4',
    `systemctl stop k3s-agent && mkdir -p /srv/nas ${share} ${memory} && mount --bind /srv/nas ${share} && mount -t tmpfs data ${memory}
     echo one >${share}/file && echo two >${memory}/file`,
  );
  await lab(['power-off', 'h5']);
  await eventually(() => on('h2', '! k3s kubectl get --raw /readyz --request-timeout 2s'));
  const destroy = (confirm: string) => expectExit(0, 'destroy', withBackupsInS3(), confirming(confirm, stateInS3()));

  const { findings, log } = await destroy('homelab');
  expect(findings).toMatch(/h5: cannot be wiped/);
  expect(log).toContain(`h4: left alone, as it is mounted: ${memory}`);
  expect(await on('h4', `cat /srv/nas/file ${memory}/file`)).toBe('one\ntwo');
  await expectUntouched(['h2', 'h4']);
  expect(await on('h2', `pgrep -l "containerd|etcd|kube"; ip -o address show to ${VIP}`)).toBe('');

  await lab(['power-on', 'h5']);
  expect((await destroy('homelab')).steps).toEqual(['wipe h5', 'remove state']);
  expect((await destroy('')).report.changed).toBe(false);
  expect(await keysInS3()).toContainEqual(expect.stringContaining('home/homelab-'));
});

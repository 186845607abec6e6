// One cluster that is backed up, lost in several ways, brought back each time, and at last destroyed.
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { afterAll, expect } from '@jest/globals';
import {
  addressOf,
  CONTROL_PLANES,
  etcdMembers,
  eventually,
  expectUntouched,
  HOSTS,
  knownHostsLine,
  lab,
  loseState,
  on,
  onEach,
  startTimes,
  STATE,
  touches,
} from './support/lab.ts';
import {
  begin,
  clusterId,
  confirming,
  expectExit,
  killAt,
  kubectl,
  readyNodes,
  takeUsualCluster,
  up,
  usual,
} from './support/product.ts';
import { startS3, type S3 } from './support/s3.ts';
import { story } from './support/story.ts';

const chapter = story();
const from = (snapshot: string, confirm = 'homelab') => confirming(confirm, { HOMELAB_K8S_SNAPSHOT: snapshot });
const write = (name: string) => kubectl(`create secret generic ${name} --from-literal word=${name}`);
const read = async (name: string) =>
  atob(await kubectl(`get secret ${name} --ignore-not-found --output jsonpath={.data.word}`));

let s3: S3;
let id: string;
afterAll(() => s3?.stop());

const inS3 = () => ({
  ...usual,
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
const oneNode = () => ({ 'control-planes': [addressOf('h4')], timeout: '3m' });
const s3Login = () => ({
  AWS_ACCESS_KEY_ID: s3.accessKey,
  AWS_SECRET_ACCESS_KEY: s3.secretKey,
  AWS_EC2_METADATA_DISABLED: 'true',
});
const stateInS3 = () => ({
  ...s3Login(),
  HOMELAB_K8S_STATE_BACKEND: `s3://${s3.bucket}/state?endpoint=${s3.endpoint}&region=${s3.region}&use_path_style=true`,
});

chapter(
  'a backup is encrypted, and a wrong name, passphrase or byte is refused before any node is touched',
  async () => {
    await takeUsualCluster();
    id = await clusterId();
    await write('early');
    const [{ name, location }] = (await expectExit(0, 'backup')).report.backups;
    const file = readFileSync(location);
    expect(location).toBe(`${STATE}/backups/${name}.backup`);
    expect(file.includes('/registry/')).toBe(false);

    const before = await touches();
    const damaged = `${mkdtempSync(`${process.env.HOME}/damaged-`)}/copy.backup`;
    writeFileSync(
      damaged,
      file.map((byte, index) => (index === 5000 ? byte ^ 1 : byte)),
    );
    const elsewhere = {
      HOMELAB_K8S_STATE_BACKEND: `${process.env.HOME}/no-state`,
      HOMELAB_K8S_STATE_PASSPHRASE: 'another',
    };
    const refusals = await Promise.all(
      [from('yesterday'), from(damaged), { ...from(location), ...elsewhere }, from('latest', 'h1')].map(
        async (env) => (await expectExit(3, 'restore', usual, env)).errors,
      ),
    );
    expect(refusals).toEqual([
      expect.stringMatching(new RegExp(`there is no yesterday[^]*${name}[^]*name one of: h1, h2, h3`)),
      expect.stringMatching(/copy\.backup is damaged/),
      expect.stringMatching(/does not open with state-passphrase/),
      expect.stringMatching(/this would be lost[^]*confirm: homelab$/),
    ]);
    expect(await touches()).toEqual(before);
  },
);

chapter('situation 46: a restore in place that is killed keeps up away, and is resumed', async () => {
  await write('late');
  const workers = await startTimes(['h4', 'h5']);
  const killed = await killAt('h1: restore:', begin('restore', usual, from('latest')));
  expect(killed.log).toMatch(/wrote \S+\/before-restore\//);

  expect((await expectExit(3, 'up')).errors).toMatch(/^cluster: a restore from homelab-\S+Z was left unfinished/);
  expect(Object.values(await onEach(['h2', 'h3'], 'systemctl is-active k3s || true'))).toEqual([
    'inactive',
    'inactive',
  ]);

  await killAt('h2: join:', begin('restore', usual, from('')));
  await on('h1', 'k3s kubectl create secret generic between --from-literal word=between');
  const { steps } = await expectExit(0, 'restore', usual, from('latest'));
  expect(steps).not.toContain('restore h1');
  expect([await read('early'), await read('late'), await read('between'), await clusterId()]).toEqual([
    'early',
    '',
    'between',
    id,
  ]);
  expect(await readyNodes()).toEqual(HOSTS);
  expect(await startTimes(['h4', 'h5'])).toEqual({
    h4: expect.not.stringMatching(workers.h4),
    h5: expect.not.stringMatching(workers.h5),
  });
  expect((await expectExit(0, 'preview')).steps).toEqual([]);
});

chapter("situation 44: after quorum is lost for good, the cluster goes on from the survivor's own data", async () => {
  s3 = await startS3();
  await write('precious');
  await expectExit(0, 'backup', inS3(), s3Login());
  const [{ name }] = (await expectExit(0, 'backup', inS3(), s3Login())).report.backups;
  expect((await s3.request('GET', '?list-type=2')).match(/(?<=<Key>)[^<]+/g)).toEqual([`home/${name}.backup`]);

  await write('newest');
  await Promise.all([lab(['power-off', 'h1']), on('h2', 'k3s-uninstall.sh')]);
  await eventually(() => on('h3', '! k3s kubectl get --raw /readyz --request-timeout 3s'));
  expect((await expectExit(3, 'up')).errors).toMatch(/lost its quorum.*`restore` with `snapshot: h3`/);
  expect((await expectExit(3, 'restore', usual, from('h3'))).errors).toMatch(
    /^h1: does not answer[^]*confirm: homelab,h1$/,
  );

  await expectExit(0, 'restore', usual, from('h3', 'homelab,h1'));
  expect([await read('newest'), await clusterId()]).toEqual(['newest', id]);
  expect(await etcdMembers('h3')).toHaveLength(2);
});

chapter(
  'situation 5: with every host and the state gone, a backup in S3 brings the data and the cluster ID back',
  async () => {
    await lab(['wipe', ...HOSTS]);
    const knownHosts = (await Promise.all(HOSTS.map(knownHostsLine))).join('\n');
    const { errors } = await expectExit(3, 'up', { ...usual, 'ssh-known-hosts': knownHosts });
    expect(errors).toMatch(/state knows the cluster homelab.*`restore`.*`rebuild`.*another cluster-name/);
    await expectUntouched(HOSTS);

    loseState();
    const { report } = await expectExit(0, 'restore', inS3(), { ...stateInS3(), ...from('latest') });
    expect([await read('precious'), await read('newest'), report.clusterId]).toEqual(['precious', '', id]);
    expect(await readyNodes()).toEqual(HOSTS);
    expect(await etcdMembers('h1')).toHaveLength(3);
    expect(await on('h2', 'cat /etc/rancher/k3s/config.yaml')).toContain('etcd-s3-folder: home/k3s');
    expect((await up(inS3(), stateInS3())).steps).toEqual([]);
    expect(await s3.request('GET', '?list-type=2')).toContain('state/.pulumi/stacks/');
  },
);

chapter('destroy works with a dead host and a dead API, spares mounts, and can be repeated', async () => {
  const volumes = '/var/lib/kubelet/pods/0000/volumes';
  const [share, memory] = [`${volumes}/kubernetes.io~nfs/share`, `${volumes}/kubernetes.io~csi/data/mount`];
  await onEach(['h2', 'h3'], 'systemctl stop k3s');
  await on(
    'h4',
    `systemctl stop k3s-agent && mkdir -p /srv/nas ${share} ${memory} && mount --bind /srv/nas ${share} && mount -t tmpfs data ${memory}
     echo one >${share}/file && echo two >${memory}/file`,
  );
  await lab(['power-off', 'h5']);
  const destroy = (status: number, confirm: string) =>
    expectExit(status, 'destroy', inS3(), confirming(confirm, stateInS3()));

  expect((await destroy(3, 'h1')).errors).toMatch(/^homelab: this would be lost[^]*confirm: homelab$/);
  const { findings, log } = await destroy(0, 'homelab');
  expect(findings).toMatch(/h5: cannot be wiped/);
  expect(log).toContain(`h4: left alone, as it is mounted: ${memory}`);
  expect(await on('h4', `cat /srv/nas/file ${memory}/file`)).toBe('one\ntwo');
  await expectUntouched([...CONTROL_PLANES, 'h4']);
  expect(
    Object.values(
      await onEach(CONTROL_PLANES, 'pgrep -l "containerd|etcd|kube"; ip -o address show to 10.77.0.10'),
    ).join(''),
  ).toBe('');

  await lab(['power-on', 'h5']);
  expect((await destroy(0, 'homelab')).steps).toEqual(['wipe h5', 'remove state']);
  expect((await destroy(0, '')).report.changed).toBe(false);
  expect(await s3.request('GET', '?list-type=2')).toContain('home/homelab-');

  expect((await up(oneNode(), stateInS3())).report.clusterId).not.toBe(id);
});

chapter("backups go beside the state, on the server that AWS's variables name", async () => {
  const env = {
    ...s3Login(),
    AWS_ENDPOINT_URL: s3.endpoint,
    AWS_DEFAULT_REGION: s3.region,
    HOMELAB_K8S_STATE_BACKEND: `s3://${s3.bucket}/state?use_path_style=true`,
  };
  const [{ name }] = (await expectExit(0, 'backup', oneNode(), env)).report.backups;
  expect(await s3.request('GET', '?list-type=2')).toContain(`state/backups/${name}.backup`);
});

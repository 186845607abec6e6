import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { expect } from '@jest/globals';
import { execute, HOSTS, loseState, on, STATE, touches } from './support/lab.ts';
import { begin, expectExit, KUBECONFIG, kubectl, kubeObject, onUsualCluster, up, usual } from './support/product.ts';
import { BOOTSTRAP_STACK, pulumi, pulumiFolder } from './support/pulumi.ts';

const LOCKS = `${STATE}/.pulumi/locks/${BOOTSTRAP_STACK}`;
const impatient = { ...usual, timeout: '4s' };

onUsualCluster('situation 36: with its state lost, up reads the secrets back and restarts nothing', async () => {
  const before = await touches();
  loseState();
  expect((await up()).report.changed).toBe(false);

  const token = (await on('h2', 'cat /var/lib/rancher/k3s/server/agent-token')).split(':').at(-1);
  expect(await pulumi(`stack export --show-secrets --stack ${BOOTSTRAP_STACK}`)).toContain(token);
  expect(await touches()).toEqual(before);
});

onUsualCluster("the stack's outputs serve Pulumi and stack references, and a Pulumi on PATH is used", async () => {
  const { report } = await up();
  const outputs = JSON.parse(await pulumi(`stack output --json --stack ${BOOTSTRAP_STACK}`));
  expect(outputs).toEqual({
    'cluster-id': report.clusterId,
    endpoint: report.endpoint,
    kubeconfig: '[secret]',
    nodes: report.nodes,
  });
  expect(await pulumi(`stack output kubeconfig --show-secrets --stack ${BOOTSTRAP_STACK}`)).toBe(
    readFileSync(KUBECONFIG, 'utf8').trim(),
  );

  const fromStack = (output: string) => ({ stack: BOOTSTRAP_STACK, output });
  const noDownloads = {
    PATH: `${pulumiFolder()}:${process.env.PATH}`,
    XDG_CACHE_HOME: '/nonexistent',
    HOMELAB_K8S_MIRROR: '/nonexistent',
  };
  const referring = await expectExit(
    0,
    'preview',
    { ...usual, workers: [fromStack('nodes[3].address'), { address: fromStack('nodes[4].address') }] },
    noDownloads,
  );
  expect(referring.report.nodes.map(({ name }: { name: string }) => name)).toEqual(HOSTS);

  const misspelt = await expectExit(3, 'preview', { ...usual, 'api-vip': fromStack('endpoints') });
  expect(misspelt.errors).toMatch(/^cluster\.yaml:\d+: api-vip: .* has no output endpoints; did you mean endpoint\?/);
  const secret = await expectExit(3, 'preview', { ...usual, 'api-vip': fromStack('kubeconfig') });
  expect(secret.json + secret.log).not.toContain('client-key-data');
});

onUsualCluster(
  "situation 39: another run's lock or Lease is waited for and named, and unlock clears them",
  async () => {
    mkdirSync(LOCKS, { recursive: true });
    const lock = { pid: 4242, username: 'runner', hostname: 'other-machine', timestamp: new Date().toISOString() };
    writeFileSync(`${LOCKS}/other.json`, JSON.stringify(lock));
    expect((await expectExit(3, 'up', impatient)).errors).toMatch(
      /^lock: .*runner@other-machine \(pid 4242\).*`unlock`/,
    );

    const renewTime = new Date().toISOString().replace('Z', '000Z');
    const spec = { holderIdentity: 'third-machine (pid 7)', leaseDurationSeconds: 600, renewTime };
    const lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name: 'homelab-k8s' }, spec };
    await kubectl('create --namespace kube-system --filename -', JSON.stringify(lease));
    expect((await expectExit(3, 'up', impatient)).errors).toMatch(/^lock: .*Lease: third-machine \(pid 7\).*`unlock`/);

    await expectExit(0, 'unlock');
    await up();
  },
);

onUsualCluster('situation 39: two runs at once take turns, and a cancelled one lets go of both locks', async () => {
  const hook = (run: string) => ({ ...usual, hooks: { 'before-join': [{ run, on: 'workers' }] } });
  const mark = `turn-${Date.now()}`;
  const once = hook(`sleep 4; echo ${mark} >>/root/turns`);
  await Promise.all([up(once), up(once)]);
  expect(await on('h4', `grep -c ${mark} /root/turns`)).toBe('1');

  const slow = begin('up', hook('sleep 20'));
  await slow.says('h4: run-hook:');
  expect((await kubeObject('--namespace kube-system lease/homelab-k8s')).spec.holderIdentity).toMatch(/\(pid \d+\)/);
  const signalled = Date.now();
  slow.signal('SIGINT');
  const { status, errors } = await slow.ended;
  expect([status, errors]).toEqual([1, expect.stringContaining('cancelled by SIGINT')]);
  // A runner kills what has not ended by then.
  expect(Date.now() - signalled).toBeLessThan(7000);
  expect(readdirSync(LOCKS)).toEqual([]);
  expect(await kubectl('get --namespace kube-system lease/homelab-k8s --ignore-not-found')).toBe('');
  await up();
});

onUsualCluster(
  'a full disk is named and leaves the state whole, and one that was cut short can be put back',
  async () => {
    const disk = mkdtempSync(`${process.env.HOME}/disk-`);
    const file = `${disk}/.pulumi/stacks/homelab-k8s-bootstrap/homelab.json`;
    const onDisk = { HOMELAB_K8S_STATE_BACKEND: disk };
    await execute('mount', ['-t', 'tmpfs', '-o', 'size=32m', 'tmpfs', disk]);
    try {
      cpSync(`${STATE}/.pulumi`, `${disk}/.pulumi`, { recursive: true });
      const before = readFileSync(file, 'utf8');
      expect(() => writeFileSync(`${disk}/filler`, Buffer.alloc(2 ** 25))).toThrow('ENOSPC');
      expect((await expectExit(3, 'up', usual, onDisk)).errors).toContain('no space left on device');
      expect(readFileSync(file, 'utf8')).toBe(before);

      // What Pulumi leaves when the disk fills up as it writes, and the run is killed before it can repair that.
      rmSync(`${disk}/filler`);
      truncateSync(file, 4096);
      writeFileSync(`${disk}/.pulumi/locks/${BOOTSTRAP_STACK}/other.json.1.tmp`, '');
      const { errors } = await expectExit(3, 'up', usual, onDisk);
      expect(errors).toContain(`state: ${file} is cut short`);
      await execute('sh', ['-c', /`(cp .*)`/.exec(errors)?.[1] ?? 'false']);
      expect((await up(usual, onDisk)).report.changed).toBe(false);
    } finally {
      await execute('umount', [disk]);
    }
  },
);

onUsualCluster(
  'situation 40: a wrong passphrase or a silent backend stops the run, which never starts afresh',
  async () => {
    const wrong = await expectExit(3, 'up', usual, { HOMELAB_K8S_STATE_PASSPHRASE: 'not the passphrase' });
    expect(wrong.errors).toMatch(/^state-passphrase: does not open the state/);

    const silent = await expectExit(3, 'up', impatient, {
      HOMELAB_K8S_STATE_BACKEND: 's3://state?endpoint=http://127.0.0.1:9&region=lab&use_path_style=true',
      AWS_ACCESS_KEY_ID: 'lab',
      AWS_SECRET_ACCESS_KEY: 'lab',
      AWS_EC2_METADATA_DISABLED: 'true',
    });
    expect(silent.errors).toMatch(/^state-backend: cannot use the state in s3:/);
    expect(silent.report.phases.map(({ name }: { name: string }) => name)).toEqual(['Read the state']);
  },
);

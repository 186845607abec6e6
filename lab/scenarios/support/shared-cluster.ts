// One cluster serves several scenario files, in the order of sequencer.js. Each says which cluster it needs and which it
// leaves. The cluster is built anew when a file runs alone, or after a failure.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { test } from '@jest/globals';
import { addressOf, CONTROL_PLANES, on, SHARED_CLUSTER_FILE, VIP, wipeEverything } from './lab.ts';
import { up } from './product.ts';

// The product refuses to take the lab's etcd from 1.33 to 1.34, which leaves this upgrade.
export const OLD_VERSION = 'v1.32.3+k3s1';
export const VERSION = 'v1.33.4+k3s1';

export const NODES = [...CONTROL_PLANES, 'h4'];
export const SERVER_FOLDER = '/var/lib/rancher/k3s/server';

const ETCD_TLS = `${SERVER_FOLDER}/tls/etcd`;
/** Flags for both curl and etcdctl. */
export const ETCD_LOGIN = `--cacert ${ETCD_TLS}/server-ca.crt --cert ${ETCD_TLS}/client.crt --key ${ETCD_TLS}/client.key`;
export const etcdctl = (args: string, host = 'h1') => on(host, `/opt/lab/runtime/bin/etcdctl ${ETCD_LOGIN} ${args}`);

const nodeOf = (host: string) => ({
  address: addressOf(host),
  labels: { rack: 'attic' },
  taints: ['slow:PreferNoSchedule'],
});

export const withControlPlanes = (hosts: string[]) => ({
  'control-planes': hosts.map(nodeOf),
  workers: [nodeOf('h4')],
  'api-vip': VIP,
  timeout: '3m',
});

/** With these settings, h5 is on and empty. */
export const SETTINGS = withControlPlanes(CONTROL_PLANES);
export const TWO_CONTROL_PLANES = withControlPlanes(['h2', 'h5']);

/** Applies to the commands that this test file starts from now on. */
export function askForVersion(version: string) {
  process.env.HOMELAB_K8S_K3S_VERSION = version;
}

const describeCluster = (settings: object) => JSON.stringify([settings, process.env.HOMELAB_K8S_K3S_VERSION]);

export async function takeCluster(settings: object = SETTINGS, version = VERSION) {
  askForVersion(version);
  const isUp =
    existsSync(SHARED_CLUSTER_FILE) && readFileSync(SHARED_CLUSTER_FILE, 'utf8') === describeCluster(settings);
  rmSync(SHARED_CLUSTER_FILE, { force: true });
  if (isUp) return;
  await wipeEverything();
  await up(settings);
}

/** Records that the cluster is healthy and matches `settings`. */
export function leaveCluster(settings: object = SETTINGS) {
  writeFileSync(SHARED_CLUSTER_FILE, describeCluster(settings));
}

/** A test that needs the cluster of SETTINGS, and leaves it as it was. */
export function testOnCluster(title: string, scenario: () => Promise<void>) {
  test(title, async () => {
    await takeCluster();
    await scenario();
    leaveCluster();
  });
}
